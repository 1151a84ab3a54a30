"""Users' own networks. A config or a file may name the class, but only its user may import it."""

import copy
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import torch
from torch import nn

from doublecross.agents.network.inputs import inputs_for, to_tensors
from doublecross.agents.network.model import Shape, default_shape
from doublecross.agents.network.outputs import as_outputs
from doublecross.core.errors import InputError
from doublecross.core.plugins import (
    blaming,
    class_name,
    construct,
    find_class,
    needs_flag,
    without_module,
)
from doublecross.envs.board import Board
from doublecross.envs.rules import Games

Custom = nn.Module | Callable[..., nn.Module] | str  # a module, its class, or `module.Class`
Networks = Custom | Sequence[Custom] | None
_TRIAL_GAMES = 3


def listed(networks: Networks) -> list[Custom]:
    if isinstance(networks, Sequence) and not isinstance(networks, str):
        return list(networks)
    return [] if networks is None else [networks]


def pick(networks: Networks, source: object, name: object) -> Custom:
    """Return the one network given, or among several the one of this class."""
    given = listed(networks)
    if len(given) > 1:
        exact = [network for network in given if class_name(network) == name]
        bare = without_module(str(name))
        given = exact or [n for n in given if without_module(class_name(n)) == bare]
    if not given:
        raise needs_flag("network", source, name)
    return copy.deepcopy(given[0])


def build(network: Custom, board: Board, shape: Shape, arguments: Mapping[str, Any]) -> nn.Module:
    """Return a module as it is. Make one of a class, and try it before any work depends on it."""
    if isinstance(network, nn.Module):
        return network
    name = class_name(network)
    kind = find_class(name) if isinstance(network, str) else network
    with default_shape(shape):
        made = construct(kind, arguments, board=board)
    try_out(made, board, name)
    return made  # type: ignore[no-any-return]


def try_out(network: nn.Module, board: Board, name: str = "") -> None:
    name = name or class_name(network)
    if not isinstance(network, nn.Module) or not list(network.parameters()):
        raise InputError(f"{name} must be a torch.nn.Module with parameters.")
    games = Games.new(board, _TRIAL_GAMES)
    inputs = to_tensors(inputs_for(network, board, games.positions(), games.drawn == 0), "cpu")
    with blaming(f"{name} fails on {board.name}"), torch.no_grad():
        outputs = as_outputs(network.eval()(inputs))
        shapes = [list(output.shape) for output in outputs]
        unfit = [key for key, x in vars(outputs).items() if x.shape[:1] != (_TRIAL_GAMES,)]
    wanted = [[_TRIAL_GAMES, board.line_count], [_TRIAL_GAMES], [_TRIAL_GAMES]]
    if shapes != wanted:
        raise InputError(
            f"For {_TRIAL_GAMES} positions, {name} must return logits {wanted[0]}, and values "
            f"and any margins {wanted[1]}, not {shapes}. Further outputs go by name, in a dict."
        )
    if unfit:
        raise InputError(f"The output {unfit[0]!r} of {name} needs a row for each position.")
