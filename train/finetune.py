"""Starting a run from trained weights."""

from torch import nn

from doublecross.agents.checkpoints import checkpoints, weights_path
from doublecross.agents.names import network_path
from doublecross.agents.network import Shape, latest_header, read_weights
from doublecross.core.errors import InputError
from doublecross.envs.board import Board

# What `init_from` changes the defaults to. The usual rates wreck a trained network at once.
GENTLE: dict[str, dict[str, float]] = {
    "ppo": {"learning_rate": 5e-4, "muon_rate": 1e-3},
    "starts": {"warmup": 0},
}


def shape_of(source: str, board: Board) -> Shape | None:
    """The shape of a run, a checkpoint or a tier; None if it is missing, or a user's own."""
    path = network_path(source, board)
    return latest_header(path).shape if path.is_file() or checkpoints(path) else None


def initialise(network: nn.Module, source: str, board: Board) -> None:
    path = network_path(source, board)
    if not path.exists():
        raise InputError(f"init_from: there is no {path}. Name a run, a checkpoint or a tier.")
    read_weights(weights_path(path)).fill(network, path)
