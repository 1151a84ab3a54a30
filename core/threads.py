"""Threads that stand by, since starting one costs more than much of the work they are given."""

import functools
import os
from concurrent.futures import ThreadPoolExecutor

import psutil

MAX_THREADS = 1024


def standing_threads() -> ThreadPoolExecutor:
    """Return this process's pool. It starts a thread only when all that it has are busy."""
    return _pool_of(os.getpid())


@functools.cache
def _pool_of(process: int) -> ThreadPoolExecutor:
    """A forked process has none of its parent's threads, so it needs a pool of its own."""
    return ThreadPoolExecutor(MAX_THREADS, f"doublecross-{process}")


def cores(most: int = 8) -> int:
    """The cores to use, or a fair share under torchrun. One task gains little from more than 8."""
    count = min(psutil.cpu_count(logical=False) or 1, most)
    if hasattr(os, "sched_getaffinity"):
        count = min(count, len(os.sched_getaffinity(0)))
    return max(1, count // int(os.environ.get("LOCAL_WORLD_SIZE", "1")))
