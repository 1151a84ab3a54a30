"""The cuts worth trying in a skeleton, each with the key of what it leaves and a rank.

Most cuts are never searched, only looked up. So they are not made: a cut joins at most two pairs
of strings, and the survey tells which.
"""

from typing import NamedTuple

from doublecross.agents.solver.keys import stir
from doublecross.agents.solver.search import SLOTS, Search, new_move
from doublecross.agents.solver.skeleton import (
    FIRST_JUNCTION,
    GROUND,
    RING,
    cancel_pairs,
    cut,
    length_of,
    pack,
    price_of,
    unpack,
)
from doublecross.agents.solver.table import UNBOUNDED, prefetch, scramble
from doublecross.core.jit import inline
from doublecross.core.types import Array
from doublecross.envs.chains import LONG

_ENDS = 0xFFFFFFFF  # the bits of a packed string that hold its ends
_WAY_BITS = 8  # `Search.ways` lists a junction's strings, each as its place plus one
_WAY = (1 << _WAY_BITS) - 1
_NEVER_JOINS = 1 << 3 * _WAY_BITS  # ways from this up are four, or the border's
# What makes a cut costly to prove. Tuned by search, though the tree is not sensitive to them.
_BOX_RANK = 400
_SACRIFICE_RANK = 40  # for each box of the goal: a mover who needs more can spare less
_DEAL_RANK = 4000
_STRING_RANK = 512
_LINK_RANK = 512  # a string between two junctions
_SHORT_RANK = 320
_HINT_RANK = -(1 << 20)
_REMOTE_RANK = 4
_OPEN_SIZE = 16  # from this size up, cutting near the centre breaks a position up soonest


class Tally(NamedTuple):
    """Sums over a skeleton's strings."""

    key: int
    rank: int
    boxes: int
    shorts: int  # bit n is set if there is a separate short chain of n boxes


@inline
def _short_bit(string: int) -> int:
    length = length_of(string)
    return 1 << length if (string & _ENDS == 0) & (length < LONG) else 0


@inline
def _rank(string: int) -> int:
    a, _, length = unpack(string)
    is_short = (length > 0) & (length < LONG)
    return _STRING_RANK + _LINK_RANK * (a >= FIRST_JUNCTION) + _SHORT_RANK * is_short


@inline
def _with(tally: Tally, string: int) -> Tally:
    """Add a string. A separate short chain cancels its twin, and the boxes of both go."""
    bit = _short_bit(string)
    cancels = tally.shorts & bit != 0
    sign = 1 - 2 * cancels
    return Tally(
        key=tally.key + sign * scramble(string),
        rank=tally.rank + sign * _rank(string),
        boxes=tally.boxes - 2 * cancels * length_of(string),
        shorts=tally.shorts ^ bit,
    )


@inline
def _without(search: Search, tally: Tally, which: int) -> Tally:
    key = tally.key - search.terms[which]
    return Tally(key, tally.rank - search.ranks[which], tally.boxes, tally.shorts)


@inline
def _survey(search: Search, skeleton: Array, count: int, key: int, boxes: int) -> Tally:
    """Note what each string adds to the tally, and the strings at each junction."""
    ways = search.ways
    for k in range(count):
        a, b, _ = unpack(skeleton[k])
        ways[a] = ways[b] = 0
    rank = shorts = 0
    for k in range(count):
        string = skeleton[k]
        a, b, _ = unpack(string)
        ways[a] = ways[a] << _WAY_BITS | k + 1
        ways[b] = ways[b] << _WAY_BITS | k + 1
        search.terms[k] = scramble(string)
        search.ranks[k] = _rank(string)
        rank += search.ranks[k]
        shorts |= _short_bit(string)
    ways[GROUND] = ways[RING] = _NEVER_JOINS
    return Tally(key, rank, boxes, shorts)


