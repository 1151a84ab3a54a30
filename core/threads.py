"""Threads that stand by, since starting one costs more than much of the work they are given."""

import functools
import os
from concurrent.futures import ThreadPoolExecutor

MAX_THREADS = 1024


def standing_threads() -> ThreadPoolExecutor:
    """Return this process's pool. It starts a thread only when all that it has are busy."""
    return _pool_of(os.getpid())


@functools.cache
def _pool_of(process: int) -> ThreadPoolExecutor:
    """A forked process has none of its parent's threads, so it needs a pool of its own."""
    return ThreadPoolExecutor(MAX_THREADS, f"doublecross-{process}")
