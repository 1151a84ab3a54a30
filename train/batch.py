"""What one update learns from, on one board."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from doublecross.core.types import Array
from doublecross.envs.board import Board
from doublecross.envs.rules import Positions

NEXT = "next_"  # before the names of the columns that describe the following position


class Batch:
    """B rows of named arrays, each an attribute. `steps` counts the lines drawn to make them.

    Every batch has the arrays of its positions, their `mask` [B, L], and `own` [B]: whether the
    learner chose there. The rest are the algorithm's targets and the solver's labels.
    """

    def __init__(self, steps: int = 0, **columns: Array) -> None:
        self.steps = steps
        vars(self).update(columns)

    if TYPE_CHECKING:

        def __getattr__(self, column: str) -> Array: ...

    def __len__(self) -> int:
        return len(self.lead)

    def columns(self) -> dict[str, Array]:
        return {name: column for name, column in vars(self).items() if name != "steps"}

    def positions(self, board: Board, prefix: str = "") -> Positions:
        names = ("drawn", "lead", "boxes", "to_play")
        arrays: Any = {name: vars(self).get(prefix + name) for name in names}
        return Positions(board=board, **arrays)

    def select(self, rows: Any) -> "Batch":
        """Return some of the rows. They count as no steps."""
        return Batch(0, **{name: column[rows] for name, column in self.columns().items()})

    def __add__(self, other: "Batch") -> "Batch":
        """Join two batches. Where one lacks a column of the other's, its rows hold zeros."""
        ours, theirs = self.columns(), other.columns()

        def part(columns: Mapping[str, Array], name: str, like: Array) -> Array:
            shape = len(columns["lead"]), *like.shape[1:]
            return columns[name] if name in columns else np.zeros(shape, like.dtype)

        joined = {
            name: np.concatenate([part(ours, name, like), part(theirs, name, like)])
            for name, like in (theirs | ours).items()
        }
        return Batch(self.steps + other.steps, **joined)
