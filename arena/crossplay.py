"""What a table of scores says that ratings cannot: its equilibrium, and its cycles."""

import numpy as np
from scipy.optimize import linprog, minimize
from scipy.special import logsumexp, softmax

from doublecross.core.types import Array

MAX_CYCLES = 100


def nash(scores: Array) -> Array:
    """[K] the mixture of most entropy against which no player scores over a half.

    `scores` [K, K] has each row's score against each column. With the most entropy the equilibrium
    is unique, and equal players share their weight (Balduzzi and others, "Re-evaluating
    evaluation", 2018).
    """
    edges = scores - 0.5
    used = _in_some_equilibrium(edges)
    edges = edges[:, used]

    def dual(prices: Array) -> tuple[float, Array]:
        return logsumexp(-prices @ edges), -edges @ softmax(-prices @ edges)

    start, bounds = np.zeros(len(edges)), [(0, None)] * len(edges)
    exactly = {"ftol": 0, "gtol": 1e-10}
    prices = minimize(dual, start, jac=True, method="L-BFGS-B", bounds=bounds, options=exactly).x
    weights = np.zeros(len(scores))
    weights[used] = softmax(-prices @ edges)
    return weights


def _in_some_equilibrium(edges: Array) -> Array:
    """[K] Scale an equilibrium freely, and count its weights up to 1 each. The most is wanted."""
    count = len(edges)
    eye = np.eye(count)
    limits = np.block([[edges, 0 * eye], [-eye, eye]])
    bounds = [(0, None)] * count + [(0, 1)] * count
    found = linprog(np.repeat([0, -1], count), limits, np.zeros(2 * count), bounds=bounds)
    return np.asarray(found.x[count:] > 0.5)


def cycles(least: Array) -> list[tuple[int, int, int]]:
    """Return the threes in which each surely beats the next, the surest first.

    `least` [K, K] has the low end of the interval of each row's score against each column.
    """
    beats = least > 0.5
    found = []
    for a in range(len(least)):
        later = np.arange(len(least)) > a
        b, c = np.nonzero((beats[a] & later)[:, None] & beats & (beats[:, a] & later))
        sureness = np.minimum.reduce([least[a, b], least[b, c], least[c, a]])
        found += [(-x, a, int(y), int(z)) for x, y, z in zip(sureness, b, c, strict=True)]
    return [(a, b, c) for _, a, b, c in sorted(found)[:MAX_CYCLES]]
