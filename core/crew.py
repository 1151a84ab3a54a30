"""Sharing a kernel of some microseconds among threads.

Waking a thread takes about as long as such a kernel does. So a helper lingers in compiled code
after each job, and nobody waits for one that sleeps: parts go to whoever comes for them first.

A kernel calls `ring` first and returns `linger`. Between them, it runs each of its stages as:

    part = take(sheet, stage, member)
    while part >= 0:
        ...  # the items in `span(sheet, part, count)`
        part = take_another(sheet, stage, member)
"""

from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from doublecross.core.jit import inline, lean
from doublecross.core.threads import standing_threads
from doublecross.core.types import Array

STAGES = 2
_PARTS_EACH = 8  # of a stage, for each member, so that one who is late can be relieved
_LINGER = 1 << 20  # looks at the bell: a few tenths of a millisecond
_CACHE_LINE = 8  # a sheet's rows are this long, so that no two counters share one
# A sheet is [STAGES + 1, members + 1, _CACHE_LINE]. Each stage has a row for the parts taken from
# each member's share, and then one for those that are done. After the stages comes the bell.
_DONE = -1
_BELL = STAGES


def _counter(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    kind = signature.args[0]
    row = context.make_array(kind)(context, builder, arguments[0])
    return cgutils.get_item_pointer(context, builder, kind, row, [cgutils.intp_t(0)])


def _count_code(_: Any, row: Any) -> Any:
    def generate(context: Any, builder: Any, *call: Any) -> Any:
        one = context.get_constant(types.int64, 1)
        return builder.atomic_rmw("add", _counter(context, builder, *call), one, "acq_rel")

    return types.int64(row), generate


def _read_code(_: Any, row: Any) -> Any:
    def generate(context: Any, builder: Any, *call: Any) -> Any:
        int64 = context.get_value_type(types.int64)
        return builder.load_atomic(_counter(context, builder, *call), "acquire", 8, typ=int64)

    return types.int64(row), generate


_count: Any = intrinsic(_count_code)  # (row): add 1 to its counter, and return what it was
_read: Any = intrinsic(_read_code)  # (row): its counter


@inline
def _members(sheet: Array) -> int:
    return int(sheet.shape[1] - 1)


@lean
def take(sheet: Array, stage: int, member: int) -> int:
    """Return a part that nobody has, or else -1 once all are done.

    A member's own parts come first, since they are in its cache.
    """
    for other in range(member, member + _members(sheet)):
        owner = other % _members(sheet)
        if _read(sheet[stage, owner]) < _PARTS_EACH:
            taken = _count(sheet[stage, owner])
            if taken < _PARTS_EACH:
                return int(owner * _PARTS_EACH + taken)
    while _read(sheet[stage, _DONE]) < _members(sheet) * _PARTS_EACH:
        pass
    return -1


@inline
def take_another(sheet: Array, stage: int, member: int) -> int:
    """Hand in a part that is done, and then `take`."""
    _count(sheet[stage, _DONE])
    return take(sheet, stage, member)


@inline
def span(sheet: Array, part: int, count: int) -> tuple[int, int]:
    """Return where a part begins and ends among `count` items."""
    parts = _members(sheet) * _PARTS_EACH
    return part * count // parts, (part + 1) * count // parts


@inline
def ring(earlier: Array, member: int) -> None:
    """Call the helpers from the sheet of the job before. Here they will find the GIL free."""
    if member == 0:
        _count(earlier[_BELL, 0])


@inline
def linger(sheet: Array, member: int) -> bool:
    """Have a helper wait a little for the next job, and return whether there is one."""
    for _ in range(_LINGER if member else 0):  # noqa: SIM110 (Numba has no `any` of a generator)
        if _read(sheet[_BELL, 0]):
            return True
    return False


class Crew:
    """The calling thread, which is member 0, and helpers."""

    def __init__(self, members: int) -> None:
        self.members = members
        self._sheet = self._new_sheet()
        self._job: Callable[[int], bool] | None = None
        self._helpers: dict[int, Future[None]] = {}

    def _new_sheet(self) -> Array:
        return np.zeros((STAGES + 1, self.members + 1, _CACHE_LINE), np.int64)

    def run(self, kernel: Callable[..., bool], *arguments: Any) -> None:
        """Run `kernel(member, sheet, earlier_sheet, *arguments)` on whoever is there in time."""
        earlier, self._sheet = self._sheet, self._new_sheet()
        sheet = self._sheet
        self._job = lambda member: kernel(member, sheet, earlier, *arguments)
        for member in range(1, self.members):
            if member not in self._helpers or self._helpers[member].done():
                self._helpers[member] = standing_threads().submit(self._help, member)
        self._job(0)
        self._job = None

    def _help(self, member: int) -> None:
        while (job := self._job) and job(member):
            pass

    def __reduce__(self) -> tuple[Any, ...]:
        return Crew, (self.members,)
