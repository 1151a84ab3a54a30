"""Muon: momentum descent with each matrix's step made nearly orthogonal.

`torch.optim.Muon` works in bfloat16, which most laptop processors emulate many times slower.
This one works in float32, and on a CPU in one kernel, whose slow twin is `step_in_torch`.
"""

import functools
import warnings
from collections import defaultdict
from collections.abc import Callable
from itertools import filterfalse
from typing import Any

import numpy as np
import torch
from torch import Tensor

from doublecross.agents.network.graphs import record
from doublecross.agents.network.simd import (
    LANES,
    add_product,
    clear,
    each,
    empty_matrix,
    load,
    matrix_at,
    store,
    total,
    transpose,
    transposed,
)
from doublecross.core.jit import kernel
from doublecross.core.parallel import in_parallel
from doublecross.core.types import Array

_MOMENTUM = 0.9
_LEAST_NORM = 1e-7
# Keller Jordan's coefficients. Three steps with steeper ones are quicker, but learn less.
_NEWTON_SCHULZ = ((3.4445, -4.7750, 2.0315),) * 5


def orthogonalise(matrices: Tensor) -> Tensor:
    """Bring the singular values of each matrix [K, R, C] near to 1."""
    if matrices.shape[1] > matrices.shape[2]:
        return orthogonalise(matrices.mT).mT
    x: Tensor = matrices / torch.linalg.matrix_norm(matrices, keepdim=True).clamp(min=_LEAST_NORM)
    for a, b, c in _NEWTON_SCHULZ:
        gram = x @ x.mT
        x = x.baddbmm(gram.baddbmm(gram, gram, beta=b, alpha=c), x, beta=a)
    return x


def step_in_torch(matrices: list[Any], momenta: list[Tensor], rate: Any, decay: Any) -> None:
    """Step matrices of one shape together, since a GPU takes as long over one as over all."""
    gradients, (rows, columns) = [matrix.grad for matrix in matrices], matrices[0].shape
    torch._foreach_lerp_(momenta, gradients, 1 - _MOMENTUM)
    steps = orthogonalise(torch.stack(gradients).lerp(torch.stack(momenta), _MOMENTUM)).contiguous()
    torch._foreach_mul_(matrices, 1 - rate * decay)
    torch._foreach_sub_(matrices, (steps * (rate * max(1, rows / columns) ** 0.5)).unbind())


@kernel
def _orthogonalise(x: Array) -> Array:
    rows, columns = x.shape
    gram, factor = empty_matrix(rows, rows), empty_matrix(rows, rows)
    flipped, out = empty_matrix(columns, rows), empty_matrix(rows, columns)
    for a, b, c in _NEWTON_SCHULZ:
        transpose(flipped, x)
        clear(gram)
        add_product(gram, x, flipped)
        clear(factor)
        add_product(factor, gram, gram)
        for i in range(rows):
            for j in range(0, rows, LANES):
                store(factor, i, j, each(b) * load(gram, i, j) + each(c) * load(factor, i, j))
            factor[i, i] += a
        clear(out)
        add_product(out, factor, x)
        x, out = out, x
    return x


@kernel
def _step(table: Array, rate: float, decay: float) -> None:
    """`step_in_torch`, for a table of matrices, each followed by its gradient and its momentum."""
    for k in range(0, len(table), 3):
        matrix, gradient = matrix_at(table, k), matrix_at(table, k + 1)
        momentum = matrix_at(table, k + 2)
        rows, columns = matrix.shape
        x, squares = empty_matrix(rows, columns), each(0)
        for i in range(rows):
            for j in range(0, columns, LANES):
                new = each(1 - _MOMENTUM) * load(gradient, i, j)
                store(momentum, i, j, new + each(_MOMENTUM) * load(momentum, i, j))
                store(x, i, j, new + each(_MOMENTUM) * load(momentum, i, j))
                squares += load(x, i, j) * load(x, i, j)
        scale = each(1 / max(np.sqrt(total(squares)), _LEAST_NORM))
        for i in range(rows):
            for j in range(0, columns, LANES):
                store(x, i, j, scale * load(x, i, j))
        x = _orthogonalise(transposed(x) if rows > columns else x)
        x = transposed(x) if rows > columns else x
        kept, length = each(1 - rate * decay), each(rate * np.sqrt(max(1, rows / columns)))
        for i in range(rows):
            for j in range(0, columns, LANES):
                store(matrix, i, j, kept * load(matrix, i, j) - length * load(x, i, j))


