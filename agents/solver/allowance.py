"""One limit on nodes and seconds, shared by many questions to a solver."""

from collections.abc import Callable
from typing import Any

from doublecross.agents.solver.batch import Solver
from doublecross.core.checks import as_number
from doublecross.core.errors import InputError
from doublecross.core.types import Array
from doublecross.envs.rules import Positions


class Allowance:
    """What is left to spend. Only searching counts, and not compiling."""

    def __init__(self, solver: Solver, nodes: int | None, seconds: float | None) -> None:
        for name, limit in (("nodes", nodes), ("seconds", seconds)):
            if limit is not None and as_number(name, limit) <= 0:
                raise InputError(f"The limit on {name} must be above zero, not {limit}.")
        self.solver = solver
        self.nodes = nodes
        self.seconds = seconds

    def ask(self, question: Callable[..., Array], position: Positions, **options: Any) -> Any:
        """Put one of the solver's questions about a batch of one, and return its one answer."""
        nodes = self.solver.nodes
        seconds = self.solver.seconds
        (answer,) = question(position, nodes=self.nodes, seconds=self.seconds, **options)
        if self.nodes is not None:
            self.nodes -= self.solver.nodes - nodes
        if self.seconds is not None:
            self.seconds -= self.solver.seconds - seconds
        return answer
