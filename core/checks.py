"""Checks of arguments and arrays. Compiled code checks nothing, so these stand in front of it."""

import math
import numbers
from typing import Any

import numpy as np

from doublecross.core.errors import InputError
from doublecross.core.machine import memory
from doublecross.core.types import Array

MEMORY = memory()  # bytes


def shown(value: object) -> str:
    """Return a value as an error message quotes it: short, and on one line."""
    return " ".join((repr(value) if isinstance(value, str) else str(value)).split())[:40]


def whole(value: Any) -> int | None:
    """Return the whole number in `3`, `3.0`, or an array or tensor of just that; else None."""
    if type(value) is int:
        return value
    if math.prod(getattr(value, "shape", (0,))) == 1:
        value = value.item()
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    return int(value) if is_number and value % 1 == 0 else None


def as_whole(what: str, value: Any, least: int = 0) -> int:
    """Return a whole number of at least `least`."""
    number = whole(value)
    if number is None or number < least:
        raise InputError(f"{what} must be a whole number, {least} or more, not {shown(value)}.")
    return number


def as_number(what: str, value: Any) -> float:
    """Return a number. It may be infinite, but not NaN."""
    if not isinstance(value, numbers.Real) or math.isnan(value):
        raise InputError(f"{what} must be a number, not {shown(value)}.")
    return float(value)


def as_array(what: str, values: Any, *shape: int | None) -> Array:
    """Return an array of numbers with this shape, in which None stands for any size."""
    try:
        array = np.asarray(values)
    except (ValueError, TypeError, RuntimeError) as error:
        raise InputError(f"{what} must be an array: {error}") from None
    if array.dtype.kind not in "biuf":
        raise InputError(f"{what} must be an array of numbers, not {shown(values)}.")
    sizes = zip(shape, array.shape, strict=False)
    if array.ndim != len(shape) or any(wanted not in (size, None) for wanted, size in sizes):
        described = ", ".join("N" if size is None else str(size) for size in shape)
        raise InputError(f"{what} must have shape [{described}], not {list(array.shape)}.")
    return array


def as_bits(what: str, values: Any, *shape: int | None) -> Array:
    """Return a contiguous int8 array of 0 and 1 with this shape."""
    array = as_array(what, values, *shape)
    if array.itemsize == 1:  # the usual case, in one quick pass
        fits = array.view(np.uint8).max(initial=0) <= 1
    else:
        fits = ((array == 0) | (array == 1)).all()
    if not fits:
        stray = array[(array != 0) & (array != 1)][0]
        raise InputError(f"{what} must hold only 0 and 1, not {stray:g}. Do not rescale it.")
    return np.ascontiguousarray(array, np.int8)


def as_integers(what: str, values: Any, limit: int, *shape: int | None) -> Array:
    """Return a contiguous int32 array with this shape, within plus or minus `limit`."""
    array = as_array(what, values, *shape)
    within = -limit <= array.min(initial=0) and array.max(initial=0) <= limit
    if not within or (array.dtype.kind == "f" and (array % 1).any()):
        raise InputError(f"{what} must hold whole numbers from {-limit} to {limit}.")
    return np.ascontiguousarray(array, np.int32)
