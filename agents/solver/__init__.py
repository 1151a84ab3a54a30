"""The exact solver. It needs no torch."""

from doublecross.agents.solver.batch import Solver
from doublecross.agents.solver.margins import UNSOLVED
from doublecross.agents.solver.solution import NotSolvedError, Solution, solve

__all__ = ["UNSOLVED", "NotSolvedError", "Solution", "Solver", "solve"]
