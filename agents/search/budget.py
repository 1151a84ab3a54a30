"""One budget for a tree and the solver together."""

import time
from typing import Any

import numpy as np

from doublecross.agents.solver import Solver

SOLVER_NODES = 100  # cost about as much as one visit of the tree
_VISITS_A_SECOND = 25_000  # roughly; used only to plan
_VISITS_A_MEGABYTE = 400


def planned_visits(nodes: float | None, seconds: float | None) -> float:
    return min(nodes or np.inf, _VISITS_A_SECOND * (seconds or np.inf))


def table_megabytes(nodes: float | None, seconds: float | None) -> float:
    """A table to suit a budget. A larger one would spend it on touching new memory."""
    return float(np.clip(planned_visits(nodes, seconds) / _VISITS_A_MEGABYTE, 16, 2048))


class Budget:
    """What is left for one task, in visits or in seconds, whichever ends first."""

    def __init__(self, solver: Solver, nodes: float | None, seconds: float | None) -> None:
        self.solver = solver
        self.nodes = nodes
        self.seconds = seconds
        self.planned = planned_visits(nodes, seconds)
        self.visits = 0
        self._start = time.monotonic()
        self._searched = solver.nodes

    def left(self) -> float:
        """The share that is not yet spent."""
        nodes = self.visits + (self.solver.nodes - self._searched) / SOLVER_NODES
        seconds = time.monotonic() - self._start
        return max(0, 1 - max(nodes / (self.nodes or np.inf), seconds / (self.seconds or np.inf)))

    def limits(self, games: int = 1, share: float = 1) -> dict[str, Any]:
        """A share of the rest, as the solver's keywords for a batch of so many games."""
        left = share * self.left()
        nodes = self.nodes and int(left * self.nodes * SOLVER_NODES / games)
        return {"nodes": nodes, "seconds": self.seconds and left * self.seconds}
