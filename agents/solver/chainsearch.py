"""Exact search under the classic rules: null-window alpha-beta over skeletons.

Captures never appear as moves. A move cuts a string, and `gain` accounts for the reply.
"""

from typing import NamedTuple

import numpy as np

from doublecross.agents.solver.endgame import Ledger, is_simple, new_ledger, simple_value
from doublecross.agents.solver.skeleton import FIRST_JUNCTION, GROUND, RING, cut, pack, unpack
from doublecross.agents.solver.table import UNBOUNDED, prefetch, recall, remember, scramble
from doublecross.core.jit import inline, kernel, lean
from doublecross.core.types import Array
from doublecross.envs.chains import LONG

MAX_STRINGS = 127
NO, YES, GAVE_UP = 0, 1, -1
NODES, NODE_LIMIT, STOP, STAMP, METER_SIZE = range(5)  # the entries of `Search.meter`
_SLOTS = 4096


class Search(NamedTuple):
    """One thread's working room. Row d of each [D, ...] array belongs to depth d."""

    table: Array
    meter: Array
    skeletons: Array  # [D, S]
    moves: Array  # [D, S] the strings worth cutting, as rank << 8 | string
    leaves: Array  # [D, S, 4] for each: the key and boxes of what it leaves, boxes given, price
    colours: Array  # [J]
    stamps: Array  # [_SLOTS] which colours are taken
    history: Array  # [2, _SLOTS] how often cutting a string has lately worked, for each side
    ledger: Ledger


@kernel
def new_search(table: Array, meter: Array, lines: int) -> Search:
    size = MAX_STRINGS + 2
    return Search(
        table,
        meter,
        np.empty((size, max(size, lines)), np.int64),
        np.empty((size, size), np.int64),
        np.empty((size, size, 4), np.int64),
        np.empty(size, np.int64),
        np.zeros(_SLOTS, np.int64),
        np.zeros((2, _SLOTS), np.int32),
        new_ledger(lines),
    )


@inline
def out_of_time(meter: Array) -> bool:
    """Count a node, and say whether the search must end."""
    meter[NODES] += 1
    return bool(meter[NODES] > meter[NODE_LIMIT] or meter[STOP])


@inline
def cancel_pairs(skeleton: Array, count: int) -> int:
    """Drop separate short chains two by two: whoever gives one is given its twin."""
    for length in range(1, LONG):
        short, twin, k = pack(GROUND, GROUND, length), -1, 0
        while k < count:
            if skeleton[k] != short:
                k += 1
            elif twin < 0:
                twin, k = k, k + 1
            else:
                skeleton[k] = skeleton[count - 1]
                skeleton[twin] = skeleton[count - 2]
                count, k, twin = count - 2, twin, -1
    return count


@inline
def _stir(x: int) -> int:
    x = (x ^ x >> 32) * 0x3C6EF372FE94F82B
    return x ^ x >> 29


@inline
def key_of(w: Search, skeleton: Array, count: int, nodes: int) -> tuple[int, int]:
    """Return a hash of a skeleton that seldom depends on how it is numbered, and its boxes.

    Each junction is coloured by its strings, and equal colours are then forced apart. The
    strings, written with those colours, describe the skeleton in full. So mirror images, and
    the same shape elsewhere on the board, share a key, while different shapes do not.
    """
    colour, boxes, key = w.colours, 0, 0
    for node in range(nodes):
        colour[node] = 0
    for k in range(count):
        a, b, length = unpack(skeleton[k])
        weight = _stir(2 * length + (a == GROUND) + 1)
        colour[a] += weight
        colour[b] += weight
        boxes += length
    w.meter[STAMP] += 1
    stamp = w.meter[STAMP]
    for node in range(FIRST_JUNCTION, nodes):
        if colour[node]:
            x = _stir(colour[node])
            while w.stamps[x & (_SLOTS - 1)] == stamp:
                x = _stir(x + 1)
            w.stamps[x & (_SLOTS - 1)], colour[node] = stamp, x
            boxes += 1
    colour[GROUND], colour[RING] = 0x632BE59BD9B4E019, 0x5BE0CD19137E2179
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
        same_ends = (other ^ last) & 0xFFFFFFFF == 0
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
    return _stir(string) & (_SLOTS - 1)


