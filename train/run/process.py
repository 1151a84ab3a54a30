"""What a run takes from its process: a device and threads."""

import contextlib
import os
from collections.abc import Iterator

import numpy as np
import torch
from torch import nn

from doublecross.agents.network import Network
from doublecross.agents.network.agreement import kernel_parameters
from doublecross.agents.network.raw import PlanesNetwork
from doublecross.core.errors import InputError
from doublecross.core.parallel import sharing_among

# As docs/results.md has measured.
_WIDEST_ON_THE_CPU = 64
_MOST_ROWS_ON_THE_CPU = 1024


def check_device(name: str) -> None:
    if name == "cuda" and not torch.cuda.is_available():
        raise InputError("device: torch finds no CUDA GPU here. Set device=cpu or device=auto.")


def is_faster_on_the_cpu(network: nn.Module) -> bool:
    """Whether our kernels finish a pass before a GPU has been handed all its small operations."""
    layers = network.layers if type(network) is PlanesNetwork else network
    narrow = isinstance(layers, Network) and layers.shape["width"] <= _WIDEST_ON_THE_CPU
    return narrow and bool(kernel_parameters(layers))


def pick_device(name: str, network: nn.Module, minibatch: int) -> torch.device:
    """Return the CPU, or this rank's GPU. With more ranks than GPUs, they share."""
    check_device(name)
    wanted = name != "cpu" and torch.cuda.is_available()
    small = minibatch <= _MOST_ROWS_ON_THE_CPU
    if not wanted or (name == "auto" and small and is_faster_on_the_cpu(network)):
        return torch.device("cpu")
    index = int(os.environ.get("LOCAL_RANK", "0")) % torch.cuda.device_count()
    torch.cuda.set_device(index)
    return torch.device("cuda", index)


def seed_torch(rng: np.random.Generator) -> None:
    """With no GPU, `manual_seed` would spend a millisecond on putting off the GPU's seed."""
    seed = torch.manual_seed if torch.cuda.is_initialized() else torch.default_generator.manual_seed
    seed(int(rng.integers(1 << 63)))


@contextlib.contextmanager
def using_threads(threads: int) -> Iterator[int]:
    """Use so many threads for our kernels and the solver, and one for torch.

    More would change torch's sums, and in a fork it would wait for ever for its parent's.
    """
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    # Once it has freed a block this large, glibc stops handing each step's memory back to the
    # system. Fetching it again would take a sixth of the time.
    np.empty(30 << 20, np.uint8)
    try:
        with sharing_among(threads):
            yield threads
    finally:
        torch.set_num_threads(before)
