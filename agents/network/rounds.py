"""A `Round` as one kernel, and its gradient as another. `Round.forward` is the slow twin."""

from typing import NamedTuple

import numpy as np

from doublecross.agents.network.simd import (
    LANES,
    add_product,
    add_row,
    clear,
    dot,
    each,
    empty_matrix,
    keep_where_positive,
    load,
    set_row,
    store,
    total,
    transposed,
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
    scales: Array  # [J, 1] that normalised it
    readings: Array  # [J, 2W] the gate, then the signal
    mixed: Array  # [S, W]


@inline
def _centre(rows: Array, row: int) -> None:
    sums = each(0)
    for c in range(0, rows.shape[1], LANES):
        sums += load(rows, row, c)
    mean = each(total(sums) / rows.shape[1])
    for c in range(0, rows.shape[1], LANES):
        store(rows, row, c, load(rows, row, c) - mean)


@lean
def _multiply_halves(product: Array, readings: Array) -> None:
    width = product.shape[1]
    for j in range(len(readings)):
        for c in range(0, width, LANES):
            store(product, j, c, load(readings, j, c) * load(readings, j, width + c))


@kernel
def round_forward(
    out: Array, strings: Array, ends: Array, junctions: Array, layers: Layers, trace: Trace
) -> None:
    """Fill in the strings' next vectors, and the trace."""
    heard, scales, readings, mixed = trace
    count, width = heard.shape
    for j in range(count):
        set_row(heard, j, layers.sides, junctions[j])
    for s in range(len(strings)):
        add_row(heard, ends[s, 0], strings, s)
        add_row(heard, ends[s, 1], strings, s)

    product, reply = empty_matrix(_BLOCK, width), empty_matrix(count, width)
    to_readings, to_reply = transposed(layers.junction), transposed(layers.reply)
    clear(reply[:1])  # row 0 stands for no junction, and gives no reply
    for first in range(1, count, _BLOCK):
        last = min(first + _BLOCK, count)
        for j in range(first, last):
            _centre(heard, j)
            scales[j, 0] = 1 / np.sqrt(dot(heard, j, heard, j) / width + _EPSILON)
            for c in range(0, width, LANES):
                store(heard, j, c, load(heard, j, c) * each(scales[j, 0]))
            set_row(readings, j, layers.junction_bias, 0)
        add_product(readings[first:last], heard[first:last], to_readings)
        _multiply_halves(product, readings[first:last])
        clear(reply[first:last])
        add_product(reply[first:last], product[: last - first], to_reply)

    to_mixed, to_out = transposed(layers.string), transposed(layers.update)
    for first in range(0, len(strings), _BLOCK):
        last = min(first + _BLOCK, len(strings))
        for s in range(first, last):
            for c in range(0, width, LANES):
                replies = load(reply, ends[s, 0], c) + load(reply, ends[s, 1], c)
                store(mixed, s, c, load(layers.string_bias, 0, c) + replies)
                store(out, s, c, load(strings, s, c))
        add_product(mixed[first:last], strings[first:last], to_mixed)
        keep_where_positive(mixed[first:last], mixed[first:last])
        add_product(out[first:last], mixed[first:last], to_out)


@kernel
def round_backward(
    d_strings: Array,
    strings: Array,
    ends: Array,
    junctions: Array,
    layers: Layers,
    trace: Trace,
    d: Layers,
) -> None:
    """Turn the gradient of the output into that of the strings, and add the parameters' to `d`."""
    count, width = trace.heard.shape
    room, wide_room = empty_matrix(_BLOCK, width), empty_matrix(_BLOCK, 2 * width)
    d_reply = empty_matrix(count, width)
    clear(d_reply)
    for first in range(0, len(strings), _BLOCK):
        last = min(first + _BLOCK, len(strings))
        d_mixed, mixed = room[: last - first], trace.mixed[first:last]
        add_product(d.update, d_strings[first:last].T, mixed)
        clear(d_mixed)
        add_product(d_mixed, d_strings[first:last], layers.update)
        keep_where_positive(d_mixed, mixed)
        for k, s in enumerate(range(first, last)):
            add_row(d_reply, ends[s, 0], d_mixed, k)
            add_row(d_reply, ends[s, 1], d_mixed, k)
            add_row(d.string_bias, 0, d_mixed, k)
        add_product(d.string, d_mixed.T, strings[first:last])
        add_product(d_strings[first:last], d_mixed, layers.string)

    d_heard = d_reply  # each block of one is used up before it becomes that of the other
    clear(d_heard[:1])
    for first in range(1, count, _BLOCK):
        last = min(first + _BLOCK, count)
        product = d_product = room[: last - first]
        readings, d_readings = trace.readings[first:last], wide_room[: last - first]
        _multiply_halves(product, readings)
        add_product(d.reply, d_reply[first:last].T, product)
        clear(d_product)
        add_product(d_product, d_reply[first:last], layers.reply)
        for k in range(last - first):
            for c in range(0, width, LANES):
                lanes = load(d_product, k, c)
                store(d_readings, k, c, lanes * load(readings, k, width + c))
                store(d_readings, k, width + c, lanes * load(readings, k, c))
            add_row(d.junction_bias, 0, d_readings, k)
        add_product(d.junction, d_readings.T, trace.heard[first:last])
        clear(d_heard[first:last])
        add_product(d_heard[first:last], d_readings, layers.junction)
        for j in range(first, last):
            along = each(dot(d_heard, j, trace.heard, j) / width)
            _centre(d_heard, j)
            for c in range(0, width, LANES):
                across = load(d_heard, j, c) - along * load(trace.heard, j, c)
                store(d_heard, j, c, across * each(trace.scales[j, 0]))
            add_row(d.sides, junctions[j], d_heard, j)

    for s in range(len(strings)):
        add_row(d_strings, s, d_heard, ends[s, 0])
        add_row(d_strings, s, d_heard, ends[s, 1])
