"""Sharing a few jobs of about a millisecond among threads. Each is mostly a kernel."""

import contextlib
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, wait
from typing import Any, TypeVar

from doublecross.core.threads import standing_threads

T = TypeVar("T")
_threads = 1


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
    if (helpers := min(_threads, len(jobs)) - 1) < 1:
        return [work(*job) for job in jobs]
    results = [Future[T]() for _ in jobs]
    waiting = deque(zip(jobs, results, strict=True))

    def take_jobs() -> None:
        with contextlib.suppress(IndexError):
            while True:
                job, result = waiting.popleft()
                try:
                    result.set_result(work(*job))
                except BaseException as error:
                    result.set_exception(error)

    for _ in range(helpers):
        standing_threads().submit(take_jobs)
    take_jobs()
    wait(results)  # no job may outlive its arrays, even if another has failed
    return [result.result() for result in results]
