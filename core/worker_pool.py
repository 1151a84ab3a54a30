"""Sharing a kernel of some microseconds among threads.

Waking a thread, or passing it arguments through Python, takes about as long as such a kernel does.
So a helper lingers in compiled code, and reads each task from a shared task buffer. Nobody
waits for a helper that sleeps: a task's parts go to whoever comes for them first.

The caller, which is member 0, does `post`, works and does `finish`. A helper works after each
`linger` that brings a task. To work is to repeat `take`, `posted` and `hand_in`. The task's arrays
are sure to be alive only between that `take` and its `hand_in`.
"""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

import numpy as np

from doublecross.core.jit import inline, lean
from doublecross.core.memory import count_from, count_one, load, read_count, store
from doublecross.core.threads import standing_threads
from doublecross.core.types import Array

_PARTS_EACH = 4  # of a task, for each member, so that one who is late can be relieved
_LINGER = 1 << 20  # looks at the buffer: a few tenths of a millisecond
_CACHE_LINE = 8  # a buffer's rows are this long, so that no two counters share one
# The first rows hold the task, of up to 4 kB. Then come counters, which never go back: of tasks
# posted, of parts done, and of the parts taken from each member's share.
_POSTED, _DONE, _SHARES = range(64, 67)


@inline
def _members(buffer: Array) -> int:
    return len(buffer) - _SHARES


@inline
def post(buffer: Array, task: Any) -> None:
    store(buffer, task)
    count_one(buffer[_POSTED])


@inline
def posted(buffer: Array, like: Any) -> Any:
    """Return the task, given any other of its type."""
    return load(buffer, like)


@lean
def take(buffer: Array, member: int) -> int:
    """Return a part that nobody has, or -1. A member's own come first: they are in its cache."""
    offered = read_count(buffer[_POSTED]) * _PARTS_EACH
    for other in range(member, member + _members(buffer)):
        owner = other % _members(buffer)
        share = buffer[_SHARES + owner]
        for taken in range(read_count(share), offered):
            if count_from(share, taken):
                return int(owner * _PARTS_EACH + taken % _PARTS_EACH)
    return -1


@inline
def span(buffer: Array, part: int, count: int) -> tuple[int, int]:
    """Return where a part begins and ends among `count` items."""
    parts = _members(buffer) * _PARTS_EACH
    return part * count // parts, (part + 1) * count // parts


@inline
def hand_in(buffer: Array) -> None:
    count_one(buffer[_DONE])


@inline
def finish(buffer: Array) -> None:
    """Wait for the parts that helpers have taken."""
    due = read_count(buffer[_POSTED]) * _members(buffer) * _PARTS_EACH
    while read_count(buffer[_DONE]) < due:
        pass


@inline
def linger(buffer: Array, seen: int) -> int:
    """Wait a little for a task after number `seen`. Return its number, or 0 if none comes."""
    for _ in range(_LINGER):
        latest: int = read_count(buffer[_POSTED])
        if latest != seen:
            return latest
    return 0


class WorkerPool:
    """The calling thread and its helpers, for one kernel. All its tasks must be of one type."""

    def __init__(self, members: int) -> None:
        self.members = members
        self._buffer = np.zeros((_SHARES + members, _CACHE_LINE), np.int64)
        self._helpers: dict[int, Future[None]] = {}
        self._one_at_a_time = threading.Lock()

    def run(self, kernel: Callable[..., None], *arguments: Any) -> None:
        """Run `kernel(member, buffer, *arguments)`, with whoever is there in time."""
        with self._one_at_a_time:
            for member in range(1, self.members):
                if member not in self._helpers or self._helpers[member].done():
                    call = member, self._buffer, *arguments
                    self._helpers[member] = standing_threads().submit(kernel, *call)
            kernel(0, self._buffer, *arguments)

    def __reduce__(self) -> tuple[Any, ...]:
        return WorkerPool, (self.members,)
