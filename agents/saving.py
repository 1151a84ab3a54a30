"""Saving a network that was trained elsewhere."""

import copy
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Unpack

from doublecross.agents.sampling import Plays, sampling_for
from doublecross.core.errors import InputError
from doublecross.core.plugins import class_name
from doublecross.core.threads import importing
from doublecross.core.types import PathLike
from doublecross.envs.board import Board, Rules, make_board

if TYPE_CHECKING:
    from torch import nn


def save(
    network: "nn.Module",
    path: PathLike,
    board: str | Board = "5x5",
    *,
    plays: Plays = "best",
    prune: bool = False,
    arguments: Mapping[str, Any] | None = None,
    **rules: Unpack[Rules],
) -> None:
    """Write a network as a checkpoint, which then serves as a player, `init_from` or `export`.

    Args:
        network: Ours, or any module with the inputs and outputs of a network of your own.
        path: The `.safetensors` file to write.
        board: The board that it plays on.
        plays: `best`, `sampling` or `q_values`, as for the config key.
        prune: Whether it chooses only among the pruned moves.
        arguments: What its class needs, besides `board`, to be made again.
        **rules: `misere`, `extra_turn` and `start`, as for `make_board`.

    Raises:
        InputError: The module's outputs have the wrong shapes.
    """
    with importing:  # torch takes seconds, and the bots and the solver do without it
        from torch import nn

        from doublecross.agents.network import Network, custom, model, weights

    if not isinstance(network, nn.Module):
        raise InputError(f"save takes a torch.nn.Module, not {type(network).__name__}.")
    board = make_board(board, **rules)
    custom.try_out(copy.deepcopy(network).cpu(), board)
    own: dict[str, Any] = {
        "network_class": class_name(network),
        "network_arguments": dict(arguments or {}),
    }
    if shape := model.shape_of(network):
        own["network"] = shape.model_dump()
    header = weights.Header(
        kind="checkpoint",
        board=board.name,
        **board.rules,
        shape=shape if type(network) is Network else None,
        sampling=sampling_for(plays, prune),
        steps=0,
        config={"plays": plays} | ({} if type(network) is Network else own),
    )
    weights.write_weights(path, weights.Weights(header, network.state_dict()))
