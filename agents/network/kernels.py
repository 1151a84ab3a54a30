"""`Network.layers` as one kernel, and its gradient as another. That method is the slow twin.

Torch writes every intermediate matrix out to memory, and returns to Python between any two. On a
CPU that costs more than the sums. Here `w` is a table [P, 3] with each parameter's address, rows
and columns, and `d` is the same for their gradients. Nothing is checked.
"""

from typing import Any

import numpy as np

from doublecross.agents.network.cycles import LONGEST, trace_cycles
from doublecross.agents.network.rounds import Layers, Trace, round_backward, round_forward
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
    matrix_at,
    set_row,
    store,
    transposed,
)
from doublecross.core.jit import kernel, lean
from doublecross.core.types import Array
from doublecross.envs.features import ROLES, SUMMARY, TOKENS

SCALE = 1 / 8  # of a string's length, and of a sum over strings
# The table's rows are in the order of `parameter_shapes`. A linear layer's bias follows it.
LENGTH, CYCLES, TOKEN, ROUNDS = range(4)
CONTEXT, BROADCAST, FIRST, SECOND, QUESTION, ANSWER, POLICY, VALUE, MARGIN = range(-18, 0, 2)
_PER_ROUND = len(Layers._fields)


def parameter_shapes(width: int, rounds: int, hidden: int, cycles: bool) -> dict[str, Any]:
    """Return the name and the shape of each parameter that the kernels read."""

    def linear(name: str, inputs: int, outputs: int) -> dict[str, Any]:
        return {f"{name}.weight": (outputs, inputs), f"{name}.bias": (outputs,)}

    a_round = {"sides.weight": (5, width)} | linear("junction", width, 2 * width)
    a_round |= {"reply.weight": (width, width)} | linear("string", width, width)
    a_round |= {"update.weight": (width, width)}
    return {
        "length": (width,),
        **({"cycles": (LONGEST, width)} if cycles else {}),
        "token.weight": (TOKENS, width),
        **{f"rounds.{k}.{name}": x for k in range(rounds) for name, x in a_round.items()},
        **linear("context", width + SUMMARY, hidden) | linear("broadcast", hidden, width),
        **linear("trunk.0", width + hidden, hidden) | linear("trunk.2", hidden, hidden),
        **linear("question", hidden, width) | linear("answer", width, width),
        **linear("policy", width, ROLES) | linear("value", hidden, 1) | linear("margin", hidden, 1),
    }


@kernel
def _layers(w: Array, number: int) -> Layers:
    k = ROUNDS + number * _PER_ROUND
    junction = matrix_at(w, k), matrix_at(w, k + 1), matrix_at(w, k + 2), matrix_at(w, k + 3)
    return Layers(*junction, matrix_at(w, k + 4), matrix_at(w, k + 5), matrix_at(w, k + 6))


@kernel
def _share(rows: Array, number: int, count: int) -> Array:
    """A round's `count` rows of a matrix. If it has too few for all rounds, they take turns."""
    first = number * count % len(rows)
    return rows[first : first + count]


@kernel
def _trace(traces: Trace, number: int, junctions: int, strings: int) -> Trace:
    return Trace(
        _share(traces.heard, number, junctions),
        _share(traces.scales, number, junctions),
        _share(traces.readings, number, junctions),
        _share(traces.mixed, number, strings),
    )


@lean
def _add(target: Array, to: int, source: Array, row: int, factor: float) -> None:
    """Add a multiple of a row to another, as far as both go."""
    for c in range(0, min(target.shape[1], source.shape[1]), LANES):
        store(target, to, c, load(target, to, c) + each(factor) * load(source, row, c))


@kernel
def _zeros(rows: int, columns: int) -> Array:
    out = empty_matrix(rows, columns)
    clear(out)
    return out


