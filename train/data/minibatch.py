"""Batches from any boards, shuffled together, encoded once and moved to the device."""

import functools
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from doublecross.agents.network import Outputs
from doublecross.agents.network.inputs import to_tensors
from doublecross.agents.network.model import evaluate
from doublecross.core.errors import InputError
from doublecross.core.types import Array
from doublecross.envs.board import Board
from doublecross.envs.features import encode, pack
from doublecross.envs.rules import Positions
from doublecross.train.data.batch import NEXT, Batch

Encoder = Callable[[Board, Positions, Array], Any]  # to a network's inputs


class Minibatch:
    """The rows of one gradient step. Each column is an attribute, as a tensor on the device."""

    def __init__(
        self, parts: Mapping[Board, Batch], device: torch.device, encoder: Encoder
    ) -> None:
        self._parts = parts
        self._device = device
        self._encoder = encoder

    def __len__(self) -> int:
        return sum(map(len, self._parts.values()))

    def __getattr__(self, name: str) -> Tensor:
        columns = [batch.columns() for batch in vars(self).get("_parts", {}).values()]
        if not (columns and name in columns[0]):
            known = ", ".join(columns[0] if columns else ())
            raise AttributeError(f"The batch has no column {name!r}. It has: {known}")
        array = _join_boards([each[name] for each in columns])
        tensor = vars(self)[name] = torch.from_numpy(array).to(self._device)
        return tensor

    @functools.cached_property
    def features(self) -> Any:
        """The network's inputs."""
        return self._encode()

    @functools.cached_property
    def decisions(self) -> "Decisions":
        """The rows where the learner chose."""
        return Decisions(self)

    def _encode(self, prefix: str = "") -> Any:
        each = [
            self._encoder(board, batch.positions(board, prefix), vars(batch)[f"{prefix}mask"])
            for board, batch in self._parts.items()
        ]
        return to_tensors(pack(each), self._device)


class Decisions(Minibatch):
    """What `Algorithm.loss` is given: B of the learner's own decisions.

    Each array from `Algorithm.targets` is an attribute, as a tensor [B, ...]. So is `mask` [B, L].
    """

    outputs: Outputs[Tensor]  # of the network in training: masked logits, values and margins
    share: float  # of the minibatch. The rest are solved positions that the learner did not play.

    def __init__(self, whole: Minibatch) -> None:
        parts = whole._parts
        own = {board: x if x.own.all() else x.select(x.own) for board, x in parts.items()}
        super().__init__(own, whole._device, whole._encoder)
        rows = np.flatnonzero(np.concatenate([batch.own for batch in parts.values()]))
        self.rows = torch.from_numpy(rows).to(whole._device)  # in the whole minibatch
        self.share = len(self) / len(whole)

    def evaluate(self, network: nn.Module) -> Outputs[Tensor]:
        """Run another network, such as an earlier copy, on these positions."""
        return evaluate(network, self.features)

    def evaluate_next(self, network: nn.Module) -> Outputs[Tensor]:
        """Run a network on the positions that followed. See `Trajectory.next_states`."""
        if not hasattr(self, f"{NEXT}mask"):
            raise InputError("evaluate_next needs trajectory.next_states() among the targets.")
        return evaluate(network, self._encode(NEXT))


def _join_boards(parts: list[Array]) -> Array:
    """Join a column's rows. A smaller board's are padded with zeros to the largest's lines."""
    if len(parts) == 1:
        return parts[0]
    widths = np.max([part.shape[1:] for part in parts], 0).astype(int)
    joined = np.zeros((sum(map(len, parts)), *widths), parts[0].dtype)
    first = 0
    for part in parts:
        joined[first : first + len(part), *map(slice, part.shape[1:])] = part
        first += len(part)
    return joined


def minibatches(
    batches: Mapping[Board, Batch],
    count: int,
    rng: np.random.Generator,
    device: torch.device,
    encoder: Encoder = encode,
) -> list[Minibatch]:
    """Deal the rows that teach anything into `count` minibatches, each with some of every board."""
    dealt: list[dict[Board, Batch]] = [{} for _ in range(count)]
    for board, batch in batches.items():
        useful = rng.permutation(np.flatnonzero(batch.own | batch.solved))
        for which, rows in zip(rng.permutation(count), np.array_split(useful, count), strict=True):
            if len(rows):
                dealt[which][board] = batch.select(rows)
    # A rank with too few rows must still take every step with the others.
    return [Minibatch(parts or {board: batch.select([0])}, device, encoder) for parts in dealt]
