"""The value of a position with no safe line left: exact where a formula holds, else estimated."""

from doublecross.agents.solver.skeleton import FIRST_JUNCTION, RING, cut, gain, length_of, unpack
from doublecross.core.jit import inline, lean
from doublecross.core.types import Array
from doublecross.envs.chains import CHAIN_PRICE, LONG, LOOP_PRICE

# The rows of a ledger, the working room for up to L strings: [LEDGER_ROWS, L + 1].
_CHAINS, _LOOPS, _VALUES, _SKELETON, _BOXES, _PRICES, LEDGER_ROWS = range(7)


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
def simple_value(ledger: Array, skeleton: Array, count: int) -> int:
    """The mover's exact margin from separate long chains and loops.

    The mover must open something, and the shortest of each kind is never worse than a longer one.
    So `values[j]` runs through the positions made of the i longest chains and j longest loops.
    """
    chains = loops = 0
    for k in range(count):
        end, _, length = unpack(skeleton[k])
        if end == RING:
            loops = _insert(ledger[_LOOPS], loops, length)
        else:
            chains = _insert(ledger[_CHAINS], chains, length)
    values = ledger[_VALUES]
    values[0] = 0
    for j in range(loops):
        values[j + 1] = -gain(ledger[_LOOPS, j], LOOP_PRICE, values[j])
    for chain in ledger[_CHAINS, :chains]:
        values[0] = -gain(chain, CHAIN_PRICE, values[0])
        for j in range(loops):
            by_chain = -gain(chain, CHAIN_PRICE, values[j + 1])
            values[j + 1] = max(by_chain, -gain(ledger[_LOOPS, j], LOOP_PRICE, values[j]))
    return int(values[loops])


@lean
def estimate(ledger: Array, skeleton: Array, count: int) -> int:
    """The mover's margin if both sides always give the least, until the formula takes over."""
    left = ledger[_SKELETON]
    turns = 0
    for k in range(count):
        left[k] = skeleton[k]
    while not is_simple(left, count):
        shortest = 0
        for k in range(count):
            if length_of(left[k]) < length_of(left[shortest]):
                shortest = k
        count, ledger[_BOXES, turns], ledger[_PRICES, turns] = cut(left, count, shortest, left)
        turns += 1
    value = simple_value(ledger, left, count)
    for turn in range(turns - 1, -1, -1):
        value = -gain(ledger[_BOXES, turn], ledger[_PRICES, turn], value)
    return value