@kernel
def _pooled_beside(strings: Array, games: Array, other: Array) -> Array:
    """[N, W + X] the sum of each game's strings, and then its row of `other` [N, X]."""
    width = strings.shape[1]
    out = _zeros(len(other), width + other.shape[1])
    for s in range(len(strings)):
        _add(out, games[s], strings, s, SCALE)
    for game in range(len(other)):
        for c in range(0, other.shape[1], LANES):
            store(out, game, width + c, load(other, game, c))
    return out


@kernel
def _linear(w: Array, layer: int, x: Array) -> Array:
    bias = matrix_at(w, layer + 1)
    out = empty_matrix(len(x), bias.shape[1])
    for row in range(len(x)):
        set_row(out, row, bias, 0)
    add_product(out, x, transposed(matrix_at(w, layer)))
    return out


@kernel
def _linear_backward(w: Array, d: Array, layer: int, x: Array, d_out: Array) -> Array:
    add_product(matrix_at(d, layer), d_out.T, x)
    d_bias, d_x = matrix_at(d, layer + 1), _zeros(*x.shape)
    for row in range(len(x)):
        add_row(d_bias, 0, d_out, row)
    add_product(d_x, d_out, matrix_at(w, layer))
    return d_x


@kernel
def forward(w: Array, x: Any, outputs: Any, learning: bool) -> Any:
    """Fill in the logits within the mask, the values and margins [N, 2], and the last vectors.

    `x` is `Features` as a plain tuple. If `learning`, what this returns will do for `backward`.
    """
    tokens, lengths, ends, games, junctions, slots, summary, mask = x
    logits, heads, last_strings, whole = outputs
    count, width = len(tokens), w[TOKEN, 2]
    rounds = (len(w) + CONTEXT - ROUNDS) // _PER_ROUND
    kept = rounds if learning else 1
    vectors = empty_matrix((kept + 1) * count, width)
    traces = Trace(
        empty_matrix(kept * len(junctions), width),
        empty_matrix(kept * len(junctions), 1),
        empty_matrix(kept * len(junctions), 2 * width),
        empty_matrix(kept * count, width),
    )

    strings = vectors[:count]
    for s in range(count):
        set_row(strings, s, matrix_at(w, TOKEN), tokens[s])
        _add(strings, s, matrix_at(w, LENGTH), 0, SCALE * lengths[s])
    cycles = trace_cycles(ends if w[CYCLES, 1] else ends[:0], len(junctions))
    add_product(strings, cycles, matrix_at(w, CYCLES))

    before = context = summary
    for number in range(rounds):
        if number == rounds - 1:
            before = _pooled_beside(strings, games, summary)
            context = _linear(w, CONTEXT, before)
            keep_where_positive(context, context)
            broadcast = _linear(w, BROADCAST, context)
            for s in range(count):
                add_row(strings, s, broadcast, games[s])
        out = _share(vectors, number + 1, count)
        trace = _trace(traces, number, len(junctions), count)
        round_forward(out, strings, ends, junctions, _layers(w, number), trace)
        strings = out

    after = _pooled_beside(strings, games, context)
    first = _linear(w, FIRST, after)
    keep_where_positive(first, first)
    second = _linear(w, SECOND, first)
    keep_where_positive(second, second)
    for game in range(len(whole)):
        set_row(whole, game, second, game)
        add_row(whole, game, context, game)
        for head, layer in enumerate((VALUE, MARGIN)):
            heads[game, head] = (
                dot(whole, game, matrix_at(w, layer), 0) + matrix_at(w, layer + 1)[0, 0]
            )

    question, asked = _linear(w, QUESTION, whole), _linear(w, ANSWER, strings)
    for s in range(count):
        add_row(asked, s, question, games[s])
        set_row(last_strings, s, strings, s)
    keep_where_positive(asked, asked)
    policy, bias = matrix_at(w, POLICY), matrix_at(w, POLICY + 1)
    for game in range(len(mask)):
        for line in range(mask.shape[1]):
            if mask[game, line]:
                s, role = slots[game, line] // ROLES, slots[game, line] % ROLES
                logits[game, line] = dot(asked, s, policy, role) + bias[0, role]
    return vectors, cycles, before, context, after, first, second, whole, asked, *traces[:]


