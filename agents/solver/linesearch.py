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
    enter,
    known,
    list_move,
    new_move,
    taken,
    which_of,
)
from doublecross.agents.solver.table import prefetch, remember, scramble
from doublecross.core.jit import inline, lean
from doublecross.core.types import Array
from doublecross.envs.chains import Strings, closes, is_safe

_NO_HINT = 0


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
    table: Array,
    team: Array,
    search: Search,
    s: Strings,
    depth: int,
    count: int,
    key: int,
    boxes: int,
    goal: int,
    sign: int,
    extra_turn: bool,
) -> int:
    """Whether the mover can net `goal`. The open lines are `search.skeletons[0, :count]`."""
    goal += (goal + boxes) & 1
    low, high = bounds(table, key, boxes)
    if low >= goal or high < goal:
        return YES if low >= goal else NO
    if not enter(table, team, search, depth, count, key, goal):
        return GAVE_UP

    lines = search.skeletons[0]
    moves = search.moves[depth]
    worth = search.age + count
    for which in range(count):
        prefetch(table, key - line_key(lines[which]))
    hopeful = 0
    for which in range(count):
        line = lines[which]
        if _has_earlier_twin(s, lines, which):
            continue
        closed = closes(s, line)
        floor, ceiling = bounds(table, key - line_key(line), boxes - closed)
        least, most = (floor, ceiling) if closed and extra_turn else (-ceiling, -floor)
        if sign * closed + least >= goal:
            remember(table, key, goal, high, _NO_HINT, worth)
            return YES
        if sign * closed + most >= goal:
            rank = 5 - sign * (2 * closed + is_safe(s, line))
            hopeful = list_move(moves, hopeful, new_move(rank * len(s.line_cells) + line, which))

    tried = 0
    listed = hopeful
    while tried < listed:
        which = which_of(moves[tried])
        line = lines[which]
        child = key - line_key(line)
        tried += 1
        if 1 < tried <= hopeful and taken(team, depth + 1, count, child):
            moves[listed] = which
            listed += 1
            continue
        last = count - 1
        closed = closes(s, line)
        again = closed > 0 and extra_turn
        needed = goal - sign * closed
        wanted = needed if again else 1 - needed
        left = boxes - closed
        lines[which], lines[last] = lines[last], line
        _change_sides(s, line, -1)
        answer = reaches_by_lines(
            table, team, search, s, depth + 1, last, child, left, wanted, sign, extra_turn
        )
        _change_sides(s, line, 1)
        lines[which], lines[last] = line, lines[which]
        if answer == GAVE_UP:
            return known(table, key, goal)
        if (answer == YES) == again:
            remember(table, key, goal, high, _NO_HINT, worth)
            return YES
    remember(table, key, low, goal - 2, _NO_HINT, worth)
    return NO
