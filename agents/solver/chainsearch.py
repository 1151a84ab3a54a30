"""Exact search under the classic rules: null-window alpha-beta over skeletons.

Captures never appear as moves. A move cuts a string, and `gain` accounts for the reply.
"""

from doublecross.agents.solver.endgame import is_simple, simple_value
from doublecross.agents.solver.search import (
    BOXES,
    GAVE_UP,
    GIVEN,
    KEY,
    NO,
    PRICE,
    SLOTS,
    STAMP,
    YES,
    Search,
    bounds,
    list_move,
    out_of_time,
    which_of,
)
from doublecross.agents.solver.skeleton import FIRST_JUNCTION, GROUND, RING, cut, pack, unpack
from doublecross.agents.solver.table import UNBOUNDED, prefetch, remember, scramble
from doublecross.core.jit import inline, lean
from doublecross.core.types import Array
from doublecross.envs.chains import LONG

# Any two odd numbers would do for the ends that are no junction.
_GROUND_COLOUR = 0x632BE59BD9B4E019
_RING_COLOUR = 0x5BE0CD19137E2179
_ENDS = 0xFFFFFFFF  # the bits of a packed string that hold its ends
# What makes a cut costly to prove, besides the boxes that it gives. Tuned by search.
_BASE_RANK = 8
_DEAL_RANK = 16
_STRING_RANK = 2
_HISTORY_SCALE = 256
_HISTORY_LIMIT = 1024
_HISTORY_DECAY = 3


@inline
def cancel_pairs(skeleton: Array, count: int) -> int:
    """Drop separate short chains two by two: whoever gives one is given its twin."""
    for length in range(1, LONG):
        short = pack(GROUND, GROUND, length)
        twin = -1
        k = 0
        while k < count:
            if skeleton[k] != short:
                k += 1
            elif twin < 0:
                twin = k
                k += 1
            else:
                skeleton[k] = skeleton[count - 1]
                skeleton[twin] = skeleton[count - 2]
                count -= 2
                k = twin
                twin = -1
    return count


@inline
def _stir(x: int) -> int:
    x = (x ^ x >> 32) * 0x3C6EF372FE94F82B
    return x ^ x >> 29


@inline
def key_of(search: Search, skeleton: Array, count: int, junctions: int) -> tuple[int, int]:
    """Return a hash of a skeleton that seldom depends on how it is numbered, and its boxes.

    Its junctions are numbered below `junctions`. Each is coloured by its strings, and equal colours
    are then forced apart. The strings, written with those colours, describe the skeleton in full.
    So mirror images, and the same shape elsewhere on the board, share a key, while different
    shapes do not.
    """
    colour = search.colours
    boxes = 0
    key = 0
    for junction in range(junctions):
        colour[junction] = 0
    for k in range(count):
        a, b, length = unpack(skeleton[k])
        weight = _stir(2 * length + (a == GROUND) + 1)
        colour[a] += weight
        colour[b] += weight
        boxes += length
    search.meter[STAMP] += 1
    stamp = search.meter[STAMP]
    for junction in range(FIRST_JUNCTION, junctions):
        if colour[junction]:
            x = _stir(colour[junction])
            while search.stamps[x & (SLOTS - 1)] == stamp:
                x = _stir(x + 1)
            search.stamps[x & (SLOTS - 1)] = stamp
            colour[junction] = x
            boxes += 1
    colour[GROUND], colour[RING] = _GROUND_COLOUR, _RING_COLOUR
    for k in range(count):
        a, b, length = unpack(skeleton[k])
        key += scramble(colour[a] + colour[b] + length)
    return key, boxes


@inline
def _dominated(skeleton: Array, count: int, which: int) -> bool:
    """Whether another string between the same ends is at least as good to cut."""
    a, b, length = unpack(skeleton[which])
    least = LONG if length >= LONG else 1 if b == GROUND else length
    first, last = pack(a, b, least), skeleton[which]
    for k in range(count):
        other = skeleton[k]
        same_ends = (other ^ last) & _ENDS == 0
        if same_ends & (first <= other) & (other < last + (k < which)):
            return True
    return False


