"""Running a plain `Network` on the CPU by its kernels, on several threads, with autograd."""

import functools
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from doublecross.agents.network import kernels
from doublecross.agents.network.cycles import LONGEST
from doublecross.core.parallel import in_parallel
from doublecross.core.types import Array
from doublecross.envs.features import Features, split

# Finite, unlike minus infinity, so that entropy and gradients are too.
MASKED = -1e9
# A batch is cut into pairs of parts. How many depends on it alone, so the threads change no sum.
_STRINGS_A_PAIR = 4000
_FEWEST_STRINGS = 200  # that are worth cutting


def anatomy(module: nn.Module) -> tuple[list[Any], list[Tensor]]:
    """Return all that the kernels assume of a module, and its parameters.

    Hooks, pruning, another layer or another device all change the first.
    """
    facts: list[Any] = []
    parameters = []
    waiting = [module]
    while waiting:
        inner = vars(layer := waiting.pop())
        hooked = inner["_forward_hooks"] or inner["_forward_pre_hooks"] or inner["_backward_hooks"]
        facts += type(layer), not (hooked or inner["_backward_pre_hooks"] or "forward" in inner)
        for name, tensor in inner["_parameters"].items():
            if tensor is not None:
                facts += name, tensor.shape, tensor.dtype, tensor.is_cpu, tensor.is_contiguous()
                parameters.append(tensor)
        waiting += reversed(inner["_modules"].values())
    return facts, parameters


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

    def run(games: slice, part: Features[Array]) -> Any:
        kept = kernels.forward(w, tuple(part), logits[games], heads[games], learning)
        return games, tuple(part), kept if learning else None

    work = w, in_parallel(run, parts)
    return tuple(map(torch.from_numpy, (logits, *heads.T.copy()))), work


def run_fused(x: Features[Tensor], parameters: Sequence[Tensor], twin: Callable[[], Any]) -> Any:
    """Return masked logits, values and margins. Nothing is checked.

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
        d_logits, d_heads = d_outputs[0].contiguous().numpy(), torch.stack(d_outputs[1:], 1).numpy()
        sizes = w[:, 1] * w[:, 2]
        offsets = sizes.cumsum() - sizes

        def run(games: slice, part: Any, kept: Any) -> Array:
            flat = np.zeros(sizes.sum(), np.float32)
            d = np.column_stack([flat.ctypes.data + flat.itemsize * offsets, w[:, 1:]])
            kernels.backward(w, d, part, d_logits[games], d_heads[games], kept)
            return flat

        flat = torch.from_numpy(functools.reduce(operator.iadd, in_parallel(run, parts)))
        return None, None, *map(Tensor.view_as, flat.split(sizes[sizes > 0].tolist()), parameters)
