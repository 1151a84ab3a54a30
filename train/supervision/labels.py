"""The solver's labels: exact targets for the policy, the result and the margin."""

import functools
import itertools

import numpy as np

from doublecross.agents.solver import UNSOLVED, Solver
from doublecross.arena.solved import solved_positions
from doublecross.core.types import Array
from doublecross.envs.board import Board, make_board
from doublecross.envs.rules import Positions
from doublecross.train.selfplay.trajectory import Labels
from doublecross.train.supervision.ties import TiedSolver


def in_test_set(board: Board, drawn: Array) -> Array:
    """[N] whether the test set has these lines drawn, or a mirror image, under any rules."""
    return np.fromiter(map(_test_set(board.name).__contains__, _as_bytes(drawn)), bool, len(drawn))


@functools.cache
def _test_set(name: str) -> set[bytes]:
    found = set()
    for misere, extra_turn in itertools.product((False, True), repeat=2):
        board = make_board(name, misere=misere, extra_turn=extra_turn)
        if part := solved_positions(board):
            images = part.games(board).drawn[:, board.symmetries]
            found |= {*_as_bytes(images.reshape(-1, board.line_count))}
    return found


def _as_bytes(drawn: Array) -> list[bytes]:
    bits = np.ascontiguousarray(np.packbits(drawn, axis=1))
    return list(bits.view(f"V{bits.shape[1]}").ravel().tolist())


def line_margins(
    solver: Solver | TiedSolver, positions: Positions, mask: Array, limits: Array
) -> Array:
    """[N, L] the margin after each line in `mask`, up to its position's limit. 0 skips one."""
    margins = np.full(mask.shape, UNSOLVED)
    for limit in np.unique(limits[limits > 0]):
        rows = np.flatnonzero(limits == limit)
        margins[rows] = solver.line_margins(positions.select(rows), mask[rows], clip=limit)
    return margins


def label(solver: Solver | TiedSolver, positions: Positions, mask: Array, limits: Array) -> Labels:
    """Solve N positions, telling margins apart up to each one's limit."""
    margins = line_margins(solver, positions, mask, limits)
    known = margins != UNSOLVED
    solved = known.any(1)
    top = margins.max(1)
    best = margins == top[:, None]
    sound = np.sign(margins) == np.sign(top)[:, None]
    matters = known & (known & ~best).any(1, keepdims=True)

    left = positions.boxes_left
    to_come = np.clip(top - solver.board.sign * positions.lead, -left, left)
    least = np.where(solved & (top > -limits), to_come, -left)
    most = np.where(solved & (top < limits), to_come, left)
    return Labels(solved, np.sign(top) * solved, least, most, best & matters, sound & matters)
