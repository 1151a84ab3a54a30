"""One limit on nodes and seconds, shared by all the work on a task."""

import time
from collections.abc import Callable
from typing import Any, Self

import numpy as np

from doublecross.agents.solver.batch import Solver
from doublecross.core.checks import as_number
from doublecross.core.errors import InputError
from doublecross.core.types import Array
from doublecross.envs.rules import Positions

SOLVER_NODES = 100  # cost about as much as one visit of a tree search
_VISITS_A_SECOND = 25_000  # roughly; used only to plan
_VISITS_A_MEGABYTE = 400
_UNPLANNED = 1e15  # visits, so many that every position counts as worth trying


def planned_visits(visits: float | None, seconds: float | None) -> float:
    return min(visits or _UNPLANNED, _VISITS_A_SECOND * (seconds or np.inf))


def table_megabytes(visits: float | None, seconds: float | None) -> float:
    """A table to suit a budget. A larger one would spend it on touching new memory."""
    return float(np.clip(planned_visits(visits, seconds) / _VISITS_A_MEGABYTE, 16, 2048))


class Budget:
    """So many of a solver's `nodes` or `seconds` of searching, whichever end first."""

    def __init__(self, solver: Solver, nodes: float | None, seconds: float | None) -> None:
        for name, limit in (("nodes", nodes), ("seconds", seconds)):
            if limit is not None and as_number(name, limit) <= 0:
                raise InputError(f"The limit on {name} must be above zero, not {limit}.")
        self.solver = solver
        self.visits = 0  # that a tree search has made, each counted as `SOLVER_NODES`
        self.planned = _UNPLANNED  # about how many visits the whole budget is worth
        self._limits = np.array([nodes or np.inf, seconds or np.inf])
        self._clock: Callable[[], float] = lambda: solver.seconds
        self._start = self._last_answer = self._meter()

    @classmethod
    def for_search(cls, solver: Solver, visits: float | None, seconds: float | None) -> Self:
        """A budget for a tree and the solver together, in visits and in seconds on the clock."""
        budget = cls(solver, visits and visits * SOLVER_NODES, seconds)
        budget.planned = planned_visits(visits, seconds)
        budget._clock = time.monotonic
        budget._start = budget._last_answer = budget._meter()
        return budget

    def _meter(self) -> Array:
        return np.array([self.solver.nodes + SOLVER_NODES * self.visits, self._clock()])

    @property
    def nodes(self) -> int | None:
        """How many are left, if they are limited."""
        left = (self._limits - self._meter() + self._start)[0]
        return int(left) if left < np.inf else None

    @property
    def seconds(self) -> float | None:
        """How many are left, if they are limited."""
        left = (self._limits - self._meter() + self._start)[1]
        return float(left) if left < np.inf else None

    def left(self) -> float:
        """The share that is not yet spent."""
        return max(0, 1 - float(((self._meter() - self._start) / self._limits).max()))

    def limits(self, games: int = 1, share: float = 1) -> dict[str, Any]:
        """A share of the rest, as the solver's keywords for a batch of so many games."""
        nodes, seconds = self._limits.tolist()
        left = share * self.left()
        return {
            "nodes": int(left * nodes / games) if nodes < np.inf else None,
            "seconds": left * seconds if seconds < np.inf else None,
        }

    def ask(self, question: Callable[..., Array], position: Positions, **options: Any) -> Any:
        """Put one of the solver's questions about a batch of one, and return its one answer.

        What others have asked of the solver since the last answer is not charged.
        """
        self._start = self._start + self._meter() - self._last_answer
        (answer,) = question(position, nodes=self.nodes, seconds=self.seconds, **options)
        self._last_answer = self._meter()
        return answer
