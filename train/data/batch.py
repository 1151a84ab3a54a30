"""What one update learns from, on one board."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from doublecross.core.types import Array
from doublecross.envs.board import Board
from doublecross.envs.rules import Positions

NEXT = "next_"  # before the names of the columns that describe the following position


class Batch:
    """B rows of named arrays, each an attribute.

    Every batch has the arrays of its positions, their `mask` [B, L], and `own` [B]: whether the
    learner chose there. The rest are the algorithm's targets and the solver's labels.
    """

    def __init__(self, steps: Any = 0, decisions: Any = 0, **columns: Any) -> None:
        self.steps: int = steps  # the lines that were drawn to make these rows
        self.decisions: int = decisions  # those of them that the learner chose
        vars(self).update(columns)

    if TYPE_CHECKING:

        def __getattr__(self, column: str) -> Array: ...

    def __len__(self) -> int:
        return len(self.lead)

    def columns(self) -> dict[str, Array]:
        return {name: x for name, x in vars(self).items() if name not in ("steps", "decisions")}

    def positions(self, board: Board, prefix: str = "") -> Positions:
        names = ("drawn", "lead", "boxes", "to_play")
        arrays: Any = {name: vars(self).get(prefix + name) for name in names}
        return Positions(board=board, **arrays)

    def select(self, rows: Any) -> "Batch":
        """Return some of the rows. They count as no steps."""
        return Batch(**{name: column[rows] for name, column in self.columns().items()})

    def only_selected(self) -> "Batch":
        """Leave out the rows that a target called `selected` rules out, unless they are solved."""
        if "selected" not in vars(self) or (rows := self.solved | (self.selected > 0)).all():
            return self
        return Batch(self.steps, self.decisions, **self.select(rows).columns())

    @classmethod
    def join(cls, batches: Sequence["Batch"]) -> "Batch":
        """Put batches end to end. Where one lacks a column of another's, its rows hold zeros."""

        if len(batches) == 1:
            return batches[0]

        def part(batch: Batch, name: str, like: Array) -> Array:
            if name in vars(batch):
                return np.asarray(getattr(batch, name))
            return np.zeros((len(batch), *like.shape[1:]), like.dtype)

        likes = {name: x for batch in batches for name, x in batch.columns().items()}
        joined = {
            name: np.concatenate([part(batch, name, like) for batch in batches])
            for name, like in likes.items()
        }
        return cls(sum(x.steps for x in batches), sum(x.decisions for x in batches), **joined)
