"""Gumbel root sampling with sequential halving: a better policy from a few visits.

The method is that of Danihelka and others, "Policy improvement by planning with Gumbel" (2022).
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from doublecross.agents.search.tree import BatchedMCTS
from doublecross.core.types import Array

_FREE_VISITS = 50  # even one visit's values are trusted as if there had been this many more


class Choice(NamedTuple):
    """A line in each of N games, with the policy and the value behind it."""

    lines: Array  # [N]
    policy: Array  # [N, L]
    values: Array  # [N] for the movers


def gumbel_search(
    mcts: BatchedMCTS, visits: int, candidates: int, value_scale: float, rng: np.random.Generator
) -> Choice:
    """Draw some lines at each root, and halve them until one is left.

    Args:
        mcts: The trees to grow, one for each game.
        visits: The most visits to make from each root.
        candidates: How many lines to draw.
        value_scale: It turns values into logits, and so sets how far the search may overrule
            the evaluator.
        rng: The source of the Gumbel noise.

    Returns:
        For each game, the line that is left, the improved policy and its value.

    Raises:
        InputError: The evaluator returned NaN.
    """
    noisy = mcts.logits + rng.gumbel(size=mcts.logits.shape)
    lines, values, bonus = halve(mcts, noisy, visits, candidates, value_scale)
    policy = softmax(mcts.logits + bonus, 1)
    return Choice(lines, policy, (policy * values).sum(1))


def halve(
    mcts: BatchedMCTS, logits: Array, visits: int, candidates: int, value_scale: float | Array
) -> tuple[Array, Array, Array]:
    """Search the likeliest lines. Return the last one left [N], and `_completed`'s answer."""
    mask = mcts.mask
    running = np.argsort(-logits, axis=1)[:, : min(candidates, visits)]
    halvings = max(1, math.ceil(math.log2(running.shape[1])))
    for left in range(halvings, 0, -1):
        roots, places = np.nonzero(np.take_along_axis(mask, running, 1))
        width = running.shape[1]
        passes = min(max(1, visits // (left * width)), visits // width)
        for _ in range(passes):
            mcts.grow(roots, running[roots, places])
        visits -= passes * width
        values, bonus = _completed(mcts, value_scale)
        scores = np.take_along_axis(logits + bonus, running, 1)
        running = np.take_along_axis(running, np.argsort(-scores, axis=1)[:, : (width + 1) // 2], 1)
    return running[:, 0], values, bonus


def _completed(mcts: BatchedMCTS, value_scale: float | Array) -> tuple[Array, Array]:
    """Return a value for every line, and it as a logit. Untried lines get their root's value."""
    visits, values, _ = mcts.tried()
    weights = (softmax(mcts.logits, 1) + 1e-9) * (visits > 0)
    searched = (weights * values).sum(1) / weights.sum(1)
    root = (mcts.values + visits.sum(1) * searched) / (1 + visits.sum(1))
    values = np.where(visits > 0, values, root[:, None])
    return values, value_scale * (_FREE_VISITS + visits.max(1, keepdims=True)) * values
