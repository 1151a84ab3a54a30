"""Threads that stand by, since starting one costs more than much of the work they are given."""

import contextlib
import functools
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

MAX_THREADS = 1024
T = TypeVar("T")
_threads = 1


def standing_threads() -> ThreadPoolExecutor:
    """Return this process's pool. It starts a thread only when all that it has are busy."""
    return _pool_of(os.getpid())


@functools.cache
def _pool_of(process: int) -> ThreadPoolExecutor:
    """A forked process has none of its parent's threads, so it needs a pool of its own."""
    return ThreadPoolExecutor(MAX_THREADS, f"doublecross-{process}")


@contextlib.contextmanager
def sharing_among(threads: int) -> Iterator[None]:
    """Within this, `in_parallel` uses so many threads. Elsewhere it uses one."""
    global _threads
    before, _threads = _threads, threads
    try:
        yield
    finally:
        _threads = before


def in_parallel(work: Callable[..., T], jobs: Sequence[Sequence[Any]]) -> list[T]:
    """Return `work(*job)` for each job. This thread begins, and helpers take what is left."""
    results: list[Any] = [None] * len(jobs)
    waiting = iter(range(len(jobs)))

    def take_jobs() -> None:
        for k in waiting:
            results[k] = work(*jobs[k])

    helpers = [standing_threads().submit(take_jobs) for _ in range(min(_threads, len(jobs)) - 1)]
    try:
        take_jobs()
    finally:
        for helper in helpers:
            if not helper.cancel():
                helper.result()
    return results
