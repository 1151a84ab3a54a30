"""A quiet position, one with no box on offer, reduced to its strings.

Only a string's length and its two ends matter to the result, not where it lies on the board. So a
skeleton is just an array of strings, each packed into an integer. An end is a junction, numbered
by its cell, or `GROUND` for the border; a loop has `RING` at both ends.
"""

from typing import NamedTuple

from doublecross.core.jit import inline, lean
from doublecross.core.types import Array
from doublecross.envs.chains import (
    BORDER,
    CHAIN_PRICE,
    HIGHER,
    LONG,
    LOOP,
    LOOP_PRICE,
    LOWER,
    Strings,
    find_strings,
)

GROUND, RING, FIRST_JUNCTION = range(3)


class Cut(NamedTuple):
    """What it costs to draw a line of a string."""

    strings: int  # how many are left afterwards
    boxes: int  # handed to the opponent
    price: int  # what the opponent would pay to keep control, or 0 if there is no way to


@inline
def pack(a: int, b: int, length: int) -> int:
    return min(a, b) | max(a, b) << 16 | length << 32


@inline
def unpack(string: int) -> tuple[int, int, int]:
    """Return a string's ends, the lower first, and its length."""
    return string & 0xFFFF, string >> 16 & 0xFFFF, string >> 32


@inline
def length_of(string: int) -> int:
    return string >> 32


@inline
def price_of(string: int) -> int:
    a, _, length = unpack(string)
    return LOOP_PRICE if a == RING else CHAIN_PRICE if length >= LONG else 0


@lean
def build(s: Strings, drawn: Array, skeleton: Array) -> int:
    """Fill `skeleton` from a quiet position, in the order of `s`, and return its size."""
    count = find_strings(s, drawn)
    for k in range(count):
        if s.kinds[k, LOWER] == LOOP:
            a = b = RING
        else:
            a = GROUND if s.kinds[k, LOWER] == BORDER else FIRST_JUNCTION + s.ends[k, LOWER]
            b = GROUND if s.kinds[k, HIGHER] == BORDER else FIRST_JUNCTION + s.ends[k, HIGHER]
        skeleton[k] = pack(a, b, s.length[k])
    return count


@inline
def _settle(skeleton: Array, count: int, junction: int) -> tuple[int, int]:
    """Join up a junction that has lost a string, if only two remain.

    Return the new size, and the place of the junction's string if only one remains, or else -1.
    """
    if junction < FIRST_JUNCTION:
        return count, -1
    ways = 0
    first = -1
    last = -1
    for k in range(count):
        a, b, _ = unpack(skeleton[k])
        here = (a == junction) + (b == junction)
        ways += here
        first = k if (here > 0) & (first < 0) else first
        last = k if here else last
    if ways != 2:
        return count, first if ways == 1 else -1
    a, b, length = unpack(skeleton[first])
    if first == last:
        skeleton[first] = pack(RING, RING, length + 1)
        return count, -1
    c, d, more = unpack(skeleton[last])
    skeleton[first] = pack(a + b - junction, c + d - junction, length + 1 + more)
    skeleton[last] = skeleton[count - 1]
    return count - 1, -1


@inline
def cut(skeleton: Array, count: int, which: int, after: Array) -> Cut:
    """Draw the middle line of a string, and put in `after` what is left once its boxes go."""
    a, b, boxes = unpack(skeleton[which])
    price = price_of(skeleton[which])
    for k in range(count):
        after[k] = skeleton[k]
    count -= 1
    after[which] = after[count]
    count, stem = _settle(after, count, b)
    if stem >= 0:
        # The string was a noose. Its junction falls too, and the stem that it hung from.
        c, d, length = unpack(after[stem])
        boxes += 1 + length
        count -= 1
        after[stem] = after[count]
        count, _ = _settle(after, count, c + d - b)
    elif a != b:
        count, _ = _settle(after, count, a)
    return Cut(count, boxes, price)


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
def gain(boxes: int, price: int, value_after: int) -> int:
    """The margin of a player who is offered `boxes`, given the value of what is left to its mover.

    They take them all and move, or leave `price` of them and make the other player move.
    """
    return boxes - price + abs(price + value_after) if price else boxes + value_after
