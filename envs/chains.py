"""Chain analysis: the one place where open lines are read as chains, loops and offers.

A *string* is a maximal run of open lines through cells with two open sides. Every open line is in
exactly one. Its length counts those cells, so a string of length 0 is a single line. It ends at
the border, at a capturable cell or at a *junction*, a cell with three or four open sides; or it
is a loop.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from doublecross.core.jit import inline, kernel, lean
from doublecross.core.types import Array
from doublecross.envs.board import Board, make_board
from doublecross.envs.rules import as_drawn

# What a string ends at.
CAPTURABLE, BORDER, THREE_WAY, FOUR_WAY, LOOP = range(5)
END_KINDS = 5
LOWER, HIGHER = range(2)  # a string's two ends, in order of kind
LONG = 3  # a chain of this many boxes can be double-dealt however it is opened
CHAIN_PRICE, LOOP_PRICE = 2, 4  # the boxes that a double-deal hands over


class Strings(NamedTuple):
    """The analysis of one position, and the room to work it out. Reused from game to game."""

    line_cells: Array
    cell_lines: Array
    sides: Array  # [C + 1] open sides of each cell; 0 for the outside
    string_of: Array  # [L] -1 for a drawn line
    place: Array  # [L] how far along its string each line is
    length: Array  # [S] the cells that each string runs through
    ends: Array  # [S, 2] the cell at each end
    kinds: Array  # [S, 2] what each end is
    middle: Array  # [S] a line halfway along: the way to give a two-chain
    path: Array  # [L] working room
    rest: Array  # [L] `drawn` as it will be once every box on offer is taken
    rest_sides: Array  # [C + 1]


class Offer(NamedTuple):
    """What the mover can capture in this turn."""

    boxes: int
    price: int  # the fewest boxes that a double-deal must leave, or 0 if there is none
    deal: int  # the line that double-deals once all else is taken, or -1


@kernel
def new_strings(line_cells: Array, cell_lines: Array) -> Strings:
    line_count = len(line_cells)
    cell_count = len(cell_lines)
    return Strings(
        line_cells,
        cell_lines,
        sides=np.zeros(cell_count + 1, np.int32),
        string_of=np.zeros(line_count, np.int32),
        place=np.zeros(line_count, np.int32),
        length=np.zeros(line_count, np.int32),
        ends=np.zeros((line_count, 2), np.int32),
        kinds=np.zeros((line_count, 2), np.int32),
        middle=np.zeros(line_count, np.int32),
        path=np.zeros(line_count, np.int32),
        rest=np.zeros(line_count, np.int8),
        rest_sides=np.zeros(cell_count + 1, np.int32),
    )


@lean
def count_sides(s: Strings, drawn: Array) -> None:
    """Fill in `s.sides` alone, which is all that `closes` and `is_safe` need."""
    cell_count, corners = s.cell_lines.shape
    for cell in range(cell_count):
        sides = corners
        for k in range(corners):
            sides -= drawn[s.cell_lines[cell, k]]
        s.sides[cell] = sides


@inline
def closes(s: Strings, line: int) -> int:
    """How many boxes an open line would close."""
    return int(s.sides[s.line_cells[line, 0]] == 1) + int(s.sides[s.line_cells[line, 1]] == 1)


@inline
def is_safe(s: Strings, line: int) -> bool:
    """Whether an open line leaves no box one side short."""
    return bool((s.sides[s.line_cells[line, 0]] != 2) & (s.sides[s.line_cells[line, 1]] != 2))


@inline
def _across(s: Strings, line: int, cell: int) -> int:
    return int(s.line_cells[line, 0] + s.line_cells[line, 1] - cell)


@inline
def _other_line(s: Strings, drawn: Array, cell: int, line: int) -> int:
    for k in range(s.cell_lines.shape[1]):
        other = s.cell_lines[cell, k]
        if other != line and not drawn[other]:
            return int(other)
    return -1


@inline
def _end_kind(s: Strings, cell: int) -> int:
    return (BORDER, CAPTURABLE, LOOP, THREE_WAY, FOUR_WAY)[int(s.sides[cell])]


@lean
def find_strings(s: Strings, drawn: Array) -> int:
    """Split the open lines into strings, and return how many there are."""
    count_sides(s, drawn)
    for line in range(len(drawn)):
        s.string_of[line] = -1
    count = 0
    for first in range(len(drawn)):
        if drawn[first] or s.string_of[first] >= 0:
            continue
        # Walk back to one end (or once around a loop), then forward to the other.
        line = first
        start = s.line_cells[first, 0]
        while s.sides[start] == 2:
            line = _other_line(s, drawn, start, line)
            start = _across(s, line, start)
            if line == first:
                break
        walked = 0
        end = start
        while line >= 0 and s.string_of[line] < 0:
            s.string_of[line] = count
            s.path[walked] = line
            walked += 1
            end = _across(s, line, end)
            line = _other_line(s, drawn, end, line) if s.sides[end] == 2 else -1

        backward = _end_kind(s, end) < _end_kind(s, start)
        if backward:
            start, end = end, start
        for k in range(walked):
            s.place[s.path[k]] = walked - 1 - k if backward else k
        s.ends[count, LOWER], s.ends[count, HIGHER] = start, end
        s.kinds[count, LOWER], s.kinds[count, HIGHER] = _end_kind(s, start), _end_kind(s, end)
        s.length[count] = walked if s.kinds[count, LOWER] == LOOP else walked - 1
        s.middle[count] = s.path[walked // 2]
        count += 1
    return count


@lean
def find_offer(s: Strings, drawn: Array) -> Offer:
    """Work out what can be captured, and leave in `s.rest` the position after taking it all.

    The order of capture never changes what is left, but it can waste a double-deal. Any line that
    would fall in the capturing, yet closes nothing now, can be saved for last as the deal: it
    costs two boxes if it leads out of the captured cells, and four if it lies among them.
    """
    count_sides(s, drawn)
    outside = len(s.cell_lines)
    for line in range(len(drawn)):
        s.rest[line] = drawn[line]
    for cell in range(outside):
        s.rest_sides[cell] = s.sides[cell]
    taken = boxes = 0
    for first in range(outside):
        cell = first
        while cell != outside and s.rest_sides[cell] == 1:
            line = _other_line(s, s.rest, cell, -1)
            s.rest[line] = 1
            s.rest_sides[cell] = 0
            s.path[taken] = line
            taken += 1
            boxes += 1
            cell = _across(s, line, cell)
            if cell != outside:
                s.rest_sides[cell] -= 1
                boxes += s.rest_sides[cell] == 0

    price = 0
    deal = -1
    for line in s.path[:taken]:
        if not closes(s, line):
            a, b = s.line_cells[line, 0], s.line_cells[line, 1]
            if b == outside or s.rest_sides[a] or s.rest_sides[b]:
                price = CHAIN_PRICE
                deal = int(line)
                break
            price = LOOP_PRICE
            deal = int(line)
    return Offer(boxes, price, deal)


@lean
def free_captures(s: Strings, drawn: Array, offer: Offer, mask: Array) -> int:
    """Mark and count the captures that keep the offer's double-deal in hand. None is ever wrong."""
    for line in range(len(drawn)):
        mask[line] = not drawn[line] and closes(s, line) > 0
    if offer.price:
        for cell in s.line_cells[offer.deal]:
            if s.sides[cell] and not s.rest_sides[cell]:
                mask[_other_line(s, drawn, cell, offer.deal)] = 0
    count = 0
    for marked in mask:
        count += marked
    return count


