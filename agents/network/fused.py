"""A `Round` as one kernel, and its gradient as another. `Round.forward` is the slow twin.

Torch writes every intermediate matrix out to memory, and on a CPU that costs more than the sums.
"""

from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from doublecross.agents.network.simd import (
    LANES,
    add_product,
    each,
    if_positive,
    load,
    new_matrix,
    store,
    total,
)
from doublecross.core.jit import inline, kernel
from doublecross.core.types import Array

_EPSILON = 1e-5  # layer_norm's


class Layers(NamedTuple):
    """A round's parameters in their order, or their gradients. Biases are [1, ...]."""

    sides: Array
    junction: Array
    junction_bias: Array
    reply: Array
    string: Array
    string_bias: Array
    update: Array


class Trace(NamedTuple):
    """What the gradient needs from the way forward."""

    heard: Array  # [J, W] normalised
    scales: Array  # [J] that normalised it
    readings: Array  # [J, 2W] the gate, then the signal
    product: Array  # [J, W]
    mixed: Array  # [S, W]


@inline
def _add_row(target: Array, to: int, source: Array, row: int) -> None:
    for c in range(0, source.shape[1], LANES):
        store(target, to, c, load(target, to, c) + load(source, row, c))


@inline
def _mean_product(a: Array, b: Array, row: int) -> Any:
    sums = each(0)
    for c in range(0, a.shape[1], LANES):
        sums += load(a, row, c) * load(b, row, c)
    return total(sums) / a.shape[1]


@inline
def _centre(rows: Array, row: int) -> None:
    sums = each(0)
    for c in range(0, rows.shape[1], LANES):
        sums += load(rows, row, c)
    mean = each(total(sums) / rows.shape[1])
    for c in range(0, rows.shape[1], LANES):
        store(rows, row, c, load(rows, row, c) - mean)


@kernel
def _copy(matrix: Array) -> Array:
    """The matrix laid out as `add_product` wants its right-hand side."""
    out = new_matrix(*matrix.shape)
    for row in range(len(out)):
        for c in range(out.shape[1]):
            out[row, c] = matrix[row, c]
    return out


@kernel
def _forward(strings: Array, ends: Array, junctions: Array, layers: Layers) -> tuple[Array, Trace]:
    count, width = len(junctions), strings.shape[1]
    heard = new_matrix(count, width)
    for s in range(len(strings)):
        _add_row(heard, ends[s, 0], strings, s)
        _add_row(heard, ends[s, 1], strings, s)
    scales = np.empty(count, np.float32)
    readings = new_matrix(count, 2 * width)
    for j in range(count):
        _add_row(heard, j, layers.sides, junctions[j])
        _centre(heard, j)
        scales[j] = 1 / np.sqrt(_mean_product(heard, heard, j) + _EPSILON)
        for c in range(0, width, LANES):
            store(heard, j, c, load(heard, j, c) * each(scales[j]))
        _add_row(readings, j, layers.junction_bias, 0)
    add_product(readings, heard, _copy(layers.junction.T))

    product = new_matrix(count, width)
    for j in range(1, count):  # row 0 stands for no junction, and gives no reply
        for c in range(0, width, LANES):
            store(product, j, c, load(readings, j, c) * load(readings, j, width + c))
    reply = new_matrix(count, width)
    add_product(reply, product, _copy(layers.reply.T))

    mixed = new_matrix(len(strings), width)
    add_product(mixed, strings, _copy(layers.string.T))
    out = new_matrix(len(strings), width)
    for s in range(len(strings)):
        for c in range(0, width, LANES):
            replies = load(reply, ends[s, 0], c) + load(reply, ends[s, 1], c)
            lanes = load(mixed, s, c) + load(layers.string_bias, 0, c) + replies
            store(mixed, s, c, if_positive(lanes, lanes))
            store(out, s, c, load(strings, s, c))
    add_product(out, mixed, _copy(layers.update.T))
    return out, Trace(heard, scales, readings, product, mixed)


@kernel
def _backward(
    d_out: Array,
    strings: Array,
    ends: Array,
    junctions: Array,
    layers: Layers,
    trace: Trace,
    d: Layers,
) -> Array:
    """Add the parameters' gradients to `d`, and return that of the strings."""
    count, width = trace.heard.shape
    add_product(d.update, d_out.T, trace.mixed)
    d_mixed = new_matrix(len(strings), width)
    add_product(d_mixed, d_out, _copy(layers.update))
    d_reply = new_matrix(count, width)
    for s in range(len(strings)):
        for c in range(0, width, LANES):
            store(d_mixed, s, c, if_positive(load(trace.mixed, s, c), load(d_mixed, s, c)))
        _add_row(d_reply, ends[s, 0], d_mixed, s)
        _add_row(d_reply, ends[s, 1], d_mixed, s)
        _add_row(d.string_bias, 0, d_mixed, s)
    add_product(d.string, d_mixed.T, strings)

    add_product(d.reply, d_reply.T, trace.product)
    d_product = new_matrix(count, width)
    add_product(d_product, d_reply, _copy(layers.reply))
    d_readings = new_matrix(count, 2 * width)
    for j in range(1, count):
        for c in range(0, width, LANES):
            lanes = load(d_product, j, c)
            store(d_readings, j, c, lanes * load(trace.readings, j, width + c))
            store(d_readings, j, width + c, lanes * load(trace.readings, j, c))
        _add_row(d.junction_bias, 0, d_readings, j)
    add_product(d.junction, d_readings.T, trace.heard)

    d_heard = new_matrix(count, width)
    add_product(d_heard, d_readings, _copy(layers.junction))
    for j in range(1, count):
        along = each(_mean_product(d_heard, trace.heard, j))
        _centre(d_heard, j)
        for c in range(0, width, LANES):
            across = load(d_heard, j, c) - along * load(trace.heard, j, c)
            store(d_heard, j, c, across * each(trace.scales[j]))
        _add_row(d.sides, junctions[j], d_heard, j)

    d_strings = new_matrix(len(strings), width)
    for s in range(len(strings)):
        for c in range(0, width, LANES):
            at_ends = load(d_heard, ends[s, 0], c) + load(d_heard, ends[s, 1], c)
            store(d_strings, s, c, load(d_out, s, c) + at_ends)
    add_product(d_strings, d_mixed, _copy(layers.string))
    return d_strings


def _arrays(tensors: Any) -> Layers:
    return Layers(*(np.atleast_2d(tensor.detach().numpy()) for tensor in tensors))


class FusedRound(torch.autograd.Function):
    """Takes `Round.forward`'s arguments, then the round's parameters. Nothing is checked."""

    @staticmethod
    def forward(
        ctx: Any, strings: Tensor, ends: Tensor, junctions: Tensor, *layers: Tensor
    ) -> Tensor:
        ctx.inputs = strings.detach().numpy(), ends.numpy(), junctions.numpy(), _arrays(layers)
        ctx.layers = layers
        out, ctx.trace = _forward(*ctx.inputs)
        return torch.from_numpy(out)

    @staticmethod
    def backward(ctx: Any, d_out: Tensor) -> tuple[Tensor | None, ...]:
        d_layers = [torch.zeros_like(layer) for layer in ctx.layers]
        strings, ends, junctions, layers = ctx.inputs
        d_strings = _backward(
            d_out.contiguous().numpy(),
            strings,
            ends,
            junctions,
            layers,
            ctx.trace,
            _arrays(d_layers),
        )
        return torch.from_numpy(d_strings), None, None, *d_layers
