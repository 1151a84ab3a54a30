"""The best that a network on the graph can be sure of, on a board that is small enough to walk.

Lines that share a slot, like the two ends of a string, get one logit, so the network draws any of
them at random. Under the classic rules they are equally good. Under other rules one may win
while the other loses, and then the only remedy is to keep away from that position.
"""

import numpy as np

from doublecross.agents.solver import UNSOLVED
from doublecross.arena import walk
from doublecross.core.jit import kernel, lean
from doublecross.core.types import Array
from doublecross.envs.board import Board
from doublecross.envs.features import encode
from doublecross.envs.rules import Positions

_NETWORK, _OPPONENT = range(2)  # who is to move
_SETS_AT_ONCE = 1 << 14


@lean
def _after(t: walk.Tables, to_come: Array, drawn: int, line: int, mover: int) -> int:
    """The margin that the network has still to make, if the mover draws this line."""
    after = drawn | 1 << line
    boxes = t.counts[t.closed[after] ^ t.closed[drawn]]
    following = mover if t.extra_turn and boxes else 1 - mover
    return int((1 - 2 * mover) * t.sign * boxes + to_come[following, after])


@lean
def _worst_of_ties(t: walk.Tables, to_come: Array, drawn: int, slots: Array, out: Array) -> None:
    """Give each open line the least margin of any in its slot."""
    for line in range(t.line_count):
        out[line] = UNSOLVED if drawn >> line & 1 else _after(t, to_come, drawn, line, _NETWORK)
        for other in range(line):
            if slots[other] == slots[line] and not drawn & (1 << line | 1 << other):
                out[line] = out[other] = min(out[line], out[other])


@kernel
def _solve(sets: Array, slots: Array, to_come: Array, t: walk.Tables) -> Array:
    """Fill in `to_come` for some sets of lines, and return the margins [N, L] of their lines."""
    margins = np.empty(slots.shape, np.int64)
    for k, drawn in enumerate(sets):
        _worst_of_ties(t, to_come, drawn, slots[k], margins[k])
        to_come[_NETWORK, drawn] = margins[k].max()
        least = 127
        for line in range(t.line_count):
            if ~drawn >> line & 1:
                least = min(least, _after(t, to_come, drawn, line, _OPPONENT))
        to_come[_OPPONENT, drawn] = least
    return margins


class TiedSolver:
    """Solves the game in which the mover picks only a slot, and the opponent picks any line."""

    def __init__(self, board: Board) -> None:
        self.board = board
        self._tables = walk.tables_of(board, False)
        self._to_come = np.zeros((2, 1 << board.line_count), np.int8)
        # A line more makes a larger number, so every set comes after those that it leads to.
        for largest in range((1 << board.line_count) - 2, -1, -_SETS_AT_ONCE):
            sets = np.arange(largest, max(largest - _SETS_AT_ONCE, -1), -1)
            self._by_line(walk.unpack(sets, board.line_count))

    def line_margins(self, positions: Positions, mask: Array, *, clip: int) -> Array:
        """As `Solver.line_margins`, but a line is worth no more than the worst in its slot."""
        margins = self._by_line(positions.drawn) + self.board.sign * positions.lead[:, None]
        return np.where(mask, margins.clip(-clip, clip), UNSOLVED)

    def _by_line(self, drawn: Array) -> Array:
        slots = encode(self.board, Positions(drawn, np.zeros(len(drawn), int))).slots
        sets = drawn @ (1 << np.arange(self.board.line_count))
        return _solve(sets, slots, self._to_come, self._tables)
