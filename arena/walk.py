"""Kernels that walk every position of a small board which a best response can steer a player into.

A state is one int64: the drawn lines as bits, the responder's boxes as bits above them, then
whether the responder is to move, and whether it has the second seat. Values are its score, or
else its final margin plus the number of boxes, so that none is below 0.
"""

import functools
from typing import Any, NamedTuple

import numpy as np

from doublecross.core.jit import inline, kernel, lean, wide
from doublecross.core.types import Array
from doublecross.envs.board import Board
from doublecross.envs.rules import Games

MAX_LINES = 24
_DRAWN = (1 << MAX_LINES) - 1
_BOXES = 0xFFFF
_FLAGS = MAX_LINES + 16
RESPONDERS_TURN, _SECOND_SEAT = 1 << _FLAGS, 2 << _FLAGS
_WHOLE = 0.999  # chances that add up to this much have lost only rounding
_OPEN = -1.0  # in place of a value: it depends on how the player plays


class Tables(NamedTuple):
    """All that the kernels know of a board. The first three have an entry for each set of lines."""

    closed: Array  # the boxes that those lines close, as bits
    to_come: Array  # the margin that the mover makes from there with perfect play
    offsets: Array  # where the states with those lines begin
    ranks: Array  # [closed, owned] which of them has these boxes as the responder's
    counts: Array  # of the bits in a set of boxes
    stride: int  # states that differ only in their flags: 2, or 4 if the seat matters
    line_count: int
    sign: int
    extra_turn: bool
    in_boxes: bool = False  # whether the values are margins


@lean
def _solve(
    cells: Array, counts: Array, sign: int, extra: bool, closed: Array, to_come: Array
) -> None:
    """Fill in `closed` and `to_come`, from the full board back to the empty one."""
    full = len(closed) - 1
    for drawn in range(full, -1, -1):
        for cell, sides in enumerate(cells):
            closed[drawn] |= (drawn & sides == sides) << cell
        best = 0 if drawn == full else -127
        rest = full ^ drawn
        while rest:
            after = drawn | (rest & -rest)
            rest &= rest - 1
            boxes = counts[closed[after] ^ closed[drawn]]
            again = extra and boxes > 0
            best = max(best, sign * boxes + (to_come[after] if again else -to_come[after]))
        to_come[drawn] = best


@functools.lru_cache(maxsize=1)
def tables_of(board: Board, by_owner: bool) -> Tables:
    """Solve the whole board. States are told apart `by_owner` and seat, or else by the lead."""
    sets = np.arange(1 << board.cell_count)
    counts = np.bitwise_count(sets).astype(np.int64)
    closed = np.zeros(1 << board.line_count, np.uint16)
    to_come = np.zeros(len(closed), np.int8)
    _solve((1 << board.cell_lines).sum(1), counts, board.sign, board.extra_turn, closed, to_come)
    if by_owner:
        ranks = (sets & sets[:, None] == sets).cumsum(1) - 1
    else:
        ranks = np.tile(counts, (len(sets), 1))
    offsets = np.zeros(len(closed) + 1, np.int32)
    np.cumsum((ranks.diagonal() + 1).astype(np.int32)[closed], out=offsets[1:])
    rules = board.line_count, board.sign, board.extra_turn
    return Tables(closed, to_come, offsets, ranks, counts, 4 if by_owner else 2, *rules)


def state_count(t: Tables) -> int:
    return int(t.offsets[-1]) * t.stride


def states_of(games: Games, responder: Array) -> Array:
    """[N] the states of some games, in which the responder has the seats `responder` [N]."""
    owned = games.boxes[np.arange(len(games)), responder]
    drawn, boxes = (bits @ (1 << np.arange(bits.shape[1])) for bits in (games.drawn, owned))
    flags = (games.to_play == responder) * RESPONDERS_TURN + (responder == 1) * _SECOND_SEAT
    return np.asarray(drawn | boxes << MAX_LINES | flags)


def unpack(bits: Array, count: int) -> Array:
    """[N, count] the lowest bits of some numbers, as int8."""
    raw = bits.astype("<u4").view(np.uint8).reshape(-1, 4)
    return np.unpackbits(raw, axis=1, count=count, bitorder="little").view(np.int8)


def games_of(board: Board, t: Tables, states: Array) -> Games:
    """Undo `states_of`."""
    owned = states >> MAX_LINES & _BOXES
    others = t.closed[states & _DRAWN] ^ owned
    second = states & _SECOND_SEAT > 0
    by_seat = np.where(second, others, owned), np.where(second, owned, others)
    boxes = np.stack([unpack(bits, board.cell_count) for bits in by_seat], 1)
    to_play = second == (states & RESPONDERS_TURN > 0)
    score = np.stack([t.counts[bits] for bits in by_seat], 1)
    return Games(board, unpack(states, board.line_count), boxes, score, to_play)


