"""What a network is given: the graph of strings, or one of the environment's observations."""

from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
import torch
from torch import nn

from doublecross.core.types import Array
from doublecross.envs.board import Board
from doublecross.envs.features import encode
from doublecross.envs.observations import Observer
from doublecross.envs.rules import Games, Positions

GRAPH = "graph"
T = TypeVar("T")


class Observed(NamedTuple, Generic[T]):
    """N positions as the environment shows them to their movers, as arrays or as tensors."""

    observation: T  # [N, ...] float32, in the shape of the environment's
    mask: T  # [N, L] bool, the lines to choose among


def layout_of(network: nn.Module) -> str:
    """A network asks for the environment's observation by its attribute `observation_layout`."""
    return getattr(network, "observation_layout", GRAPH)


def inputs_for(network: nn.Module, board: Board, positions: Positions, mask: Array) -> Any:
    """Return the arrays that this network takes."""
    if (layout := layout_of(network)) == GRAPH:
        return encode(board, positions, mask)
    observation = Observer(board, layout)(Games.of(positions))["observation"]
    return Observed(observation.astype(np.float32), mask.astype(bool))


def to_tensor(array: Array, device: torch.device | str) -> torch.Tensor:
    """It need not wait for a GPU's earlier work, since CUDA takes its own copy of the array."""
    return torch.from_numpy(array).to(device, non_blocking=torch.device(device).type == "cuda")


def to_tensors(inputs: Any, device: torch.device | str) -> Any:
    """Return a network's `inputs` with each array as a tensor on `device`."""
    return type(inputs)(*(to_tensor(array, device) for array in inputs))
