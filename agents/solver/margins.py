"""From the searches' answers of yes or no to margins, for positions however messy."""

import numpy as np

from doublecross.agents.solver.chainsearch import cancel_pairs, key_of, reaches
from doublecross.agents.solver.linesearch import line_key, reaches_by_lines
from doublecross.agents.solver.search import (
    GAVE_UP,
    MAX_STRINGS,
    NO,
    NODE_LIMIT,
    NODES,
    YES,
    Search,
    new_search,
)
from doublecross.agents.solver.skeleton import FIRST_JUNCTION, build
from doublecross.core.jit import kernel, lean, wide
from doublecross.core.types import Array
from doublecross.envs.chains import (
    Strings,
    closes,
    count_sides,
    find_offer,
    find_strings,
    new_strings,
)

UNSOLVED = -32768  # in place of a margin: the search gave up, or the line was not asked about
MARGINS, LINE_MARGINS, BEST_LINES = range(3)  # the tasks


@lean
def _can_net(
    search: Search, s: Strings, drawn: Array, goal: int, sign: int, extra_turn: bool
) -> int:
    """Whether the mover in any position, however messy, can net `goal` from here on."""
    if sign < 0 or not extra_turn:
        count_sides(s, drawn)
        count = key = boxes = 0
        for line in range(len(drawn)):
            if not drawn[line]:
                search.skeletons[0, count] = line
                count += 1
                key += line_key(line)
        for sides in s.sides:
            boxes += sides > 0
        if count > MAX_STRINGS:
            return GAVE_UP
        return reaches_by_lines(search, s, count, key, boxes, goal, sign, extra_turn)

    offer = find_offer(s, drawn)
    count = cancel_pairs(search.skeletons[0], build(s, s.rest, search.skeletons[0]))
    if count > MAX_STRINGS:
        return GAVE_UP
    junctions = FIRST_JUNCTION
    for sides in s.sides:
        junctions += sides > 2
    key, boxes = key_of(search, search.skeletons[0], count, junctions)
    depth = wide(0)
    by_taking = reaches(search, depth, count, junctions, key, boxes, goal - offer.boxes)
    if by_taking != NO or not offer.price:
        return by_taking
    after_dealing = offer.boxes - 2 * offer.price
    refuted = reaches(search, depth, count, junctions, key, boxes, after_dealing - goal + 1)
    return GAVE_UP if refuted == GAVE_UP else YES if refuted == NO else NO


@lean
def _margin(
    search: Search,
    s: Strings,
    drawn: Array,
    lead: int,
    low: int,
    high: int,
    sign: int,
    extra_turn: bool,
) -> int:
    """The mover's final margin, clipped to `low`..`high`, by tests that work outward from 0."""
    most = len(s.cell_lines) + abs(lead)
    low, high = min(max(low, -most), high), max(min(high, most), low)
    while low < high:
        goal = min(max(1, low + 1), high)
        answer = _can_net(search, s, drawn, goal - sign * lead, sign, extra_turn)
        if answer == GAVE_UP:
            return UNSOLVED
        low, high = (goal, high) if answer == YES else (low, goal - 1)
    return low


@lean
def _line_margin(
    search: Search,
    s: Strings,
    drawn: Array,
    line: int,
    lead: int,
    low: int,
    high: int,
    sign: int,
    extra_turn: bool,
) -> int:
    count_sides(s, drawn)
    closed = closes(s, line)
    drawn[line] = 1
    if closed and extra_turn:
        margin = _margin(search, s, drawn, lead + closed, low, high, sign, extra_turn)
    else:
        margin = _margin(search, s, drawn, -lead - closed, -high, -low, sign, extra_turn)
        margin = margin if margin == UNSOLVED else -margin
    drawn[line] = 0
    return margin


@kernel
def solve_batch(
    task: int,
    drawn: Array,
    lead: Array,
    lines: Array,
    margins: Array,
    line_margins: Array,
    first: int,
    stride: int,
    clip: int,
    nodes: int,
    table: Array,
    meter: Array,
    line_cells: Array,
    cell_lines: Array,
    sign: int,
    extra_turn: bool,
) -> None:
    """Do `task` for every `stride`-th game. `lines` has the ones to try in each, and then -1."""
    search = new_search(table, meter, len(line_cells))
    s = new_strings(line_cells, cell_lines)
    for game in range(first, len(drawn), stride):
        meter[NODE_LIMIT] = meter[NODES] + nodes
        position = drawn[game].copy()
        ahead = wide(lead[game])
        low, high = -clip, clip
        if task != LINE_MARGINS:
            margins[game] = high = _margin(search, s, position, ahead, low, high, sign, extra_turn)
            if task == MARGINS or high == UNSOLVED:
                continue
            low = high - 1
        for line in lines[game]:
            if line < 0:
                break
            margin = _line_margin(search, s, position, line, ahead, low, high, sign, extra_turn)
            line_margins[game, line] = margin
            if margin == UNSOLVED or (task == BEST_LINES and margin == high):
                break


@kernel
def count_strings(drawn: Array, line_cells: Array, cell_lines: Array) -> Array:
    s = new_strings(line_cells, cell_lines)
    counts = np.zeros(len(drawn), np.int64)
    for game, row in enumerate(drawn):
        find_offer(s, row)
        counts[game] = find_strings(s, s.rest)
    return counts
