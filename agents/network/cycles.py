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


def count_cycles(ends: Tensor, junction_count: int, line_count: int) -> Tensor:
    """[S, LONGEST] how many cycles of one, two, three and four strings pass through each string.

    This counts walks, in operations that ONNX and GPUs have. A game's junctions are consecutive
    and fewer than its lines, so the remainder by `line_count` tells them apart.
    """
    a, b = ends.unbind(1)
    links = ((a > 0) & (b > 0) & (a != b))[:, None]

    def step(walks: Tensor) -> Tensor:
        further = torch.zeros_like(walks)
        for here, there in ((a, b), (b, a)):
            rows = walks.index_select(0, there) * links
            further = further.scatter_add(0, here[:, None].expand_as(rows), rows)
        return further

    def between(walks: Tensor, start: Tensor, end: Tensor) -> Tensor:
        return walks.index_select(0, start).gather(1, places.index_select(0, end))[:, 0]

    lines = torch.arange(line_count, device=ends.device)
    numbers = torch.arange(junction_count, device=ends.device)[:, None]
    places = numbers % lines.new_full((), line_count)
    one = step((places == lines).float())
    two = step(one)
    direct = between(one, a, b)
    doubling_back = direct * (between(two, a, a) + between(two, b, b) - direct**2)
    longer = direct - 1, between(two, a, b), between(step(two), a, b) - doubling_back
    return torch.cat([((a > 0) & (a == b)).float()[:, None], torch.stack(longer, 1) * links], 1)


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