@inline
def _after(search: Search, depth: int, count: int, which: int, tally: Tally) -> tuple[Tally, int]:
    """Return the tally of what a cut leaves, and the boxes that it gives."""
    here = search.skeletons[depth]
    a, b, given = unpack(here[which])
    shorts = tally.shorts ^ _short_bit(here[which])
    after = _without(search, Tally(tally.key, tally.rank, tally.boxes - given, shorts), which)
    tangled = (a == b) & (a >= FIRST_JUNCTION)
    for junction, other_end in ((a, b), (b, a)):
        ways = search.ways[junction]
        if ways < _NEVER_JOINS:
            first, second, third = (
                ways & _WAY,
                ways >> _WAY_BITS & _WAY,
                ways >> 2 * _WAY_BITS & _WAY,
            )
            first = (third if first == which + 1 else first) - 1 & _WAY
            second = (third if second == which + 1 else second) - 1 & _WAY
            p, q, length = unpack(here[first])
            r, s, more = unpack(here[second])
            near, far = p + q - junction, r + s - junction
            shared = ((near == other_end) | (far == other_end)) & (
                search.ways[other_end] < _NEVER_JOINS
            )
            tangled |= shared | (first == second)
            after = _without(search, _without(search, after, first), second)
            after = _with(after, pack(near, far, length + 1 + more))
    if not tangled:
        return after, given
    # A noose, or two strings between the same junctions: make the cut after all.
    made = search.skeletons[depth + 1]
    left, given, _ = cut(here, count, which, made)
    after = Tally(0, 0, tally.boxes - given, 0)
    for k in range(left):
        after = _with(after, made[k])
    return after, given


@inline
def _dominated(skeleton: Array, count: int, which: int) -> bool:
    """Whether a long string, or a separate short one, has a twin that is no longer.

    A short chain does not stand in for a long one: only the long one can be double-dealt.
    """
    string = skeleton[which]
    a, b, length = unpack(string)
    least = pack(a, b, LONG if length >= LONG else 1)
    dominated = False
    for k in range(count):
        other = skeleton[k]
        same_ends = (other ^ string) & _ENDS == 0
        dominated |= same_ends & (least <= other) & (other < string + (k < which))
    return dominated


@inline
def history_slot(string: int) -> int:
    return stir(string) & (SLOTS - 1)


@inline
def list_cuts(
    table: Array, search: Search, depth: int, count: int, key: int, boxes: int, goal: int, hint: int
) -> int:
    """Fill in the surveyed skeleton's moves and children, and return how many there are.

    A cut nets `goal` if what it leaves is worth from `least` to `most` to its mover. Worth more,
    the opponent takes all and moves; worth less, the opponent double-deals.
    """
    here = search.skeletons[depth]
    tally = _survey(search, here, count, key, boxes)
    listed = 0
    for which in range(count):
        string = here[which]
        price = price_of(string)
        if price and goal + length_of(string) > price:  # the window is empty
            continue
        if (price or string & _ENDS == 0) and _dominated(here, count, which):
            continue
        child, given = _after(search, depth, count, which, tally)
        prefetch(table, child.key)
        search.child_keys[depth, which] = child.key
        search.child_boxes[depth, which] = child.boxes
        search.child_least[depth, which] = goal + given - 2 * price if price else -UNBOUNDED
        search.child_most[depth, which] = -goal - given

        # Simple results first, since they are cheap to prove.
        slot = history_slot(string)
        rank = child.rank + _BOX_RANK * given + _SACRIFICE_RANK * goal * (given > 0)
        rank += _DEAL_RANK * (price > 0) + _HINT_RANK * (slot == hint)
        if count >= _OPEN_SIZE:
            a, b, _ = unpack(string)
            rank += _REMOTE_RANK * (search.remoteness[a] + search.remoteness[b])
        search.moves[depth, listed] = new_move(rank - search.history[depth & 1, slot], which)
        listed += 1
    return listed


@inline
def make_cut(search: Search, depth: int, count: int, which: int) -> int:
    """Put what a cut leaves at the next depth, and return its size."""
    after = search.skeletons[depth + 1]
    return cancel_pairs(after, cut(search.skeletons[depth], count, which, after).strings)
