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
    empty_matrix,
    if_positive,
    load,
    store,
    total,
)
from doublecross.core.jit import inline, kernel, lean
from doublecross.core.types import Array

_EPSILON = 1e-5  # layer_norm's
_BLOCK = 96  # rows that go through every layer together, while they are in the nearest cache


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


@inline
def _set_row(target: Array, to: int, source: Array, row: int) -> None:
    for c in range(0, source.shape[1], LANES):
        store(target, to, c, load(source, row, c))


@lean
def _clear(rows: Array) -> None:
    for row in range(len(rows)):
        for c in range(0, rows.shape[1], LANES):
            store(rows, row, c, each(0))


@lean
def _multiply_halves(product: Array, readings: Array) -> None:
    width = product.shape[1]
    for j in range(len(readings)):
        for c in range(0, width, LANES):
            store(product, j, c, load(readings, j, c) * load(readings, j, width + c))


@kernel
def _copy(matrix: Array) -> Array:
    """The matrix laid out as `add_product` wants its right-hand side."""
    out = empty_matrix(*matrix.shape)
    for row in range(len(out)):
        for c in range(out.shape[1]):
            out[row, c] = matrix[row, c]
    return out


@kernel
def _forward(strings: Array, ends: Array, junctions: Array, layers: Layers) -> tuple[Array, Trace]:
    count, width = len(junctions), strings.shape[1]
    heard = empty_matrix(count, width)
    for j in range(count):
        _set_row(heard, j, layers.sides, junctions[j])
    for s in range(len(strings)):
        _add_row(heard, ends[s, 0], strings, s)
        _add_row(heard, ends[s, 1], strings, s)

    scales, readings = np.empty(count, np.float32), empty_matrix(count, 2 * width)
    product, reply = empty_matrix(_BLOCK, width), empty_matrix(count, width)
    to_readings, to_reply = _copy(layers.junction.T), _copy(layers.reply.T)
    _clear(reply[:1])  # row 0 stands for no junction, and gives no reply
    for first in range(1, count, _BLOCK):
        last = min(first + _BLOCK, count)
        for j in range(first, last):
            _centre(heard, j)
            scales[j] = 1 / np.sqrt(_mean_product(heard, heard, j) + _EPSILON)
            for c in range(0, width, LANES):
                store(heard, j, c, load(heard, j, c) * each(scales[j]))
            _set_row(readings, j, layers.junction_bias, 0)
        add_product(readings[first:last], heard[first:last], to_readings)
        _multiply_halves(product, readings[first:last])
        _clear(reply[first:last])
        add_product(reply[first:last], product[: last - first], to_reply)

    mixed, out = empty_matrix(len(strings), width), empty_matrix(len(strings), width)
    to_mixed, to_out = _copy(layers.string.T), _copy(layers.update.T)
    for first in range(0, len(strings), _BLOCK):
        last = min(first + _BLOCK, len(strings))
        for s in range(first, last):
            for c in range(0, width, LANES):
                replies = load(reply, ends[s, 0], c) + load(reply, ends[s, 1], c)
                store(mixed, s, c, load(layers.string_bias, 0, c) + replies)
        add_product(mixed[first:last], strings[first:last], to_mixed)
        for s in range(first, last):
            _set_row(out, s, strings, s)
            for c in range(0, width, LANES):
                store(mixed, s, c, if_positive(load(mixed, s, c), load(mixed, s, c)))
        add_product(out[first:last], mixed[first:last], to_out)
    return out, Trace(heard, scales, readings, mixed)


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
    room, wide_room = empty_matrix(_BLOCK, width), empty_matrix(_BLOCK, 2 * width)
    d_strings, d_reply = empty_matrix(len(strings), width), empty_matrix(count, width)
    _clear(d_reply)
    for first in range(0, len(strings), _BLOCK):
        last = min(first + _BLOCK, len(strings))
        d_mixed, mixed = room[: last - first], trace.mixed[first:last]
        add_product(d.update, d_out[first:last].T, mixed)
        _clear(d_mixed)
        add_product(d_mixed, d_out[first:last], layers.update)
        for k, s in enumerate(range(first, last)):
            for c in range(0, width, LANES):
                store(d_mixed, k, c, if_positive(load(mixed, k, c), load(d_mixed, k, c)))
            _add_row(d_reply, ends[s, 0], d_mixed, k)
            _add_row(d_reply, ends[s, 1], d_mixed, k)
            _add_row(d.string_bias, 0, d_mixed, k)
            _set_row(d_strings, s, d_out, s)
        add_product(d.string, d_mixed.T, strings[first:last])
        add_product(d_strings[first:last], d_mixed, layers.string)

    d_heard = d_reply  # each block of one is used up before it becomes that of the other
    _clear(d_heard[:1])
    for first in range(1, count, _BLOCK):
        last = min(first + _BLOCK, count)
        product = d_product = room[: last - first]
        readings, d_readings = trace.readings[first:last], wide_room[: last - first]
        _multiply_halves(product, readings)
        add_product(d.reply, d_reply[first:last].T, product)
        _clear(d_product)
        add_product(d_product, d_reply[first:last], layers.reply)
        for k in range(last - first):
            for c in range(0, width, LANES):
                lanes = load(d_product, k, c)
                store(d_readings, k, c, lanes * load(readings, k, width + c))
                store(d_readings, k, width + c, lanes * load(readings, k, c))
            _add_row(d.junction_bias, 0, d_readings, k)
        add_product(d.junction, d_readings.T, trace.heard[first:last])
        _clear(d_heard[first:last])
        add_product(d_heard[first:last], d_readings, layers.junction)
        for j in range(first, last):
            along = each(_mean_product(d_heard, trace.heard, j))
            _centre(d_heard, j)
            for c in range(0, width, LANES):
                across = load(d_heard, j, c) - along * load(trace.heard, j, c)
                store(d_heard, j, c, across * each(trace.scales[j]))
            _add_row(d.sides, junctions[j], d_heard, j)

    for s in range(len(strings)):
        _add_row(d_strings, s, d_heard, ends[s, 0])
        _add_row(d_strings, s, d_heard, ends[s, 1])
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
