"""Running `Network.layers` with autograd: by the kernels on a CPU, and by graphs on a GPU."""

import functools
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from doublecross.agents.network import kernels
from doublecross.agents.network.cycles import LONGEST
from doublecross.agents.network.graphs import by_graphs
from doublecross.agents.network.outputs import MASKED
from doublecross.core.parallel import in_parallel
from doublecross.core.types import Array
from doublecross.envs.features import Features, split

# A batch is cut into pairs of parts. How many depends on it alone, so the threads change no sum.
_STRINGS_A_PAIR = 4000
_FEWEST_STRINGS = 200  # that are worth cutting


def by_kernels(x: Features[Tensor], parameters: Sequence[Tensor], learning: bool) -> Any:
    """Return what `Network.layers` does, and the function for the parameters' flat gradient."""
    rows = [(tensor.data_ptr(), *(1, *tensor.shape)[-2:]) for tensor in parameters]
    if rows[kernels.CYCLES][1] != LONGEST:  # it is told of none
        rows.insert(kernels.CYCLES, (0, 0, rows[0][2]))
    w = np.array(rows)
    arrays = Features(*(tensor.numpy() for tensor in x))
    strings = len(arrays.tokens)
    parts = split(arrays, 2 + 2 * (strings // _STRINGS_A_PAIR) if strings > _FEWEST_STRINGS else 1)
    logits = np.full(arrays.mask.shape, MASKED, np.float32)
    heads = np.empty((len(logits), 2), np.float32)
    vectors = np.empty((strings, w[kernels.TOKEN, 2]), np.float32)
    whole = np.empty((len(logits), w[kernels.VALUE, 2]), np.float32)

    def run(games: slice, strings: slice, part: Features[Array]) -> Any:
        outputs = logits[games], heads[games], vectors[strings], whole[games]
        kept = kernels.forward(w, tuple(part), outputs, learning)
        return games, strings, tuple(part), kept if learning else None

    done = in_parallel(run, parts)
    outputs = tuple(map(torch.from_numpy, (logits, *heads.T.copy(), vectors, whole)))
    return outputs, functools.partial(_gradient, w, done)


def _gradient(w: Array, parts: Sequence[Any], pulls: Sequence[Tensor]) -> Tensor:
    d_heads = torch.stack([*pulls[1:3]], 1).numpy()
    d_logits, d_strings, d_whole = (pulls[k].contiguous().numpy() for k in (0, 3, 4))
    sizes = w[:, 1] * w[:, 2]
    offsets = sizes.cumsum() - sizes

    def run(games: slice, strings: slice, part: Any, kept: Any) -> Array:
        flat = np.zeros(sizes.sum(), np.float32)
        d = np.column_stack([flat.ctypes.data + flat.itemsize * offsets, w[:, 1:]])
        given = d_logits[games], d_heads[games], d_strings[strings], d_whole[games]
        kernels.backward(w, d, part, given, kept)
        return flat

    return torch.from_numpy(functools.reduce(operator.iadd, in_parallel(run, parts)))


def run_fused(network: Any, x: Features[Tensor], parameters: Sequence[Tensor]) -> Any:
    """Return what `Network.layers` does. Nothing is checked."""
    learning, twin = torch.is_grad_enabled(), functools.partial(network.layers, x)
    if x.mask.is_cpu:
        run = functools.partial(by_kernels, x, parameters, learning)
    elif learning and not torch.are_deterministic_algorithms_enabled():  # padding changes sums
        run = functools.partial(by_graphs, network, x, parameters)
    else:
        return twin()
    return Fused.apply(run, twin, *parameters) if learning else run()[0]  # type: ignore[no-untyped-call]


class Fused(torch.autograd.Function):
    """`twin` gives the outputs in plain torch, for a gradient that must have one of its own."""

    @staticmethod
    def forward(ctx: Any, run: Callable[[], Any], twin: Callable[[], Any], *weights: Tensor) -> Any:
        outputs, ctx.gradient = run()
        ctx.twin = twin
        ctx.save_for_backward(*weights)
        return outputs

    @staticmethod
    def backward(ctx: Any, *pulls: Tensor) -> tuple[Tensor | None, ...]:
        weights = ctx.saved_tensors
        if torch.is_grad_enabled():
            wanted = [each for each in weights if each.requires_grad]
            found = iter(torch.autograd.grad(ctx.twin(), wanted, pulls, create_graph=True))
            return None, None, *(next(found) if p.requires_grad else None for p in weights)
        flat = ctx.gradient(pulls).split([each.numel() for each in weights])
        return None, None, *map(Tensor.view_as, flat, weights)
