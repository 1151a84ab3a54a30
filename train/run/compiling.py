"""On a new machine, a second process compiles the kernels that a run will need last.

Numba compiles on one core. The run finds this process's work in the cache, if it is done in time.
"""

import contextlib
import subprocess
import sys
from collections.abc import Iterator
from typing import Any

import numba
import numpy as np
import torch

from doublecross.agents.network import kernels
from doublecross.agents.solver import Solver
from doublecross.core.jit import is_cached
from doublecross.core.machine import cores
from doublecross.envs.position import Position
from doublecross.train.algorithms.muon import Muon


@contextlib.contextmanager
def compiling_beside(solver: bool) -> Iterator[None]:
    if cores() == 1 or is_cached(kernels.backward):
        yield
        return
    command = [sys.executable, "-P", "-m", __name__, *["solver"] * solver]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as helper:
        try:
            yield
        finally:
            helper.kill()


def backward_signature() -> tuple[Any, ...]:
    """Calling the kernel would need `forward`, which the run is compiling."""
    table, matrix = np.zeros((1, 1), np.int64), np.zeros((1, 1), np.float32)
    numbers = table[0]
    features = numbers, matrix[0], table, numbers, numbers, table, matrix, matrix > 0
    return tuple(map(numba.typeof, (table, table, features, matrix, matrix, (matrix,) * 13)))


if __name__ == "__main__":
    if "solver" in sys.argv:
        Solver("2x2", megabytes=1).line_margins(Position("2x2").games.positions(), clip=1)
    kernels.backward.compile(backward_signature())  # type: ignore[attr-defined]
    weights = torch.ones(16, 16)
    weights.grad = weights.clone()
    Muon([weights], 0, 0).step()
