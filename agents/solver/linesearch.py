"""Exact search for misère and no-extra-turn, where chain theory does not hold.

Every open line is a move, captures included. The one reduction is sound under any rules: two lines
that both lead from the same cell to the border are the same move.
"""

from doublecross.agents.solver.search import (
    GAVE_UP,
    NO,
    YES,
    Search,
    bounds,
    list_move,
    out_of_time,
    which_of,
)
from doublecross.agents.solver.table import remember, scramble
from doublecross.core.jit import inline, lean
from doublecross.core.types import Array
from doublecross.envs.chains import Strings, closes, is_safe


@inline
def line_key(line: int) -> int:
    """A position's key is the sum of these over its open lines."""
    return scramble(line + 0x510E527FADE682D1)


@inline
def _change_sides(s: Strings, line: int, change: int) -> None:
    s.sides[s.line_cells[line, 0]] += change
    s.sides[s.line_cells[line, 1]] += change
    s.sides[len(s.cell_lines)] = 0


@inline
def _has_earlier_twin(s: Strings, lines: Array, which: int) -> bool:
    cell, beyond = s.line_cells[lines[which], 0], s.line_cells[lines[which], 1]
    if beyond == len(s.cell_lines):
        for line in lines[:which]:
            if s.line_cells[line, 0] == cell and s.line_cells[line, 1] == beyond:
                return True
    return False


@lean
def reaches_by_lines(
    search: Search,
    s: Strings,
    count: int,
    key: int,
    boxes: int,
    goal: int,
    sign: int,
    extra_turn: bool,
) -> int:
    """Whether the mover can net `goal`. The open lines are `search.skeletons[0, :count]`."""
    goal += (goal + boxes) & 1
    low, high = bounds(search, key, boxes)
    if low >= goal or high < goal:
        return YES if low >= goal else NO
    if out_of_time(search.meter):
        return GAVE_UP

    lines = search.skeletons[0]
    moves = search.moves[count]
    listed = 0
    for which in range(count):
        line = lines[which]
        if _has_earlier_twin(s, lines, which):
            continue
        closed = closes(s, line)
        floor, ceiling = bounds(search, key - line_key(line), boxes - closed)
        if sign * closed + (floor if closed and extra_turn else -ceiling) >= goal:
            remember(search.table, key, goal, high, count)
            return YES
        rank = 5 - sign * (2 * closed + is_safe(s, line))
        listed = list_move(moves, listed, rank * len(s.line_cells) + line, which)

    for move in moves[:listed]:
        which = which_of(move)
        last = count - 1
        line = lines[which]
        closed = closes(s, line)
        again = closed > 0 and extra_turn
        needed = goal - sign * closed
        lines[which], lines[last] = lines[last], line
        _change_sides(s, line, -1)
        child = key - line_key(line)
        wanted = needed if again else 1 - needed
        answer = reaches_by_lines(search, s, last, child, boxes - closed, wanted, sign, extra_turn)
        _change_sides(s, line, 1)
        lines[which], lines[last] = line, lines[which]
        if answer == GAVE_UP:
            return GAVE_UP
        if (answer == YES) == again:
            remember(search.table, key, goal, high, count)
            return YES
    remember(search.table, key, low, goal - 2, count)
    return NO
