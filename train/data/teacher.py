"""The solver as a teacher: exact targets for the policy, the result and the margin."""

from typing import NamedTuple

import numpy as np

from doublecross.agents.solver import UNSOLVED, Solver
from doublecross.core.types import Array
from doublecross.envs.board import Board
from doublecross.envs.rules import Positions

LEAST, MOST = range(2)  # the columns of a pair of bounds


class Lessons(NamedTuple):
    """What the solver says of N positions. No line is marked where all are as good as any."""

    solved: Array  # [N] whether it was asked
    results: Array  # [N] -1, 0 or 1, for the mover
    to_come: Array  # [N, 2] bounds on the margin that the mover will make from here
    best: Array  # [N, L] the lines with the best margin, counted up to the limit
    sound: Array  # [N, L] the lines that keep the result


def boxes_left(board: Board, drawn: Array) -> Array:
    """[N] the boxes that nobody has yet."""
    return np.asarray(board.cell_count - drawn[:, board.cell_lines].all(2).sum(1))


def label(solver: Solver, positions: Positions, mask: Array, limits: Array) -> Array:
    """[N, L] the margin after each line in `mask`, up to its position's limit. 0 skips one."""
    margins = np.full(mask.shape, UNSOLVED)
    for limit in np.unique(limits[limits > 0]):
        rows = np.flatnonzero(limits == limit)
        margins[rows] = solver.line_margins(positions.select(rows), mask[rows], clip=limit)
    return margins


def teach(solver: Solver, positions: Positions, mask: Array, limits: Array) -> Lessons:
    """Turn the labels into targets."""
    margins = label(solver, positions, mask, limits)
    known = margins != UNSOLVED
    solved = known.any(1)
    top = margins.max(1)
    best = margins == top[:, None]
    sound = np.sign(margins) == np.sign(top)[:, None]
    taught = known & (known & ~best).any(1, keepdims=True)

    left = boxes_left(solver.board, positions.drawn)
    to_come = np.clip(top - solver.board.sign * positions.lead, -left, left)
    least = np.where(solved & (top > -limits), to_come, -left)
    most = np.where(solved & (top < limits), to_come, left)
    bounds = np.stack([least, most], 1)
    return Lessons(solved, np.sign(top) * solved, bounds, best & taught, sound & taught)
