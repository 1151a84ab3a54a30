"""What a run takes from its process: a device, threads, and a mode of arithmetic."""

import contextlib
import os
from collections.abc import Iterator

import torch

from doublecross.core.errors import InputError
from doublecross.core.threads import cores


def check_device(name: str) -> None:
    if name == "cuda" and not torch.cuda.is_available():
        raise InputError("device: torch finds no CUDA GPU here. Set device=cpu or device=auto.")


def pick_device(name: str) -> torch.device:
    """Return the CPU, or this rank's GPU. With more ranks than GPUs, they share."""
    check_device(name)
    if name == "cpu" or not torch.cuda.is_available():
        return torch.device("cpu")
    index = int(os.environ.get("LOCAL_RANK", "0")) % torch.cuda.device_count()
    torch.cuda.set_device(index)
    return torch.device("cuda", index)


@contextlib.contextmanager
def using_threads(wanted: int) -> Iterator[int]:
    """Use the wanted threads or, for 0, this rank's share of up to 8 cores."""
    before = torch.get_num_threads()
    threads = wanted or cores()
    # Our matrices are too small to share out: the cores go to self-play and the solver first.
    torch.set_num_threads(max(1, threads // 4))
    try:
        yield threads
    finally:
        torch.set_num_threads(before)


@contextlib.contextmanager
def flushing_denormals() -> Iterator[None]:
    """Round the tiniest floats to zero, in this thread and in those that it starts.

    The momentum of a unit that has stopped firing decays into that range within a thousand steps.
    Intel's processors handle such numbers so slowly that an update takes several times as long.
    """
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)
