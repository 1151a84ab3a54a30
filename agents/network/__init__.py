"""The network, its files, and the player that samples it. Importing this loads torch."""

from doublecross.agents.network.inputs import Observed, inputs_for, sees_planes, to_tensors
from doublecross.agents.network.model import MASKED, Network, Outputs, evaluate
from doublecross.agents.network.player import NetworkPlayer, predict
from doublecross.agents.network.weights import (
    Header,
    Shape,
    Weights,
    latest_header,
    read_weights,
    readable,
    write_weights,
)
from doublecross.agents.sampling import Sampling

__all__ = [
    "MASKED",
    "Header",
    "Network",
    "NetworkPlayer",
    "Observed",
    "Outputs",
    "Sampling",
    "Shape",
    "Weights",
    "evaluate",
    "inputs_for",
    "latest_header",
    "predict",
    "read_weights",
    "readable",
    "sees_planes",
    "to_tensors",
    "write_weights",
]
