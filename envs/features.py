"""What a network sees: a batch of positions as a graph of strings and junctions.

The graphs of all the games are packed end to end, so no array depends on the board's shape and
late positions, which have few strings, cost little. `docs/porting.md` lists every field.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from doublecross.core.checks import as_array
from doublecross.core.jit import kernel, lean
from doublecross.core.types import Array
from doublecross.envs.board import MAX_SIDE, Board, make_board
from doublecross.envs.chains import (
    BORDER,
    CHAIN_PRICE,
    END_KINDS,
    FOUR_WAY,
    HIGHER,
    LONG,
    LOOP,
    LOOP_PRICE,
    LOWER,
    THREE_WAY,
    Strings,
    find_offer,
    find_strings,
    new_strings,
)
from doublecross.envs.rules import Positions, as_positions

MAX_LENGTH = 10  # longer strings share a token
TOKENS = END_KINDS * END_KINDS * (MAX_LENGTH + 1)
ROLES = 4  # a line is first, second, third or later in its string
COUNTS = 12
# The summary holds the counts, then their parities, and then these.
LEAD, CLOSE_LEAD, CONTROL, LEAD_WITH_OFFER = range(4)
CHAIN_DEAL, LOOP_DEAL, NO_SAFE_LINE, LEAD_SHARE = range(4, 8)
SUMMARY = 2 * COUNTS + LEAD_SHARE + 1

_SCALED_COUNTS = (np.log2(1 + np.arange(4 * (MAX_SIDE + 1) ** 2)) / 2 - 1).astype(np.float32)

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
    cells = open_count = safe = ones = twos = chains = loops = separate = control = 0
    for sides in s.sides:
        cells += sides > 0
    for k in range(strings):
        length = s.length[k]
        loop = s.kinds[k, LOWER] == LOOP
        open_count += length + 1 - loop
        if loop:
            loops += 1
            control += length - 2 * LOOP_PRICE
        elif s.kinds[k, LOWER] >= BORDER:
            safe += length == 0
            ones += length == 1
            twos += length == 2
            if length >= LONG:
                chains += 1
                separate += s.kinds[k, HIGHER] == BORDER
                control += length - 2 * CHAIN_PRICE

    # Networks learn parity badly, so each count comes with its own. Lines plus cells plus long
    # chains is the sum whose parity the long chain rule is about.
    turns = open_count + cells
    counts = (cells, open_count, safe, ones, twos, chains, loops, separate, ones + twos)
    for k, count in enumerate((*counts, offer.boxes, turns, turns + chains)):
        out[k] = _SCALED_COUNTS[count]
        out[COUNTS + k] = 1 - 2 * (count & 1)
    rest = out[2 * COUNTS :]
    rest[LEAD] = np.tanh(lead / 8)
    rest[CLOSE_LEAD] = np.tanh(lead / 2)
    rest[CONTROL] = np.tanh(control / 8)
    rest[LEAD_WITH_OFFER] = np.tanh((lead + offer.boxes) / 4)
    rest[CHAIN_DEAL] = offer.price == CHAIN_PRICE
    rest[LOOP_DEAL] = offer.price == LOOP_PRICE
    rest[NO_SAFE_LINE] = safe == 0
    rest[LEAD_SHARE] = lead / (cells + abs(lead) + 1)
    return strings


@kernel
def _encode(
    drawn: Array, lead: Array, line_cells: Array, cell_lines: Array
) -> tuple[Array, Array, Array, Array, Array, Array, Array]:
    s = new_strings(line_cells, cell_lines)
    count, line_count = drawn.shape
    tokens = np.empty(count * line_count, np.int64)
    lengths = np.empty(count * line_count, np.float32)
    ends = np.empty((count * line_count, 2), np.int64)
    games = np.empty(count * line_count, np.int64)
    junctions = np.zeros(count * len(cell_lines) + 1, np.int64)
    slots = np.zeros((count, line_count), np.int64)
    summary = np.empty((count, SUMMARY), np.float32)
    number = np.zeros(len(s.sides), np.int64)

    first = 0
    next_junction = 1
    for game in range(count):
        strings = summarise(s, drawn[game], lead[game], summary[game])
        for cell, sides in enumerate(s.sides):
            number[cell] = 0
            if sides > 2:
                number[cell] = next_junction
                junctions[next_junction] = sides
                next_junction += 1
        for k in range(strings):
            kinds = s.kinds[k, LOWER] * END_KINDS + s.kinds[k, HIGHER]
            tokens[first + k] = kinds * (MAX_LENGTH + 1) + min(s.length[k], MAX_LENGTH)
            lengths[first + k] = s.length[k]
            games[first + k] = game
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
    k = s.string_of[line]
    place = s.place[line]
    if s.kinds[k, LOWER] == LOOP:
        return 0
    if s.kinds[k, LOWER] == s.kinds[k, HIGHER]:
        place = min(place, s.length[k] - place)
    return int(min(place, ROLES - 1))


def encode(board: Board, positions: Positions, mask: Array | None = None) -> Features[Array]:
    """Return the network's inputs for unfinished games. `mask` defaults to the open lines."""
    board = make_board(board)
    drawn, lead = as_positions(board, positions)
    mask = drawn == 0 if mask is None else as_array("The mask", mask, *drawn.shape).astype(bool)
    return Features(*_encode(drawn, lead, board.line_cells, board.cell_lines), mask)


