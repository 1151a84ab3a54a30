"""Running `Network.layers` on the CPU by the kernels, on several threads, with autograd."""

import functools
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from doublecross.agents.network import kernels
from doublecross.agents.network.cycles import LONGEST
from doublecross.agents.network.outputs import MASKED
from doublecross.core.parallel import in_parallel
from doublecross.core.types import Array
from doublecross.envs.features import Features, split

# A batch is cut into pairs of parts. How many depends on it alone, so the threads change no sum.
_STRINGS_A_PAIR = 4000
_FEWEST_STRINGS = 200  # that are worth cutting


def _forward(x: Features[Tensor], parameters: Sequence[Tensor], learning: bool) -> tuple[Any, Any]:
    """Return the outputs, and all that their gradient needs."""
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

    work = w, in_parallel(run, parts)
    return tuple(map(torch.from_numpy, (logits, *heads.T.copy(), vectors, whole))), work


def run_fused(x: Features[Tensor], parameters: Sequence[Tensor], twin: Callable[[], Any]) -> Any:
    """Return what `Network.layers` does. Nothing is checked.

    `twin` gives the same in torch, for a gradient that must have a gradient of its own.
    """
    if not torch.is_grad_enabled():
        return _forward(x, parameters, learning=False)[0]
    return Fused.apply(x, twin, *parameters)  # type: ignore[no-untyped-call]


class Fused(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Features[Tensor], twin: Callable[[], Any], *parameters: Tensor) -> Any:
        outputs, ctx.work = _forward(x, parameters, learning=True)
        ctx.twin = twin
        ctx.save_for_backward(*parameters)
        return outputs

    @staticmethod
    def backward(ctx: Any, *d_outputs: Tensor) -> tuple[Tensor | None, ...]:
        parameters = ctx.saved_tensors
        if torch.is_grad_enabled():
            wanted = [parameter for parameter in parameters if parameter.requires_grad]
            found = iter(torch.autograd.grad(ctx.twin(), wanted, d_outputs, create_graph=True))
            return None, None, *(next(found) if p.requires_grad else None for p in parameters)
        w, parts = ctx.work
        d_heads = torch.stack(d_outputs[1:3], 1).numpy()
        d_logits, d_strings, d_whole = (d_outputs[k].contiguous().numpy() for k in (0, 3, 4))
        sizes = w[:, 1] * w[:, 2]
        offsets = sizes.cumsum() - sizes

        def run(games: slice, strings: slice, part: Any, kept: Any) -> Array:
            flat = np.zeros(sizes.sum(), np.float32)
            d = np.column_stack([flat.ctypes.data + flat.itemsize * offsets, w[:, 1:]])
            given = d_logits[games], d_heads[games], d_strings[strings], d_whole[games]
            kernels.backward(w, d, part, given, kept)
            return flat

        flat = torch.from_numpy(functools.reduce(operator.iadd, in_parallel(run, parts)))
        return None, None, *map(Tensor.view_as, flat.split(sizes[sizes > 0].tolist()), parameters)