@kernel
def backward(w: Array, d: Array, x: Any, d_outputs: Any, kept: Any) -> None:
    """Add the parameters' gradients to `d`, given those of the outputs, and `forward`'s result."""
    tokens, lengths, ends, games, junctions, slots, _, mask = x
    vectors, cycles, before, context, after, first, second, whole, asked = kept[:9]
    traces = Trace(*kept[9:])
    d_logits, d_heads, d_last_strings, d_given_whole = d_outputs
    count, width = asked.shape
    rounds = len(vectors) // count - 1

    d_asked = _zeros(count, width)
    policy, d_policy, d_bias = matrix_at(w, POLICY), matrix_at(d, POLICY), matrix_at(d, POLICY + 1)
    for game in range(len(mask)):
        for line in range(mask.shape[1]):
            if mask[game, line]:
                s, role = slots[game, line] // ROLES, slots[game, line] % ROLES
                _add(d_asked, s, policy, role, np.float64(d_logits[game, line]))
                _add(d_policy, role, asked, s, np.float64(d_logits[game, line]))
                d_bias[0, role] += d_logits[game, line]
    keep_where_positive(d_asked, asked)
    d_question = _zeros(len(whole), width)
    for s in range(count):
        add_row(d_question, games[s], d_asked, s)
    d_strings = _linear_backward(w, d, ANSWER, _share(vectors, rounds, count), d_asked)
    d_whole = _linear_backward(w, d, QUESTION, whole, d_question)

    d_context = empty_matrix(*whole.shape)
    for game in range(len(whole)):
        add_row(d_whole, game, d_given_whole, game)
        for head, layer in enumerate((VALUE, MARGIN)):
            _add(d_whole, game, matrix_at(w, layer), 0, np.float64(d_heads[game, head]))
            _add(matrix_at(d, layer), 0, whole, game, np.float64(d_heads[game, head]))
            matrix_at(d, layer + 1)[0, 0] += d_heads[game, head]
        set_row(d_context, game, d_whole, game)
    keep_where_positive(d_whole, second)
    d_first = _linear_backward(w, d, SECOND, first, d_whole)
    keep_where_positive(d_first, first)
    d_after = _linear_backward(w, d, FIRST, after, d_first)
    for s in range(count):
        _add(d_strings, s, d_after, games[s], SCALE)
        add_row(d_strings, s, d_last_strings, s)

    for number in range(rounds - 1, -1, -1):
        strings = _share(vectors, number, count)
        trace = _trace(traces, number, len(junctions), count)
        round_backward(
            d_strings, strings, ends, junctions, _layers(w, number), trace, _layers(d, number)
        )
        if number == rounds - 1:
            d_broadcast = _zeros(len(whole), width)
            for s in range(count):
                add_row(d_broadcast, games[s], d_strings, s)
            d_more = _linear_backward(w, d, BROADCAST, context, d_broadcast)
            for game in range(len(whole)):
                for c in range(0, whole.shape[1], LANES):
                    more = load(d_more, game, c) + load(d_after, game, width + c)
                    store(d_context, game, c, load(d_context, game, c) + more)
            keep_where_positive(d_context, context)
            d_before = _linear_backward(w, d, CONTEXT, before, d_context)
            for s in range(count):
                _add(d_strings, s, d_before, games[s], SCALE)

    for s in range(count):
        add_row(matrix_at(d, TOKEN), tokens[s], d_strings, s)
        _add(matrix_at(d, LENGTH), 0, d_strings, s, SCALE * lengths[s])
    if w[CYCLES, 1]:
        add_product(matrix_at(d, CYCLES), cycles.T, d_strings)