@inline
def _after(t: Tables, state: int, line: int) -> int:
    new = wide(t.closed[(state | 1 << line) & _DRAWN] ^ t.closed[state & _DRAWN])
    if state & RESPONDERS_TURN:
        state |= new << MAX_LINES
    return (state | 1 << line) ^ (0 if new and t.extra_turn else RESPONDERS_TURN)


@inline
def _lead(t: Tables, state: int) -> int:
    owned = t.counts[state >> MAX_LINES & _BOXES]
    return int(t.sign * (2 * owned - t.counts[t.closed[state & _DRAWN]]))


@inline
def _margin(t: Tables, state: int) -> int:
    """The responder's final margin if both play perfectly."""
    to_come = t.to_come[state & _DRAWN]
    return int(_lead(t, state) + (to_come if state & RESPONDERS_TURN else -to_come))


@inline
def _settled(t: Tables, state: int) -> float:
    """The value, if nothing that the player does can change it."""
    left = t.counts[-1] - t.counts[t.closed[state & _DRAWN]]
    if t.in_boxes:
        return _OPEN if left else float(_lead(t, state) + t.counts[-1])
    if _margin(t, state) > 0:
        return 1.0
    if _lead(t, state) + left < 0:
        return 0.0
    return _OPEN if left else 0.5


@inline
def _index(t: Tables, state: int) -> int:
    drawn = state & _DRAWN
    place = t.offsets[drawn] + t.ranks[t.closed[drawn], state >> MAX_LINES & _BOXES]
    return int(place * t.stride + (state >> _FLAGS & t.stride - 1))


@inline
def _value(t: Tables, values: Array, state: int) -> float:
    """A state that the walk never reached is worth what perfect play makes of it."""
    settled = _settled(t, state)
    if settled != _OPEN:
        return settled
    margin = _margin(t, state)
    perfect = float(margin + t.counts[-1]) if t.in_boxes else 0.5 * (margin == 0)
    return float(max(values[_index(t, state)], perfect))


@lean
def expand(states: Array, lines: Array, seen: Array, out: Array, *tables: Any) -> int:
    """Put into `out` the new, open states that `lines` lead to, and return how many there are."""
    t = Tables(*tables)
    count = 0
    for k, state in enumerate(states):
        for line in range(t.line_count):
            if lines[k] >> line & ~state >> line & 1:
                child = _after(t, state, line)
                if _settled(t, child) == _OPEN and not seen[_index(t, child)]:
                    seen[_index(t, child)] = True
                    out[count] = child
                    count += 1
    return count


@kernel
def back_up(
    states: Array, lines: Array, chances: Array, values: Array, *tables: Any
) -> tuple[Array, Array]:
    """Value some states by their children: the best for the responder, and the mean for the player.

    `chances` are those of the player's `lines`, one state after another. Return the values [N], and
    the chances [N] that the player's move gives up a win or a draw.
    """
    t = Tables(*tables)
    found = np.zeros(len(states))
    blunders = np.zeros(len(states), np.float32)
    used = 0
    for k, state in enumerate(states):
        result = np.sign(_margin(t, state))
        value = total = 0.0
        for line in range(t.line_count):
            if lines[k] >> line & ~state >> line & 1:
                child = _after(t, state, line)
                if state & RESPONDERS_TURN:
                    value, total = max(value, _value(t, values, child)), 1.0
                else:
                    value += chances[used] * _value(t, values, child)
                    total += chances[used]
                    blunders[k] += chances[used] * (np.sign(_margin(t, child)) > result)
                    used += 1
        if total < _WHOLE:  # a player that fails to move loses by every box
            value += (1 - total) * (2 * t.counts[-1] if t.in_boxes else 1)
            total = 1.0
        found[k] = values[_index(t, state)] = value / total
    return found, blunders


@kernel
def look_ahead(states: Array, values: Array, *tables: Any) -> tuple[Array, Array]:
    """Return the responder's value after each line, and its margin with perfect play. Both [N, L].

    A line that is drawn has the value -1.
    """
    t = Tables(*tables)
    after = np.full((len(states), t.line_count), -1.0)
    margins = np.zeros(after.shape, np.int64)
    for k, state in enumerate(states):
        for line in range(t.line_count):
            if ~state >> line & 1:
                after[k, line] = _value(t, values, _after(t, state, line))
                margins[k, line] = _margin(t, _after(t, state, line))
    return after, margins
