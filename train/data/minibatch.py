"""Batches from any boards, shuffled together, encoded once and moved to the device."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from doublecross.agents.network import to_tensors
from doublecross.core.types import Array
from doublecross.envs.board import Board
from doublecross.envs.features import Features, encode, pack, widen
from doublecross.envs.planes import Planes
from doublecross.envs.rules import Positions
from doublecross.train.data.batch import Batch

_BY_LINE = ("policy", "best", "sound")


class Minibatch(NamedTuple):
    """A network's input, and the `Batch` columns that a loss reads."""

    features: Features[Tensor] | Planes[Tensor]
    own: Tensor
    lines: Tensor
    policy: Tensor
    advantages: Tensor
    returns: Tensor
    margins: Tensor
    solved: Tensor
    best: Tensor
    sound: Tensor


def minibatches(
    batches: Mapping[Board, Batch],
    count: int,
    rng: np.random.Generator,
    device: torch.device,
    encoder: Callable[[Board, Positions, Array], Any] = encode,
) -> list[Minibatch]:
    """Deal the rows that teach anything into `count` hands, each with its share of every board."""
    hands: list[dict[Board, Batch]] = [{} for _ in range(count)]
    for board, batch in batches.items():
        useful = rng.permutation(np.flatnonzero(batch.own | batch.solved))
        for hand, rows in zip(rng.permutation(count), np.array_split(useful, count), strict=True):
            if len(rows):
                hands[hand][board] = batch.select(rows)
    # An empty hand's rank must still take its step with the others.
    hands = [hand or {board: batch.select([0])} for hand in hands]
    return [_to_device(hand, device, encoder) for hand in hands]


def _to_device(
    hand: Mapping[Board, Batch], device: torch.device, encoder: Callable[..., Any]
) -> Minibatch:
    each = [encoder(board, Positions(x.drawn, x.lead), x.mask) for board, x in hand.items()]
    features = pack(each) if len(each) > 1 else each[0]

    def column(name: str) -> Tensor:
        parts: list[Array] = [getattr(batch, name) for batch in hand.values()]
        if name in _BY_LINE:
            parts = [widen(part, features.mask.shape[1]) for part in parts]
        return torch.from_numpy(np.concatenate(parts)).to(device)

    return Minibatch(to_tensors(features, device), *map(column, Minibatch._fields[1:]))
