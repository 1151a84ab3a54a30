"""From the searches' answers of yes or no to margins, for positions however messy."""

from typing import NamedTuple

import numpy as np

from doublecross.agents.solver.chainsearch import reaches
from doublecross.agents.solver.keys import plain_key
from doublecross.agents.solver.linesearch import line_key, reaches_by_lines
from doublecross.agents.solver.search import GAVE_UP, MAX_STRINGS, NO, YES, Search, spent
from doublecross.agents.solver.skeleton import build, cancel_pairs, length_of
from doublecross.core.jit import inline, kernel, lean, part, wide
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


class Answers(NamedTuple):
    """What the threads have found out so far about N positions."""

    margins: Array  # [N]
    line_margins: Array  # [N, L]
    done: Array  # [N] whether a thread is through with it


class _Work(NamedTuple):
    """All that one thread needs to answer questions on one board."""

    table: Array
    team: Array  # the searches of all threads that share a position
    search: Search
    s: Strings
    skeleton: Array  # [L] of a position that may prove too large
    sign: int
    extra_turn: bool


@inline
def _boxes_left(s: Strings) -> int:
    boxes = 0
    for sides in s.sides:
        boxes += sides > 0
    return boxes


@part
def _by_lines(work: _Work, drawn: Array, goal: int) -> int:
    table, team, search, s, _, sign, extra_turn = work
    count_sides(s, drawn)
    count = key = depth = wide(0)
    for line in range(len(drawn)):
        if not drawn[line]:
            if count == MAX_STRINGS:
                search.node_limit = search.nodes
                return GAVE_UP
            search.skeletons[0, count] = line
            count += 1
            key += line_key(line)
    boxes = _boxes_left(s)
    return reaches_by_lines(
        table, team, search, s, depth, count, key, boxes, goal, sign, extra_turn
    )


@part
def _by_chains(work: _Work, drawn: Array, goal: int) -> int:
    table, team, search, s, skeleton, _, _ = work
    offer = find_offer(s, drawn)
    strings = build(s, s.rest, skeleton)
    count = cancel_pairs(skeleton, strings)
    if count > MAX_STRINGS:
        search.node_limit = search.nodes
        return GAVE_UP
    boxes = depth = wide(0)
    for sides in s.sides:
        boxes += sides > 2
    for k in range(count):
        search.skeletons[0, k] = skeleton[k]
        boxes += length_of(skeleton[k])
    key = plain_key(skeleton, count)
    by_taking = reaches(table, team, search, depth, count, key, boxes, goal - offer.boxes)
    if by_taking != NO or not offer.price:
        return by_taking
    after_dealing = offer.boxes - 2 * offer.price
    refuted = reaches(table, team, search, depth, count, key, boxes, after_dealing - goal + 1)
    return GAVE_UP if refuted == GAVE_UP else YES if refuted == NO else NO


@part
def _can_net(work: _Work, drawn: Array, goal: int) -> int:
    """Whether the mover in any position, however messy, can net `goal` from here on."""
    if work.sign > 0 and work.extra_turn:
        return _by_chains(work, drawn, goal)
    return _by_lines(work, drawn, goal)


@lean
def _margin(work: _Work, drawn: Array, lead: int, low: int, high: int) -> int:
    """The mover's final margin, clipped to `low`..`high`, by tests that work outward from 0."""
    count_sides(work.s, drawn)
    ahead = work.sign * lead
    left = _boxes_left(work.s)
    low, high = min(max(low, ahead - left), high), max(min(high, ahead + left), low)
    while low < high:
        goal = min(max(1, low + 1), high)
        answer = _can_net(work, drawn, goal - ahead)
        odd = (goal - ahead + left) & 1  # a margin has the parity of the boxes that are left
        if answer == YES:
            low = min(goal + odd, high)
        elif answer == NO:
            high = max(goal - 2 + odd, low)
        elif spent(work.search):  # otherwise another thread's answer was lost from a full table
            return UNSOLVED
    return low


@part
def _line_margin(work: _Work, drawn: Array, line: int, lead: int, low: int, high: int) -> int:
    count_sides(work.s, drawn)
    closed = closes(work.s, line)
    drawn[line] = 1
    if closed and work.extra_turn:
        margin = _margin(work, drawn, lead + closed, low, high)
    else:
        margin = _margin(work, drawn, -lead - closed, -high, -low)
        margin = margin if margin == UNSOLVED else -margin
    drawn[line] = 0
    return margin


@part
def _do(
    task: int,
    work: _Work,
    drawn: Array,
    lead: int,
    lines: Array,
    clip: int,
    answers: Answers,
    game: int,
) -> None:
    """Write only what is solved, and solve only what is not yet written: others may be at it."""
    low, high = -clip, clip
    if task != LINE_MARGINS:
        high = answers.margins[game]
        if high == UNSOLVED:
            high = _margin(work, drawn, lead, low, clip)
        if high == UNSOLVED:
            return
        answers.margins[game] = high
        low = high - 1
    for line in lines:
        if line < 0:
            return
        margin = answers.line_margins[game, line]
        if margin == UNSOLVED:
            margin = _line_margin(work, drawn, line, lead, low, high)
        if margin == UNSOLVED:
            return
        answers.line_margins[game, line] = margin
        if task == BEST_LINES and margin == high:
            return


@kernel
def solve_batch(
    task: int,
    games: Array,
    drawn: Array,
    lead: Array,
    lines: Array,
    clip: int,
    nodes: int,
    answers: Answers,
    table: Array,
    team: Array,
    member: int,
    line_cells: Array,
    cell_lines: Array,
    sign: int,
    extra_turn: bool,
) -> None:
    """Do `task` for each of `games` that is not done. `lines` has the ones to try, and then -1."""
    search = team[member]
    s = new_strings(line_cells, cell_lines)
    skeleton = np.empty(len(line_cells), np.int64)
    work = _Work(table, team, search, s, skeleton, sign, extra_turn)
    for game in games:
        if not answers.done[game]:
            search.node_limit = search.nodes + nodes
            _do(task, work, drawn[game].copy(), wide(lead[game]), lines[game], clip, answers, game)
            answers.done[game] = True


@kernel
def recall_bounds(
    drawn: Array,
    lead: Array,
    table: Array,
    team: Array,
    line_cells: Array,
    cell_lines: Array,
    sign: int,
    extra_turn: bool,
) -> Array:
    """Ask of every margin with a search that may have no nodes."""
    s = new_strings(line_cells, cell_lines)
    work = _Work(table, team, team[0], s, np.empty(len(line_cells), np.int64), sign, extra_turn)
    bounds = np.empty((len(drawn), 2), np.int64)
    for game in range(len(drawn)):
        row = drawn[game]
        count_sides(s, row)
        most = _boxes_left(s)
        least = -most
        for goal in range(least + 2, most + 1, 2):
            answer = _can_net(work, row, goal)
            least = goal if answer == YES else least
            most = min(most, goal - 2) if answer == NO else most
        bounds[game, 0] = sign * lead[game] + least
        bounds[game, 1] = sign * lead[game] + most
    return bounds


@kernel
def count_strings(drawn: Array, line_cells: Array, cell_lines: Array) -> Array:
    s = new_strings(line_cells, cell_lines)
    counts = np.zeros(len(drawn), np.int64)
    for game in range(len(drawn)):
        row = drawn[game]
        find_offer(s, row)
        counts[game] = find_strings(s, s.rest)
    return counts
