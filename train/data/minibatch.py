"""Batches from any boards, shuffled together, encoded once and moved to the device."""

import copy
import functools
from collections.abc import Mapping
from typing import Any

import numpy as np
from torch import Tensor, nn

from doublecross.agents.network import Outputs
from doublecross.agents.network.inputs import inputs_for, to_tensor, to_tensors
from doublecross.agents.network.model import evaluate
from doublecross.core.errors import InputError
from doublecross.core.parallel import in_parallel
from doublecross.core.types import Array
from doublecross.envs.board import Board
from doublecross.envs.features import pack
from doublecross.train.data.batch import NEXT, Batch


class Decisions:
    """The B rows of one gradient step. `Algorithm.loss` gets those that the learner chose in.

    Each array from `Algorithm.targets` is an attribute, as a tensor [B, ...]. So is `mask` [B, L].
    """

    outputs: Outputs[Tensor]  # of the network in training: masked logits, values and margins
    share = 1.0  # of the minibatch. The rest are solved positions that the learner did not play.

    def __init__(self, parts: Mapping[Board, Batch], network: nn.Module) -> None:
        self._parts = parts
        self._network = network
        self._device = next(network.parameters()).device

    def __len__(self) -> int:
        return sum(map(len, self._parts.values()))

    def __getattr__(self, name: str) -> Tensor:
        columns = [batch.columns() for batch in vars(self).get("_parts", {}).values()]
        if not (columns and name in columns[0]):
            known = ", ".join(columns[0] if columns else ())
            raise AttributeError(f"The batch has no column {name!r}. It has: {known}")
        array = _join_boards([each[name] for each in columns])
        tensor = vars(self)[name] = to_tensor(array, self._device)
        return tensor

    def evaluate(self, network: nn.Module) -> Outputs[Tensor]:
        """Run a network, such as an earlier copy, on these positions."""
        return evaluate(network, self.features)

    def evaluate_next(self, network: nn.Module) -> Outputs[Tensor]:
        """Run a network on the positions that followed. See `Trajectory.next_states`."""
        if not hasattr(self, f"{NEXT}mask"):
            raise InputError("evaluate_next needs trajectory.next_states() among the targets.")
        return evaluate(network, self._encode(NEXT))

    @functools.cached_property
    def features(self) -> Any:
        """The network's inputs."""
        return self._encode()

    def _encode(self, prefix: str = "") -> Any:
        each = [
            inputs_for(self._network, board, x.positions(board, prefix), vars(x)[f"{prefix}mask"])
            for board, x in self._parts.items()
        ]
        return to_tensors(pack(each), self._device)

    def chosen(self, outputs: Outputs[Tensor]) -> "Decisions":
        """Return the rows where the learner chose, with their part of the network's outputs."""
        own = copy.copy(self)  # the outputs hold every activation, and must not outlive the step
        if not (chose := np.concatenate([x.own for x in self._parts.values()])).all():
            parts = {board: batch.select(batch.own) for board, batch in self._parts.items()}
            own = Decisions(parts, self._network)
            own.share = len(own) / len(self)
            rows = to_tensor(np.flatnonzero(chose), self._device)
            further = {name: x.index_select(0, rows) for name, x in vars(outputs).items()}
            outputs = Outputs(*(x.index_select(0, rows) for x in outputs)).with_further(further)
        own.outputs = outputs
        return own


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
    batches: Mapping[Board, Batch], count: int, rng: np.random.Generator, network: nn.Module
) -> list[Decisions]:
    """Deal the rows that teach anything into `count` minibatches, each with some of every board."""
    dealt: list[dict[Board, Batch]] = [{} for _ in range(count)]
    for board, batch in batches.items():
        useful = rng.permutation(np.flatnonzero(batch.own | batch.solved))
        for which, rows in zip(rng.permutation(count), np.array_split(useful, count), strict=True):
            if len(rows):
                dealt[which][board] = batch.select(rows)
    # A rank with too few rows must still take every step with the others.
    made = [Decisions(parts or {board: batch.select([0])}, network) for parts in dealt]
    for each, features in zip(made, in_parallel(Decisions._encode, [*zip(made)]), strict=True):
        each.features = features
    return made