@lean
def prune(s: Strings, drawn: Array, mask: Array) -> None:
    """Mark the few lines that are worth choosing among. A best line is always one of them.

    That is one free capture if there is any; else the capture and the double-deal; else one line
    of each string. It holds under the classic rules only.
    """
    offer = find_offer(s, drawn)
    if not offer.boxes:
        for line in range(len(drawn)):
            mask[line] = 0
        for string in range(find_strings(s, drawn)):
            mask[s.middle[string]] = 1
        return
    free = free_captures(s, drawn, offer, mask)
    found = False
    for line in range(len(drawn)):
        wanted = mask[line] > 0 if free else not drawn[line] and closes(s, line) > 0
        mask[line] = wanted and not found
        found |= wanted
    if not free:
        mask[offer.deal] = 1


@kernel
def _prune_all(drawn: Array, line_cells: Array, cell_lines: Array) -> Array:
    s = new_strings(line_cells, cell_lines)
    mask = np.zeros_like(drawn)
    for game in range(len(drawn)):
        prune(s, drawn[game], mask[game])
    return mask


def pruned_mask(board: Board, drawn: Array) -> Array:
    """[N, L] the lines worth choosing among; every open line where chain theory does not hold."""
    board = make_board(board)
    drawn = as_drawn(board, drawn)
    if not board.classic:
        return 1 - drawn
    return _prune_all(drawn, board.line_cells, board.cell_lines)


class LineFacts(NamedTuple):
    """What each open line would do, in N games."""

    closes: Array  # [N, L] the boxes it closes
    safe: Array  # [N, L] whether it closes nothing and gives no third side
    deal: Array  # [N] the double-deal if the choice between it and a capture has come, or -1


@kernel
def _facts(drawn: Array, line_cells: Array, cell_lines: Array) -> LineFacts:
    s = new_strings(line_cells, cell_lines)
    deals = np.full(len(drawn), -1)
    facts = LineFacts(closes=np.zeros_like(drawn), safe=np.zeros(drawn.shape, np.bool_), deal=deals)
    mask = np.zeros_like(s.rest)
    for game in range(len(drawn)):
        row = drawn[game]
        offer = find_offer(s, row)
        if offer.price and not free_captures(s, row, offer, mask):
            deals[game] = offer.deal
        for line in range(len(row)):
            if not row[line]:
                facts.closes[game, line] = closes(s, line)
                facts.safe[game, line] = is_safe(s, line) and not closes(s, line)
    return facts


def line_facts(board: Board, drawn: Array) -> LineFacts:
    """Return what each open line would do in a batch of positions."""
    return _facts(as_drawn(board, drawn), board.line_cells, board.cell_lines)


@dataclass(frozen=True)
class Chain:
    """A run of boxes that fall together."""

    cells: tuple[int, ...]
    lines: tuple[int, ...]  # in order along the chain
    loop: bool
    opened: bool  # whether its boxes are on offer

    @property
    def long(self) -> bool:
        return not self.loop and len(self.cells) >= LONG


def find_chains(board: Board, drawn: Array) -> list[Chain]:
    """Return the chains and loops of one position, the longest first."""
    s = new_strings(board.line_cells, board.cell_lines)
    (drawn,) = as_drawn(board, [drawn])
    strings: list[list[int]] = [[] for _ in range(find_strings(s, drawn))]
    for line in np.argsort(s.place).tolist():
        if not drawn[line]:
            strings[s.string_of[line]].append(line)
    beside, sides = board.line_cells.tolist(), s.sides.tolist()
    chains = []
    for lines, kind in zip(strings, s.kinds[:, LOWER].tolist(), strict=False):
        if cells := sorted({c for line in lines for c in beside[line] if sides[c] in (1, 2)}):
            chains.append(Chain(tuple(cells), tuple(lines), kind == LOOP, kind == CAPTURABLE))
    return sorted(chains, key=lambda chain: -len(chain.cells))
