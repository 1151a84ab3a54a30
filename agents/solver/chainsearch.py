"""Exact search under the classic rules: null-window alpha-beta over skeletons.

Captures never appear as moves. A move cuts a string, and its window accounts for the reply.
"""

from doublecross.agents.solver.cuts import history_slot, list_cuts, make_cut
from doublecross.agents.solver.endgame import is_simple, simple_value
from doublecross.agents.solver.keys import shape_key
from doublecross.agents.solver.search import (
    GAVE_UP,
    NO,
    YES,
    Search,
    bounds,
    enter,
    known,
    list_move,
    taken,
    which_of,
)
from doublecross.agents.solver.table import UNBOUNDED, prefetch, recall, remember
from doublecross.core.jit import inline, lean, wide
from doublecross.core.types import Array

_SHAPE_SIZE = 11  # a smaller position is solved faster than its shape is found
_HISTORY_LIMIT = 2560
_HISTORY_DECAY = 5


@inline
def _consult(table: Array, search: Search, depth: int, listed: int) -> tuple[int, int, int]:
    """Try the table on every cut, and put in order those that it leaves in doubt.

    Return how many those are; and a cut that is known to work, or -1, with what it has to spare.
    """
    moves = search.moves[depth]
    hopeful = 0
    for move in moves[:listed]:
        which = which_of(move)
        key, boxes = search.child_keys[depth, which], search.child_boxes[depth, which]
        floor, ceiling = bounds(table, key, boxes)
        least, most = search.child_least[depth, which], search.child_most[depth, which]
        if least <= floor and ceiling <= most:
            return 0, which, min(most - ceiling, floor - least)
        if max(floor, least) <= min(ceiling, most):
            hopeful = list_move(moves, hopeful, move)
    return hopeful, -1, 0


@lean
def reaches(
    table: Array,
    team: Array,
    search: Search,
    depth: int,
    count: int,
    key: int,
    boxes: int,
    goal: int,
) -> int:
    """Whether the mover in `search.skeletons[depth]` can net `goal` or more from its `boxes`."""
    # 1. The table or the formula may know.
    goal += (goal + boxes) & 1  # a margin has the parity of the boxes that are left
    low, high, hint = recall(table, key)
    low, high = max(low, -boxes), min(high, boxes)
    if low >= goal or high < goal:
        return YES if low >= goal else NO
    if not enter(table, team, search, depth, count, key, goal):
        return GAVE_UP
    here = search.skeletons[depth]
    worth = search.age + count
    if is_simple(here, count):
        value = simple_value(search.ledger, here, count)
        remember(table, key, value, value, hint, worth)
        return YES if value >= goal else NO

    # 2. So may the entry of the same shape. It loads from memory while the cuts are listed.
    shape = shape_key(search, here, count) if count >= _SHAPE_SIZE else key
    prefetch(table, shape)
    listed = list_cuts(table, search, depth, count, key, boxes, goal, hint)
    floor, ceiling = bounds(table, shape, boxes)
    low, high = max(low, floor), min(high, ceiling)
    if low >= goal or high < goal:
        remember(table, key, low, high, hint, worth)
        return YES if low >= goal else NO

    # 3. Or the entry of what some cut leaves.
    hopeful, best, spare = _consult(table, search, depth, listed)

    # 4. Search the cuts. One works if neither taking all nor double-dealing refutes it.
    moves = search.moves[depth]
    tried = 0
    listed = hopeful
    while best < 0 and tried < listed:
        which = which_of(moves[tried])
        child, left = search.child_keys[depth, which], search.child_boxes[depth, which]
        tried += 1
        if 1 < tried <= hopeful and taken(team, depth + 1, count, child):
            moves[listed] = which
            listed += 1
            continue
        size = make_cut(search, depth, count, which)
        least, most = search.child_least[depth, which], search.child_most[depth, which]
        refuted = reaches(table, team, search, depth + 1, size, child, wide(left), most + 1)
        works = YES if refuted == NO else NO
        if works and least != -UNBOUNDED:
            works = reaches(table, team, search, depth + 1, size, child, wide(left), wide(least))
        if refuted == GAVE_UP or works == GAVE_UP:
            return known(table, key, goal)
        history = search.history[depth & 1]
        slot = history_slot(here[which])
        target = _HISTORY_LIMIT if works else -_HISTORY_LIMIT
        history[slot] += (target - history[slot]) >> _HISTORY_DECAY
        if works:
            best = which

    if best < 0:
        high = goal - 2
    else:
        low = goal + spare
        hint = history_slot(here[best])
    remember(table, key, low, high, hint, worth)
    if shape != key:
        remember(table, shape, low, high, hint, worth)
    return NO if best < 0 else YES
