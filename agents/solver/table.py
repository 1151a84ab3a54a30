"""The solver's memory: bounds on the values of positions, in a table of fixed size.

An entry is two words, the data and the key mixed with the data. Threads can therefore share a
table with no lock: an entry torn between two writers matches no key.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from doublecross.core.checks import MEMORY, as_number
from doublecross.core.errors import InputError
from doublecross.core.jit import inline
from doublecross.core.types import Array

UNBOUNDED = 30_000
MAX_MEGABYTES = 65_536
_WAYS = 4  # entries to a bucket, which fills one cache line
_DATA, _CHECK = range(2)  # an entry's words
_HIGH, _HINT, _WORTH = 16, 32, 44  # the data holds the low bound, and these from these bits up
_BOUND = (1 << _HIGH) - 1
_HINTS = (1 << _WORTH - _HINT) - 1
_NOTHING = 2 * UNBOUNDED << _HIGH  # the data of a position that is not there
_MAX_AGE = 1 << 18


def check_megabytes(megabytes: float) -> None:
    if not 0.001 <= as_number("megabytes", megabytes) <= MAX_MEGABYTES:
        raise InputError(f"The table must have 0.001 to {MAX_MEGABYTES} MB, not {megabytes}.")


def new_table(megabytes: float, positions: float = np.inf) -> Array:
    """Return an empty table within this size, half the memory and a bucket for each position."""
    check_megabytes(megabytes)
    words = 2 * _WAYS
    buckets = 1 << int(np.log2(min(min(megabytes * 2**20, MEMORY / 2) / (8 * words), positions)))
    try:
        room = np.zeros((buckets + 1) * words, np.int64)
    except MemoryError:
        raise InputError(f"There is no room for a table of {megabytes:g} MB. Use fewer.") from None
    skip = -room.ctypes.data // 8 % words
    return room[skip : skip + buckets * words].reshape(buckets, _WAYS, 2)


def age_of(table: Array, nodes: int) -> int:
    """How far new entries outrank the first: one size for each time the table has been filled."""
    return min(2 * nodes // (len(table) * _WAYS), _MAX_AGE)


@inline
def scramble(x: int) -> int:
    """Spread every bit of an integer over all 64.

    Keys are sums of these, for numbers whose own sums often agree. Two rounds leave traces of that.
    """
    x *= 0x3C6EF372FE94F82B
    x = (x ^ (x >> 32 & 0xFFFFFFFF)) * 0x2545F4914F6CDD1D
    x = (x ^ (x >> 29 & 0x7FFFFFFFF)) * 0x5851F42D4C957F2D
    return x ^ (x >> 32 & 0xFFFFFFFF)


def _prefetch_code(_: Any, address: Any) -> Any:
    def generate(_: Any, builder: Any, __: Any, arguments: Any) -> None:
        pointer = ir.IntType(8).as_pointer()
        word = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer, word, word, word])
        hint = builder.module.declare_intrinsic("llvm.prefetch", [pointer], kind)
        to_read = word(0)
        keep_close = word(3)
        is_data = word(1)
        builder.call(hint, [builder.inttoptr(arguments[0], pointer), to_read, keep_close, is_data])

    return types.void(types.intp), generate


_prefetch_address: Any = intrinsic(_prefetch_code)


@inline
def prefetch(table: Array, key: int) -> None:
    """Start loading a key's bucket from memory, so that `recall` need not wait for it."""
    _prefetch_address(table.ctypes.data + (key & (len(table) - 1)) * table.strides[0])


@inline
def recall(table: Array, key: int) -> tuple[int, int, int]:
    """Return the least and the most that a position is known to be worth, and its hint."""
    bucket = np.uint64(key & (len(table) - 1))
    found = _NOTHING
    for way in range(_WAYS):
        data = table[bucket, way, _DATA]
        found = data if (table[bucket, way, _CHECK] ^ data == key) & (data != 0) else found
    return (
        (found & _BOUND) - UNBOUNDED,
        (found >> _HIGH & _BOUND) - UNBOUNDED,
        found >> _HINT & _HINTS,
    )


@inline
def remember(table: Array, key: int, low: int, high: int, hint: int, worth: int) -> None:
    """Store bounds, and a hint at the best move. In a full bucket the least worth goes.

    A position's worth is its size, since the small are cheap to redo, plus the table's age.
    """
    bucket = np.uint64(key & (len(table) - 1))
    least = 1 << 62
    for way in range(_WAYS):
        data = table[bucket, way, _DATA]
        theirs = -1 if table[bucket, way, _CHECK] ^ data == key else data >> _WORTH
        least = min(least, theirs * _WAYS + way)
    way = least & (_WAYS - 1)
    data = (low + UNBOUNDED) | (high + UNBOUNDED) << _HIGH | hint << _HINT | worth << _WORTH
    table[bucket, way, _DATA], table[bucket, way, _CHECK] = data, key ^ data