def pack(parts: Sequence[Features[Array]]) -> Features[Array]:
    """Join batches from any boards. The smaller boards get more lines, outside the mask.

    A drawn line's slot may then be any, since the mask hides it.
    """
    if len(parts) == 1:
        return parts[0]
    shape = sum(len(part.mask) for part in parts), max(part.mask.shape[1] for part in parts)
    slots, mask = np.zeros(shape, np.int64), np.zeros(shape, bool)
    moved: list[tuple[Array, ...]] = []
    strings = junctions = games = 0
    for x in parts:
        place = slice(games, games + len(x.mask)), slice(x.mask.shape[1])
        slots[place], mask[place] = x.slots + strings * ROLES, x.mask
        ends, its_junctions = x.ends + junctions * (x.ends > 0), x.junctions[bool(moved) :]
        moved.append((x.tokens, x.lengths, ends, x.games + games, its_junctions, x.summary))
        strings += len(x.tokens)
        junctions += len(x.junctions) - 1
        games += len(x.mask)
    *by_string, summary = map(np.concatenate, zip(*moved, strict=True))
    return Features(*by_string, slots, summary, mask)  # type: ignore[call-arg]


def split(features: Features[Array], count: int) -> list[tuple[slice, slice, Features[Array]]]:
    """Cut a batch into up to `count` parts of like size, each after its games and strings."""
    x, strings = features, len(features.tokens)
    if count == 1:
        return [(slice(None), slice(None), x)]
    games = sorted({0, *x.games[np.arange(1, count) * strings // count].tolist(), len(x.mask)})
    firsts = np.searchsorted(x.games, games).tolist()
    parts = []
    junction = 0  # the last of the earlier parts
    for (first, last), (start, end) in zip(pairwise(games), pairwise(firsts), strict=True):
        ends = np.maximum(x.ends[start:end] - junction, 0)
        junctions = x.junctions[junction : junction + ends.max(initial=0) + 1].copy()
        junctions[0] = 0
        junction += len(junctions) - 1
        by_string = x.tokens[start:end], x.lengths[start:end], ends, x.games[start:end] - first
        slots = np.maximum(x.slots[first:last] - start * ROLES, 0)
        by_game = slots, x.summary[first:last], x.mask[first:last]
        part = Features(*by_string, junctions, *by_game)
        parts.append((slice(first, last), slice(start, end), part))
    return parts
