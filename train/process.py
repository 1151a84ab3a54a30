"""What a run takes from its process: a device, threads, and Ctrl-C."""

import contextlib
import os
import signal
import threading
import time
from collections.abc import Iterator

import psutil
import torch

from doublecross.core.errors import InputError


def pick_device(name: str) -> torch.device:
    """Return the CPU, or this rank's GPU."""
    if name == "cpu" or (name == "auto" and not torch.cuda.is_available()):
        return torch.device("cpu")
    if not torch.cuda.is_available():
        raise InputError("device: torch finds no CUDA GPU here. Set device=cpu or device=auto.")
    torch.cuda.set_device(index := int(os.environ.get("LOCAL_RANK", "0")))
    return torch.device("cuda", index)


@contextlib.contextmanager
def using_threads(wanted: int) -> Iterator[int]:
    """Use the wanted threads or, for 0, this rank's share of up to 8 cores."""
    before = torch.get_num_threads()
    cores = min(psutil.cpu_count(logical=False) or 1, 8)
    if hasattr(os, "sched_getaffinity"):
        cores = min(cores, len(os.sched_getaffinity(0)))
    threads = wanted or max(1, cores // int(os.environ.get("LOCAL_WORLD_SIZE", "1")))
    # Our matrices are too small to share out: the cores go to self-play and the solver first.
    torch.set_num_threads(max(1, threads // 4))
    try:
        yield threads
    finally:
        torch.set_num_threads(before)


@contextlib.contextmanager
def patient_interrupt() -> Iterator[threading.Event]:
    """Turn Ctrl-C into an event. A second one, more than a moment later, stops at once."""
    asked = threading.Event()
    first = 0.0

    def handle(*_: object) -> None:
        nonlocal first
        if not asked.is_set():
            first = time.monotonic()
            asked.set()
        elif time.monotonic() - first > 0.5:  # torchrun repeats the terminal's signal
            raise KeyboardInterrupt

    if threading.current_thread() is not threading.main_thread():
        yield asked
        return
    before = signal.signal(signal.SIGINT, handle)
    try:
        yield asked
    finally:
        signal.signal(signal.SIGINT, before)
