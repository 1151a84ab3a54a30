"""The network, its files, and the player that samples it. Importing this loads torch."""

from doublecross.agents.network.model import MASKED, Network, Outputs, evaluate, to_tensors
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
    "Outputs",
    "Sampling",
    "Shape",
    "Weights",
    "evaluate",
    "latest_header",
    "predict",
    "read_weights",
    "readable",
    "to_tensors",
    "write_weights",
]
