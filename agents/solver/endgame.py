"""The value of a position with no safe line left: exact where a formula holds, else estimated."""

from typing import NamedTuple

import numpy as np

from doublecross.agents.solver.skeleton import FIRST_JUNCTION, RING, cut, gain, length_of, unpack
from doublecross.core.jit import inline, kernel, lean
from doublecross.core.types import Array
from doublecross.envs.chains import CHAIN_PRICE, LONG, LOOP_PRICE


class Ledger(NamedTuple):
    """Working room for positions of up to L strings."""

    chains: Array  # their lengths, the longest first
    loops: Array
    values: Array
    skeleton: Array  # what `estimate` has left to give
    boxes: Array  # given at each of its turns
    prices: Array


@kernel
def new_ledger(line_count: int) -> Ledger:
    size = line_count + 1
    return Ledger(
        chains=np.zeros(size, np.int64),
        loops=np.zeros(size, np.int64),
        values=np.zeros(size, np.int64),
        skeleton=np.zeros(size, np.int64),
        boxes=np.zeros(size, np.int64),
        prices=np.zeros(size, np.int64),
    )


@inline
def is_simple(skeleton: Array, count: int) -> bool:
    """Whether only separate long chains and loops are left."""
    for k in range(count):
        _, b, length = unpack(skeleton[k])
        if b >= FIRST_JUNCTION or length < LONG:
            return False
    return True


@inline
def _insert(lengths: Array, count: int, length: int) -> int:
    place = count
    while place and lengths[place - 1] < length:
        lengths[place] = lengths[place - 1]
        place -= 1
    lengths[place] = length
    return count + 1


@lean
def simple_value(ledger: Ledger, skeleton: Array, count: int) -> int:
    """The mover's exact margin from separate long chains and loops.

    The mover must open something, and the shortest of each kind is never worse than a longer one.
    So `values[j]` runs through the positions made of the i longest chains and j longest loops.
    """
    chains = loops = 0
    for k in range(count):
        end, _, length = unpack(skeleton[k])
        if end == RING:
            loops = _insert(ledger.loops, loops, length)
        else:
            chains = _insert(ledger.chains, chains, length)
    values = ledger.values
    values[0] = 0
    for j in range(loops):
        values[j + 1] = -gain(ledger.loops[j], LOOP_PRICE, values[j])
    for chain in ledger.chains[:chains]:
        values[0] = -gain(chain, CHAIN_PRICE, values[0])
        for j in range(loops):
            by_chain = -gain(chain, CHAIN_PRICE, values[j + 1])
            values[j + 1] = max(by_chain, -gain(ledger.loops[j], LOOP_PRICE, values[j]))
    return int(values[loops])


@lean
def estimate(ledger: Ledger, skeleton: Array, count: int) -> int:
    """The mover's margin if both sides always give the least, until the formula takes over."""
    left = ledger.skeleton
    turns = 0
    for k in range(count):
        left[k] = skeleton[k]
    while not is_simple(left, count):
        shortest = 0
        for k in range(count):
            if length_of(left[k]) < length_of(left[shortest]):
                shortest = k
        count, ledger.boxes[turns], ledger.prices[turns] = cut(left, count, shortest, left)
        turns += 1
    value = simple_value(ledger, left, count)
    for turn in range(turns - 1, -1, -1):
        value = -gain(ledger.boxes[turn], ledger.prices[turn], value)
    return value
