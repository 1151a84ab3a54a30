"""The cores and the memory that this process may use, within a container's limits."""

import contextlib
import math
import os
from pathlib import Path

import psutil

CGROUP = Path("/sys/fs/cgroup")


def _limit(*files: str) -> float:
    """The first number in some of the container's files, divided by any second. Or else inf."""
    with contextlib.suppress(OSError, ValueError):  # no container, or "max"
        amount, *period = map(int, " ".join((CGROUP / x).read_text() for x in files).split())
        return amount / math.prod(period) if amount > 0 else math.inf
    return math.inf


def memory() -> int:
    """In bytes."""
    limits = _limit("memory.max"), _limit("memory/memory.limit_in_bytes")  # cgroups 2 and 1
    return int(min(psutil.virtual_memory().total, *limits))


def cores(most: int = 8) -> int:
    """The cores to use, or a fair share under torchrun. One task gains little from more than 8."""
    limits = _limit("cpu.max"), _limit("cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us")
    count = int(min(psutil.cpu_count(logical=False) or 1, most, *limits))
    if hasattr(os, "sched_getaffinity"):
        count = min(count, len(os.sched_getaffinity(0)))
    return max(1, count // int(os.environ.get("LOCAL_WORLD_SIZE", "1")))
