"""A row of floats as one value, for kernels. LLVM fits it to the processor's registers.

Numba vectorises long loops by itself, but not the short rows of a small network, and it keeps no
array in registers. Matrices here are C-contiguous float32, and nothing is checked.
"""

import operator
from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable
from numba.np.numpy_support import carray

from doublecross.core.jit import inline, kernel, lean
from doublecross.core.types import Array

LANES = 16
_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_INDICES = ir.VectorType(ir.IntType(32), LANES)
_ZEROS = _VECTOR([0.0] * LANES)
# A tile of a product: as many rows, and as many sets of lanes in each, as the registers can hold.
_ROWS, _ACROSS = (8, 2) if binding.get_host_cpu_features().get("avx512f") else (6, 1)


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


def _spread(builder: Any, number: Any) -> Any:
    first = builder.insert_element(_ZEROS, number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, _INDICES([0] * LANES))


def _each(_: Any, number: Any) -> Any:
    def generate(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        return _spread(builder, arguments[0])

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


def _floats_at(_: Any, address: Any) -> Any:
    pointer = types.CPointer(types.float32)

    def generate(context: Any, builder: Any, __: Any, arguments: Any) -> Any:
        return builder.inttoptr(arguments[0], context.get_value_type(pointer))

    return pointer(types.int64), generate


_pointer: Any = intrinsic(_floats_at)
load: Any = intrinsic(_load)  # (matrix, row, column): the lanes from that column on
store: Any = intrinsic(_store)  # (matrix, row, column, lanes)
each: Any = intrinsic(_each)  # (number): that number in every lane
if_positive: Any = intrinsic(_if_positive)  # (gate, lanes): 0 where the gate is not above 0
total: Any = intrinsic(_total)  # (lanes): their sum


def _tile(rows: int, across: int) -> Any:
    """Return what adds one tile of `a @ b` to `out`, with its sums in registers throughout.

    It takes the three matrices, the tile's first row and column, and the length of `b`.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        row, column, depth = arguments[3:]

        def address(which: int, *place: Any) -> Any:
            kind = signature.args[which]
            matrix = context.make_array(kind)(context, builder, arguments[which])
            return cgutils.get_item_pointer(context, builder, kind, matrix, place)

        def lanes(which: int, *place: Any) -> Any:
            return builder.bitcast(address(which, *place), _VECTOR.as_pointer())

        rs = [builder.add(row, row.type(r)) for r in range(rows)]
        cs = [builder.add(column, row.type(c * LANES)) for c in range(across)]
        outs = {(r, c): lanes(0, r, c) for r in rs for c in cs}
        sums = {
            place: cgutils.alloca_once_value(builder, builder.load(out, align=4))
            for place, out in outs.items()
        }
        with cgutils.for_range(builder, depth) as loop:
            left = {r: _spread(builder, builder.load(address(1, r, loop.index))) for r in rs}
            right = {c: builder.load(lanes(2, loop.index, c), align=4) for c in cs}
            for (r, c), kept in sums.items():
                term = builder.fmul(left[r], right[c], flags=["contract"])
                builder.store(builder.fadd(builder.load(kept), term, flags=["contract"]), kept)
        for place, out in outs.items():
            builder.store(builder.load(sums[place]), out, align=4)

    def typer(_: Any, out: Any, a: Any, b: Any, row: Any, column: Any, depth: Any) -> Any:
        return types.void(out, a, b, *[types.intp] * 3), generate

    return intrinsic(typer)


_add_wide, _add_narrow = _tile(_ROWS, _ACROSS), _tile(_ROWS, 1)
_add_pair, _add_flat = _tile(2, 1), _tile(1, 1)


@kernel
def empty_matrix(rows: int, columns: int) -> Array:
    """A matrix that starts on a cache line, so that no lanes straddle two."""
    room = np.empty(rows * columns + LANES, np.float32)
    skip = -np.intp(room.ctypes.data) // room.itemsize % LANES
    return room[skip : skip + rows * columns].reshape(rows, columns)


@kernel
def matrix_at(table: Array, k: int) -> Any:
    """The matrix whose address, rows and columns are in a row of the table. It is not copied."""
    return carray(_pointer(table[k, 0]), (table[k, 1], table[k, 2]))


@lean
def add_product(out: Array, a: Array, b: Array) -> None:
    """`out += a @ b`, where `b`'s width is a multiple of `LANES`. `a` may be transposed."""
    width = b.shape[1]
    tall, wide = len(a) - len(a) % _ROWS, width - width % (_ACROSS * LANES)
    for row in range(0, tall, _ROWS):
        for column in range(0, wide, _ACROSS * LANES):
            _add_wide(out, a, b, row, column, len(b))
        for column in range(wide, width, LANES):
            _add_narrow(out, a, b, row, column, len(b))
    for column in range(0, width, LANES):
        for row in range(tall, len(a) - 1, 2):
            _add_pair(out, a, b, row, column, len(b))
        if len(a) % 2:
            _add_flat(out, a, b, len(a) - 1, column, len(b))


@lean
def clear(rows: Array) -> None:
    for row in range(len(rows)):
        for c in range(0, rows.shape[1], LANES):
            store(rows, row, c, each(0))


@lean
def transpose(out: Array, matrix: Array) -> None:
    """Write a matrix's columns into the first rows of `out`."""
    for c in range(matrix.shape[1]):
        for row in range(len(matrix)):
            out[c, row] = matrix[row, c]


@kernel
def transposed(matrix: Array) -> Array:
    """A layer's weights, laid out as `add_product` wants its right-hand side."""
    out = empty_matrix(matrix.shape[1], len(matrix))
    transpose(out, matrix)
    return out


@inline
def set_row(target: Array, to: int, source: Array, row: int) -> None:
    for c in range(0, source.shape[1], LANES):
        store(target, to, c, load(source, row, c))


@inline
def add_row(target: Array, to: int, source: Array, row: int) -> None:
    for c in range(0, source.shape[1], LANES):
        store(target, to, c, load(target, to, c) + load(source, row, c))


@inline
def dot(a: Array, i: int, b: Array, j: int) -> Any:
    """The product of a row of one matrix with a row of another."""
    sums = each(0)
    for c in range(0, a.shape[1], LANES):
        sums += load(a, i, c) * load(b, j, c)
    return total(sums)


@lean
def keep_where_positive(rows: Array, gates: Array) -> None:
    """A ReLU if the two are one matrix, and otherwise its gradient."""
    for row in range(len(rows)):
        for c in range(0, rows.shape[1], LANES):
            store(rows, row, c, if_positive(load(gates, row, c), load(rows, row, c)))
