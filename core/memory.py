"""Copying a short row in a kernel. Numba's own loop or slice takes several times as long."""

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


copy_into: Any = intrinsic(_copy_code)  # (source, target): all of one to the start of the other
