"""What a network sees: a batch of positions as a graph of strings and junctions.

The graphs of all the games are packed end to end, so no array depends on the board's shape and
late positions, which have few strings, cost little. `docs/tiers.md` lists every field.
"""

from typing import Generic, NamedTuple, TypeVar

import numpy as np

from doublecross.core.jit import kernel, lean
from doublecross.core.types import Array
from doublecross.envs.board import Board
from doublecross.envs.chains import (
    BORDER,
    CHAIN_PRICE,
    END_KINDS,
    FOUR_WAY,
    LONG,
    LOOP,
    LOOP_PRICE,
    THREE_WAY,
    Strings,
    find_offer,
    find_strings,
    new_strings,
)
from doublecross.envs.rules import Positions

MAX_LENGTH = 10  # longer strings share a token
TOKENS = END_KINDS * END_KINDS * (MAX_LENGTH + 1)
ROLES = 4  # a line is first, second, third or later in its string
COUNTS = 12
SUMMARY = 2 * COUNTS + 8

T = TypeVar("T")


class Features(NamedTuple, Generic[T]):
    """N positions with S strings in all, as NumPy arrays or as tensors."""

    tokens: T  # [S] int64, the string's two kinds of end and its length
    lengths: T  # [S] float32
    ends: T  # [S, 2] int64, the junction at each end, counting from 1; 0 for any other end
    games: T  # [S] int64, the game that the string is in
    junctions: T  # [J + 1] int64, each junction's open sides, after a 0 that stands for none
    slots: T  # [N, L] int64, string * ROLES + role for each open line; 0 for a drawn one
    summary: T  # [N, SUMMARY] float32
    mask: T  # [N, L] bool, the lines to choose among


@lean
def summarise(s: Strings, drawn: Array, lead: int, out: Array) -> int:
    """Analyse a position, fill in its SUMMARY global inputs, and return its number of strings."""
    offer = find_offer(s, drawn)
    strings = find_strings(s, drawn)
    cells = lines = safe = ones = twos = chains = loops = separate = control = 0
    for sides in s.sides:
        cells += sides > 0
    for k in range(strings):
        length, loop = s.length[k], s.kinds[k, 0] == LOOP
        lines += length + 1 - loop
        if loop:
            loops += 1
            control += length - 2 * LOOP_PRICE
        elif s.kinds[k, 0] >= BORDER:
            safe += length == 0
            ones += length == 1
            twos += length == 2
            if length >= LONG:
                chains += 1
                separate += s.kinds[k, 1] == BORDER
                control += length - 2 * CHAIN_PRICE

    # Networks learn parity badly, so each count comes with its own. Lines plus cells plus long
    # chains is the sum whose parity the long chain rule is about.
    turns = lines + cells
    counts = (cells, lines, safe, ones, twos, chains, loops, separate, ones + twos, offer.boxes)
    for k, count in enumerate((*counts, turns, turns + chains)):
        out[k] = np.log2(1 + count) / 2 - 1
        out[COUNTS + k] = 1 - 2 * (count & 1)
    rest = out[2 * COUNTS :]
    rest[0], rest[1] = np.tanh(lead / 8), np.tanh(lead / 2)
    rest[2], rest[3] = np.tanh(control / 8), np.tanh((lead + offer.boxes) / 4)
    rest[4], rest[5] = offer.price == CHAIN_PRICE, offer.price == LOOP_PRICE
    rest[6], rest[7] = safe == 0, lead / (cells + abs(lead) + 1)
    return strings


@kernel
def _encode(
    drawn: Array, lead: Array, line_cells: Array, cell_lines: Array
) -> tuple[Array, Array, Array, Array, Array, Array, Array]:
    s = new_strings(line_cells, cell_lines)
    count, lines = drawn.shape
    tokens = np.empty(count * lines, np.int64)
    lengths = np.empty(count * lines, np.float32)
    ends = np.empty((count * lines, 2), np.int64)
    games = np.empty(count * lines, np.int64)
    junctions = np.zeros(count * len(cell_lines) + 1, np.int64)
    slots = np.zeros((count, lines), np.int64)
    summary = np.empty((count, SUMMARY), np.float32)
    number = np.zeros(len(s.sides), np.int64)

    first, next_junction = 0, 1
    for game in range(count):
        strings = summarise(s, drawn[game], lead[game], summary[game])
        for cell, sides in enumerate(s.sides):
            number[cell] = 0
            if sides > 2:
                number[cell], junctions[next_junction] = next_junction, sides
                next_junction += 1
        for k in range(strings):
            kinds = s.kinds[k, 0] * END_KINDS + s.kinds[k, 1]
            tokens[first + k] = kinds * (MAX_LENGTH + 1) + min(s.length[k], MAX_LENGTH)
            lengths[first + k], games[first + k] = s.length[k], game
            for end in range(2):
                at_junction = THREE_WAY <= s.kinds[k, end] <= FOUR_WAY
                ends[first + k, end] = number[s.ends[k, end]] if at_junction else 0
        for line, k in enumerate(s.string_of):
            if k >= 0:
                slots[game, line] = (first + k) * ROLES + role(s, line)
        first += strings
    packed = tokens[:first], lengths[:first], ends[:first], games[:first]
    return (*packed, junctions[:next_junction], slots, summary)


@lean
def role(s: Strings, line: int) -> int:
    """A line's place in its string, counted from the nearer end if both ends are alike."""
    k, place = s.string_of[line], s.place[line]
    if s.kinds[k, 0] == LOOP:
        return 0
    if s.kinds[k, 0] == s.kinds[k, 1]:
        place = min(place, s.length[k] - place)
    return int(min(place, ROLES - 1))


def encode(board: Board, positions: Positions, mask: Array | None = None) -> Features[Array]:
    """Return the network's inputs for unfinished games. `mask` defaults to the open lines."""
    graph = _encode(positions.drawn, positions.lead, board.line_cells, board.cell_lines)
    return Features(*graph, positions.drawn == 0 if mask is None else mask.astype(bool))
