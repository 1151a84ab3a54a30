"""What kernels need of memory, and Numba lacks: a quick copy, atomic counters, and raw values."""

from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import intrinsic


def _copy_code(_: Any, source: Any, target: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        read, written = (
            context.make_array(kind)(context, builder, array)
            for kind, array in zip(signature.args, arguments, strict=True)
        )
        cgutils.raw_memcpy(builder, written.data, read.data, read.nitems, read.itemsize)

    alike = source.layout == target.layout == "C" and source.dtype == target.dtype
    return (types.void(source, target), generate) if alike else None


def _start(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """A pointer to the first argument's data."""
    return context.make_array(signature.args[0])(context, builder, arguments[0]).data


def _read_count_code(_: Any, counter: Any) -> Any:
    def generate(context: Any, builder: Any, *call: Any) -> Any:
        int64 = context.get_value_type(types.int64)
        return builder.load_atomic(_start(context, builder, *call), "acquire", 8, typ=int64)

    return types.int64(counter), generate


def _count_one_code(_: Any, counter: Any) -> Any:
    def generate(context: Any, builder: Any, *call: Any) -> None:
        one = context.get_constant(types.int64, 1)
        builder.atomic_rmw("add", _start(context, builder, *call), one, "acq_rel")

    return types.void(counter), generate


def _count_from_code(_: Any, counter: Any, expected: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        place = _start(context, builder, signature, arguments)
        raised = builder.add(arguments[1], context.get_constant(types.int64, 1))
        answer = builder.cmpxchg(place, arguments[1], raised, "acq_rel", "acquire")
        return builder.extract_value(answer, 1)

    return types.boolean(counter, types.int64), generate


def _place_for(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """The first argument's data, as room for the second."""
    start = _start(context, builder, signature, arguments)
    return builder.bitcast(start, arguments[1].type.as_pointer())


def _store_code(_: Any, room: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[1], _place_for(context, builder, signature, arguments))

    return types.void(room, value), generate


def _load_code(_: Any, room: Any, like: Any) -> Any:
    def generate(context: Any, builder: Any, *call: Any) -> Any:
        return builder.load(_place_for(context, builder, *call))

    return like(room, like), generate


# (source, target): all of one to the start of the other. A slice takes several times as long.
copy_into: Any = intrinsic(_copy_code)
# A counter is the first entry of an int64 array.
read_count: Any = intrinsic(_read_count_code)  # (counter)
count_one: Any = intrinsic(_count_one_code)  # (counter): add 1
count_from: Any = intrinsic(_count_from_code)  # (counter, n): add 1 if it is n, and say if it was
# Any value, as its bits. An array's are its address and shape, which do not keep it alive.
store: Any = intrinsic(_store_code)  # (array, value)
load: Any = intrinsic(_load_code)  # (array, another value of that type)
