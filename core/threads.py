"""Threads that stand by, since starting one costs more than much of the work they are given."""

import functools
import os
import threading
from concurrent.futures import ThreadPoolExecutor

MAX_THREADS = 1024
# Held around an import that is put off until it is needed. Two threads that entered a package by
# different modules would each be given the other's half-made one.
importing = threading.RLock()


def standing_threads() -> ThreadPoolExecutor:
    """Return this process's pool. It starts a thread only when all that it has are busy."""
    return _pool_of(os.getpid())


@functools.cache
def _pool_of(process: int) -> ThreadPoolExecutor:
    """A forked process has none of its parent's threads, so it needs a pool of its own."""
    return ThreadPoolExecutor(MAX_THREADS, f"doublecross-{process}")