@inline
def _list_cuts(w: Search, depth: int, count: int, nodes: int, goal: int) -> int:
    """List the cuts worth trying, the likeliest first, and return how many there are."""
    here, after = w.skeletons[depth], w.skeletons[depth + 1]
    moves, listed = w.moves[depth], 0
    for which in range(count):
        if _dominated(here, count, which):
            continue
        left, given, price = cut(here, count, which, after)
        least, most = _window(goal, given, price)
        if least > most:
            continue
        left = cancel_pairs(after, left)
        child, rest = key_of(w, after, left, nodes)
        prefetch(w.table, child)
        leaves = w.leaves[depth, which]
        leaves[0], leaves[1], leaves[2], leaves[3] = child, rest, given, price

        # Simple results first, since they are cheap to prove. The weights were tuned by search.
        rank = 8 + given + 16 * (price > 0) + 2 * left
        for k in range(left):
            a, _, length = unpack(after[k])
            rank += (a >= FIRST_JUNCTION) + ((length > 0) & (length < LONG))
        rank = 256 * rank - w.history[depth & 1, _history_slot(here[which])]
        listed = insert_in_order(moves, listed, rank << 8 | which)
    return listed


@inline
def insert_in_order(moves: Array, listed: int, move: int) -> int:
    place = listed
    while place and moves[place - 1] > move:
        moves[place] = moves[place - 1]
        place -= 1
    moves[place] = move
    return listed + 1


@inline
def bounds(w: Search, key: int, boxes: int) -> tuple[int, int]:
    low, high = recall(w.table, key)
    return max(low, -boxes), min(high, boxes)


@lean
def reaches(w: Search, depth: int, count: int, nodes: int, key: int, boxes: int, goal: int) -> int:
    """Whether the mover in `w.skeletons[depth]` can net `goal` or more from its `boxes`."""
    goal += (goal + boxes) & 1  # a margin has the parity of the boxes that are left
    low, high = bounds(w, key, boxes)
    if low >= goal or high < goal:
        return YES if low >= goal else NO
    if out_of_time(w.meter):
        return GAVE_UP
    here, after = w.skeletons[depth], w.skeletons[depth + 1]
    if is_simple(here, count):
        value = simple_value(w.ledger, here, count)
        remember(w.table, key, value, value, count)
        return YES if value >= goal else NO

    moves, hopeful = w.moves[depth], 0
    # Try the table on every cut before searching any.
    for move in moves[: _list_cuts(w, depth, count, nodes, goal)]:
        leaves = w.leaves[depth, move & 0xFF]
        floor, ceiling = bounds(w, leaves[0], leaves[1])
        least, most = _window(goal, leaves[2], leaves[3])
        if least <= floor and ceiling <= most:
            remember(w.table, key, goal + min(most - ceiling, floor - least), high, count)
            return YES
        moves[hopeful] = move & 0xFF
        hopeful += floor <= most and least <= ceiling

    for which in moves[:hopeful]:
        left, given, price = cut(here, count, which, after)
        left, (least, most) = cancel_pairs(after, left), _window(goal, given, price)
        child, rest = w.leaves[depth, which, 0], w.leaves[depth, which, 1]
        refuted = reaches(w, depth + 1, left, nodes, child, rest, most + 1)
        works = YES if refuted == NO else NO
        if works and price:
            works = reaches(w, depth + 1, left, nodes, child, rest, least)
        if refuted == GAVE_UP or works == GAVE_UP:
            return GAVE_UP
        record, slot = w.history[depth & 1], _history_slot(here[which])
        record[slot] += ((1024 if works else -1024) - record[slot]) >> 3
        if works:
            remember(w.table, key, goal, high, count)
            return YES
    remember(w.table, key, low, goal - 2, count)
    return NO
