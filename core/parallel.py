"""Sharing a few jobs of about a millisecond among threads. Each is mostly a kernel."""

import contextlib
import functools
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, wait
from typing import Any, TypeVar

import numpy as np

from doublecross.core.jit import lean
from doublecross.core.memory import read_count
from doublecross.core.threads import standing_threads
from doublecross.core.types import Array

T = TypeVar("T")
_LINGER = 1 << 24  # looks at the counter: several milliseconds


class _Team:
    def __init__(self, threads: int, linger: bool) -> None:
        self.helpers: list[Future[None] | None] = [None] * (threads - 1)
        self.jobs = deque[Callable[[], None]]()
        self.counter = np.zeros(1, np.int64)  # it goes up with each new set of jobs
        self.looks = _LINGER * linger

    def take_jobs(self) -> None:
        with contextlib.suppress(IndexError):
            while True:
                self.jobs.popleft()()

    def help(self) -> None:
        while True:
            seen = int(self.counter[0])
            self.take_jobs()
            if not _wait_for(self.counter, seen, self.looks):
                return


@lean
def _wait_for(counter: Array, seen: int, looks: int) -> bool:
    for _ in range(looks + 1):  # noqa: SIM110 (Numba has no generators here)
        if read_count(counter) != seen:
            return True
    return False


_team = _Team(1, False)


@contextlib.contextmanager
def sharing_among(threads: int, linger: bool = False) -> Iterator[None]:
    """Within this, `in_parallel` uses so many threads. Elsewhere it uses one.

    Helpers that `linger` keep their cores busy between jobs. A core that has gone idle does the
    next job about a third slower.
    """
    global _team
    before, _team = _team, _Team(threads, linger)
    try:
        yield
    finally:
        _team = before


def in_parallel(work: Callable[..., T], jobs: Sequence[Sequence[Any]]) -> list[T]:
    """Return `work(*job)` for each job. This thread begins, and helpers take what is left."""
    team = _team
    if len(jobs) < 2 or not team.helpers:
        return [work(*job) for job in jobs]

    def do(job: Sequence[Any], result: Future[T]) -> None:
        try:
            result.set_result(work(*job))
        except BaseException as error:
            result.set_exception(error)

    results = [Future[T]() for _ in jobs]
    team.jobs.extend([functools.partial(do, *pair) for pair in zip(jobs, results, strict=True)])
    team.counter += 1
    for k, helper in enumerate(team.helpers[: len(jobs) - 1]):
        if helper is None or helper.done():
            team.helpers[k] = standing_threads().submit(team.help)
    team.take_jobs()
    wait(results)  # no job may outlive its arrays, even if another has failed
    return [result.result() for result in results]
