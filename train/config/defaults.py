"""The defaults that depend on other keys."""

from typing import Any

from doublecross.agents.checkpoints import checkpoints
from doublecross.agents.names import network_path
from doublecross.agents.network.weights import latest_header
from doublecross.envs.board import Board

# What `init_from` changes the defaults to. The usual rates wreck a trained network at once.
GENTLE: dict[str, dict[str, float]] = {
    "optim": {"learning_rate": 5e-4, "muon_rate": 1e-3},
    "starts": {"warmup": 0},
}


def architecture_of(source: str, board: Board) -> dict[str, Any]:
    """The config keys that describe the network of a run, a checkpoint or a tier.

    There are none if the file is missing, or if its network is a user's own.
    """
    path = network_path(source, board)
    if not (path.is_file() or checkpoints(path)):
        return {}
    header = latest_header(path)
    if header.raw_layout:
        return {"observation": header.raw_layout, "network": header.config["network"]}
    return {"network": header.shape.model_dump()} if header.shape else {}
