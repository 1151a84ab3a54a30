"""Solving one position after another, for as long as a budget lasts."""

import numpy as np

from doublecross.agents.solver import UNSOLVED, Solver, book
from doublecross.agents.solver.budget import SOLVER_NODES, Budget
from doublecross.agents.solver.table import UNBOUNDED
from doublecross.core.types import Array
from doublecross.envs.rules import Games

_HOPE = 4  # try a position that looks this many times too large: sizes are a rough guide


def in_reach(solver: Solver, games: Games, budget: Budget, ease: float = 1) -> Array:
    """[N] whether to try solving with what is left, divided by `ease`."""
    nodes = _HOPE * SOLVER_NODES * budget.planned * budget.left() / ease
    return solver.within_reach(games.positions(), nodes)


def prove(
    solver: Solver,
    games: Games,
    rows: Array,
    budget: Budget,
    until: float = 0,
    clip: int = UNBOUNDED,
    known: Array | None = None,
) -> Array:
    """[N] the first player's margins, in the order of `rows`, up to the first that is too hard.

    It stops when so much of the budget is left. Given the margins that are `known`, it goes on from
    those, and tries the next position however large it is.
    """
    signs = 1 - 2 * games.to_play
    margins = np.full(len(games), UNSOLVED) if known is None else known.copy()
    if clip == 1:
        booked, _ = book.look_up(games.board, games.positions())
        margins = np.where(booked == UNSOLVED, margins, booked * signs)
    for row in rows[margins[rows] == UNSOLVED]:
        game = games.select([row])
        left = budget.left()
        if left <= until or (known is None and not in_reach(solver, game, budget)[0]):
            break
        (margin,) = solver.margins(
            game.positions(), clip=clip, **budget.limits(1, 1 - until / left)
        )
        if margin == UNSOLVED:
            break
        margins[row] = margin * signs[row]
    return margins


def prove_from_the_end(history: Games, budget: Budget, until: float = 0) -> Array:
    """[M + 1] the first player's margin at each stage of a game, as far back as can be solved."""
    return prove(budget.solver, history, np.arange(len(history))[::-1], budget, until)
