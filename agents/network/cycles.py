"""The short cycles that each string lies on: where a loop can form, and not only a chain.

Passing messages cannot tell a cycle from a long path, so the network is told.
"""

import numpy as np
import torch
from torch import Tensor

from doublecross.core.jit import kernel
from doublecross.core.types import Array

LONGEST = 4  # strings to a cycle
_SIDES = 4  # of a junction, at most


def count_cycles(ends: Tensor, junction_count: int) -> Tensor:
    """[S, LONGEST] how many cycles of one, two, three and four strings pass through each string.

    This follows every path of up to three strings at once, in operations that ONNX and GPUs have.
    """
    a, b = ends.unbind(1)
    links = (a > 0) & (b > 0) & (a != b)
    here, there = torch.cat([a * links, b * links]), torch.cat([b * links, a * links])
    degrees = a.new_zeros(junction_count).scatter_add(0, here, torch.ones_like(here))
    sides = torch.arange(_SIDES, device=ends.device)
    places = (degrees.cumsum(0) - degrees)[:, None] + sides
    exists = sides < degrees[:, None]
    neighbours = there[here.argsort()][places * exists] * exists  # [J + 1, _SIDES], 0 for none

    second = neighbours[a]
    third = neighbours[second * (second != b[:, None])].flatten(1)
    fourth = neighbours[third * (third != a[:, None])].flatten(1)
    two, three, four = ((last == b[:, None]).sum(1) for last in (second, third, fourth))
    longer = torch.stack([two - 1, three, four], 1) * links[:, None]
    return torch.cat([((a > 0) & (a == b)).float()[:, None], longer.float()], 1)


@kernel
def trace_cycles(ends: Array, junction_count: int) -> Array:
    """The same, by following each path. On a CPU that is far quicker."""
    neighbours = np.empty((junction_count, _SIDES), np.int64)
    degree = np.zeros(junction_count, np.int64)
    for s in range(len(ends)):
        for end in range(2):
            here, there = ends[s, end], ends[s, 1 - end]
            if here and there and here != there:
                neighbours[here, degree[here]] = there
                degree[here] += 1

    counts = np.zeros((len(ends), LONGEST), np.float32)
    for s in range(len(ends)):
        a, b = ends[s, 0], ends[s, 1]
        if not (a and b) or a == b:
            counts[s, 0] = a > 0 and a == b
            continue
        counts[s, 1] = -1  # the string itself is about to be counted
        for i in range(degree[a]):
            second = neighbours[a, i]
            counts[s, 1] += second == b
            for j in range(degree[second] if second != b else 0):
                third = neighbours[second, j]
                counts[s, 2] += third == b
                for k in range(degree[third] if third != a else 0):
                    counts[s, 3] += neighbours[third, k] == b
    return counts
