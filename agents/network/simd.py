"""A row of floats as one value, for kernels. LLVM fits it to the processor's registers.

Numba vectorises long loops by itself, but not the short rows of a small network, and it keeps no
array in registers. Matrices here are C-contiguous float32, and nothing is checked.
"""

import operator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from doublecross.core.jit import inline, kernel, lean
from doublecross.core.types import Array

LANES = 16
_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_INDICES = ir.VectorType(ir.IntType(32), LANES)
_ZEROS = _VECTOR([0.0] * LANES)
_DEPTH = 128  # of a product, done at a time, so that its operands stay in the cache


class _Lanes(types.Type):
    pass


_lanes = _Lanes("Lanes")
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _define(symbol: Any, instruction: str) -> None:
    def typer(a: Any, b: Any) -> Any:
        return _lanes if a == b == _lanes else None

    def generate(_: Any, builder: Any, __: Any, operands: Any) -> Any:
        return getattr(builder, instruction)(*operands, flags=["contract"])  # fuse a * b + c

    type_callable(symbol)(lambda _: typer)
    lower_builtin(symbol, _Lanes, _Lanes)(generate)


_define(operator.add, "fadd")
_define(operator.iadd, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    kind = signature.args[0]
    matrix = context.make_array(kind)(context, builder, arguments[0])
    first = cgutils.get_item_pointer(context, builder, kind, matrix, arguments[1:3])
    return builder.bitcast(first, _VECTOR.as_pointer())


def _load(_: Any, matrix: Any, row: Any, column: Any) -> Any:
    def generate(context: Any, builder: Any, *call: Any) -> Any:
        return builder.load(_address(context, builder, *call), align=4)

    return _lanes(matrix, types.intp, types.intp), generate


def _store(_: Any, matrix: Any, row: Any, column: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[3], _address(context, builder, signature, arguments), align=4)

    return types.void(matrix, types.intp, types.intp, _lanes), generate


def _each(_: Any, number: Any) -> Any:
    def generate(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        first = builder.insert_element(_ZEROS, arguments[0], ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, _INDICES([0] * LANES))

    return _lanes(types.float32), generate


def _if_positive(_: Any, gate: Any, lanes: Any) -> Any:
    def generate(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        shut = builder.fcmp_ordered("<=", arguments[0], _ZEROS)  # a NaN passes, to be noticed
        return builder.select(shut, _ZEROS, arguments[1])

    return _lanes(_lanes, _lanes), generate


def _total(_: Any, lanes: Any) -> Any:
    def generate(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        (sums,) = arguments
        for gap in (8, 4, 2, 1):
            partners = _INDICES([lane ^ gap for lane in range(LANES)])
            sums = builder.fadd(sums, builder.shuffle_vector(sums, sums, partners))
        return builder.extract_element(sums, ir.IntType(32)(0))

    return types.float32(_lanes), generate


load: Any = intrinsic(_load)  # (matrix, row, column): the lanes from that column on
store: Any = intrinsic(_store)  # (matrix, row, column, lanes)
each: Any = intrinsic(_each)  # (number): that number in every lane
if_positive: Any = intrinsic(_if_positive)  # (gate, lanes): 0 where the gate is not above 0
total: Any = intrinsic(_total)  # (lanes): their sum


@kernel
def new_matrix(rows: int, columns: int) -> Array:
    """Zeros that start on a cache line, so that no lanes straddle two."""
    room = np.zeros(rows * columns + LANES, np.float32)
    skip = -np.intp(room.ctypes.data) // room.itemsize % LANES
    return room[skip : skip + rows * columns].reshape(rows, columns)


@inline
def entry(matrix: Array, row: int, column: int) -> Any:
    """One entry, in every lane. Unsigned indices spare the test for counting from the end."""
    return each(matrix[np.uintp(row), np.uintp(column)])


@lean
def add_product(out: Array, a: Array, b: Array) -> None:
    """`out += a @ b`, where `b`'s width is a multiple of `LANES`. `a` may be transposed."""
    last = len(a) - 1
    for first in range(0, len(b), _DEPTH):
        for r0 in range(0, len(a), 6):
            # Six sums fit any processor's registers. Past the end, the last row repeats.
            r1, r2, r3 = min(r0 + 1, last), min(r0 + 2, last), min(r0 + 3, last)
            r4, r5 = min(r0 + 4, last), min(r0 + 5, last)
            for c in range(0, b.shape[1], LANES):
                s0, s1, s2 = load(out, r0, c), load(out, r1, c), load(out, r2, c)
                s3, s4, s5 = load(out, r3, c), load(out, r4, c), load(out, r5, c)
                for k in range(first, min(first + _DEPTH, len(b))):
                    row = load(b, k, c)
                    s0 += entry(a, r0, k) * row
                    s1 += entry(a, r1, k) * row
                    s2 += entry(a, r2, k) * row
                    s3 += entry(a, r3, k) * row
                    s4 += entry(a, r4, k) * row
                    s5 += entry(a, r5, k) * row
                store(out, r0, c, s0)
                store(out, r1, c, s1)
                store(out, r2, c, s2)
                store(out, r3, c, s3)
                store(out, r4, c, s4)
                store(out, r5, c, s5)
