"""What picks a line: scripted bots, the solver, networks and search."""

from doublecross.agents.mixture import Mixture
from doublecross.agents.names import NAMES, RulesWarning, load
from doublecross.agents.player import Player
from doublecross.agents.saving import save
from doublecross.agents.solver import UNSOLVED, NotSolvedError, Solution, Solver, solve

__all__ = [
    "NAMES",
    "UNSOLVED",
    "Mixture",
    "NotSolvedError",
    "Player",
    "RulesWarning",
    "Solution",
    "Solver",
    "load",
    "save",
    "solve",
]