def _fits_the_kernel(tensor: Tensor) -> bool:
    plain = tensor.is_cpu and tensor.dtype == torch.float32 and tensor.is_contiguous()
    return plain and tensor.shape[0] % LANES == tensor.shape[1] % LANES == 0 and _kernel_agrees()


def _table(triples: Any) -> Array:
    return np.array([(x.data_ptr(), *x.shape) for triple in triples for x in triple])


@functools.cache
def _kernel_agrees() -> bool:
    """Whether the kernel steps as `step_in_torch` does, which a user may have edited."""
    ours = torch.randn(3, 2 * LANES, LANES, generator=torch.Generator().manual_seed(0))
    matrix, matrix.grad, momentum = ours.clone()
    _step(_table([ours]), 1.0, 0.5)
    step_in_torch([matrix], [momentum], 1.0, 0.5)
    if not (agrees := ours[::2].allclose(torch.stack([matrix, momentum]), atol=1e-3)):
        warnings.warn("Muon runs in torch, since its kernel takes other steps.", stacklevel=1)
    return agrees


class Muon(torch.optim.Optimizer):
    _replay: Callable[[], None]

    def __init__(self, matrices: list[Any], lr: float, weight_decay: float) -> None:
        super().__init__(matrices, {"lr": lr, "weight_decay": weight_decay})
        for matrix in matrices:
            self.state[matrix]["momentum"] = torch.zeros_like(matrix)
        self._in_torch = defaultdict[object, list[Any]](list)
        for matrix in filterfalse(_fits_the_kernel, matrices):
            self._in_torch[matrix.shape, matrix.dtype, matrix.device].append(matrix)
        self._rate = matrices[0].new_zeros((), dtype=torch.float32)
        self._recorded_for: list[float] = []
        # The rest are dealt out by their cost, for two threads.
        self._halves: list[list[Any]] = [[], []]
        for matrix in sorted(filter(_fits_the_kernel, matrices), key=_cost, reverse=True):
            min(self._halves, key=lambda half: sum(map(_cost, half))).append(matrix)

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        settings = float(group["lr"]), float(group["weight_decay"])
        if all(matrix.is_cuda for matrix in group["params"]):
            self._step_by_graph(*settings)
        else:
            self._step_in_torch(*settings)
        triples = ([(x, x.grad, self.state[x]["momentum"]) for x in half] for half in self._halves)
        in_parallel(_step, [(_table(half), *settings) for half in triples if half])

    def _step_in_torch(self, rate: Any, decay: float) -> None:
        for alike in self._in_torch.values():
            step_in_torch(alike, [self.state[matrix]["momentum"] for matrix in alike], rate, decay)

    def _step_by_graph(self, rate: float, decay: float) -> None:
        """The same as one CUDA graph, which holds while every tensor stays where it was."""
        matrices = self.param_groups[0]["params"]
        tensors = (y for x in matrices for y in (x, x.grad, self.state[x]["momentum"]))
        step = functools.partial(self._step_in_torch, self._rate.fill_(rate), decay)
        if (facts := [decay, *map(Tensor.data_ptr, tensors)]) == self._recorded_for:
            self._replay()
        else:
            step()
            self._replay, self._recorded_for = record(step)[0], facts


def _cost(matrix: Tensor) -> int:
    return matrix.numel() * min(matrix.shape)
