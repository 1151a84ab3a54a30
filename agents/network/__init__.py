"""The network, its files, and the player that samples it. Importing this loads torch."""

from doublecross.agents.network.inputs import Observed
from doublecross.agents.network.model import Network
from doublecross.agents.network.outputs import Outputs
from doublecross.agents.network.player import predict

__all__ = ["Network", "Observed", "Outputs", "predict"]