@inline
def _window(goal: int, given: int, price: int) -> tuple[int, int]:
    """A cut nets `goal` if what it leaves is worth between these to its mover.

    Worth more, the opponent takes all and moves; worth less, the opponent double-deals.
    """
    return goal + given - 2 * price if price else -UNBOUNDED, -goal - given


@inline
def _history_slot(string: int) -> int:
    return _stir(string) & (SLOTS - 1)


@inline
def _list_cuts(search: Search, depth: int, count: int, junctions: int, goal: int) -> int:
    """List the cuts worth trying, the likeliest first, and return how many there are."""
    here, after = search.skeletons[depth], search.skeletons[depth + 1]
    moves = search.moves[depth]
    listed = 0
    for which in range(count):
        if _dominated(here, count, which):
            continue
        left, given, price = cut(here, count, which, after)
        least, most = _window(goal, given, price)
        if least > most:
            continue
        left = cancel_pairs(after, left)
        key, boxes = key_of(search, after, left, junctions)
        prefetch(search.table, key)
        child = search.children[depth, which]
        child[KEY] = key
        child[BOXES] = boxes
        child[GIVEN] = given
        child[PRICE] = price

        # Simple results first, since they are cheap to prove.
        rank = _BASE_RANK + given + _DEAL_RANK * (price > 0) + _STRING_RANK * left
        for k in range(left):
            a, _, length = unpack(after[k])
            rank += (a >= FIRST_JUNCTION) + ((length > 0) & (length < LONG))
        rank = _HISTORY_SCALE * rank - search.history[depth & 1, _history_slot(here[which])]
        listed = list_move(moves, listed, rank, which)
    return listed


@lean
def reaches(
    search: Search, depth: int, count: int, junctions: int, key: int, boxes: int, goal: int
) -> int:
    """Whether the mover in `search.skeletons[depth]` can net `goal` or more from its `boxes`."""
    # 1. The table or the formula may know.
    goal += (goal + boxes) & 1  # a margin has the parity of the boxes that are left
    low, high = bounds(search, key, boxes)
    if low >= goal or high < goal:
        return YES if low >= goal else NO
    if out_of_time(search.meter):
        return GAVE_UP
    here, after = search.skeletons[depth], search.skeletons[depth + 1]
    if is_simple(here, count):
        value = simple_value(search.ledger, here, count)
        remember(search.table, key, value, value, count)
        return YES if value >= goal else NO

    # 2. Try the table on every cut, and keep those that it leaves in doubt.
    moves = search.moves[depth]
    hopeful = 0
    for move in moves[: _list_cuts(search, depth, count, junctions, goal)]:
        child = search.children[depth, which_of(move)]
        floor, ceiling = bounds(search, child[KEY], child[BOXES])
        least, most = _window(goal, child[GIVEN], child[PRICE])
        if least <= floor and ceiling <= most:
            remember(search.table, key, goal + min(most - ceiling, floor - least), high, count)
            return YES
        moves[hopeful] = which_of(move)
        hopeful += floor <= most and least <= ceiling

    # 3. Search them. A cut works if neither taking all nor double-dealing refutes it.
    for which in moves[:hopeful]:
        left, given, price = cut(here, count, which, after)
        left = cancel_pairs(after, left)
        least, most = _window(goal, given, price)
        child = search.children[depth, which]
        refuted = reaches(search, depth + 1, left, junctions, child[KEY], child[BOXES], most + 1)
        works = YES if refuted == NO else NO
        if works and price:
            works = reaches(search, depth + 1, left, junctions, child[KEY], child[BOXES], least)
        if refuted == GAVE_UP or works == GAVE_UP:
            return GAVE_UP
        history = search.history[depth & 1]
        slot = _history_slot(here[which])
        target = _HISTORY_LIMIT if works else -_HISTORY_LIMIT
        history[slot] += (target - history[slot]) >> _HISTORY_DECAY
        if works:
            remember(search.table, key, goal, high, count)
            return YES
    remember(search.table, key, low, goal - 2, count)
    return NO
