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
    """[K] By Tucker's theorem, some equilibrium gives each player either a weight or a loss.

    This finds the one in which the least of those is largest. All its variables are bounded, which
    keeps the program solvable however nearly deterministic the players are.
    """
    count = len(edges)
    zeros, ones = np.zeros((count, 1)), np.ones((count, 1))
    limits = np.block([[edges, zeros], [edges - np.eye(count), ones]])
    total, least = np.append(ones, 0), np.append(zeros, 1)
    weights = linprog(-least, limits, np.zeros(2 * count), [total], [1], (0, 1)).x[:count]
    return np.asarray(weights > -edges @ weights)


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
