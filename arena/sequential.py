"""A sequential test of "is A stronger than B?" that stops as soon as the games can say."""

import math
from dataclasses import dataclass

import numpy as np

from doublecross.core.types import Array

_FIRST_VARIANCE = 1 / 8  # of the score in two independent, even games
_MOST_AT_RISK = 0.75  # of the wealth, on one pair of games


def _log_wealth(gains: Array, worst: float, edge: float, variances: Array) -> float:
    """What comes of staking on each gain in turn, at the rate that suits a mean gain of `edge`.

    No gain is below minus `worst`. If their true mean is zero or less, the bets are at best fair,
    so the wealth ever multiplies by k with a chance of at most 1 / k (Ville's inequality).
    """
    stakes = np.minimum(edge / (variances + edge**2), _MOST_AT_RISK / worst)
    return float(np.log1p(stakes * gains).sum())


@dataclass(frozen=True)
class SequentialTest:
    """A test of "equal" against "`elo` stronger", by betting against each of them.

    It calls an equal player stronger, or one that is `elo` stronger not, at most `error` of the
    time each. That holds for any gap, any share of draws, and however often it is looked at.
    """

    elo: float = 30
    error: float = 0.05

    @property
    def bound(self) -> float:
        return math.log(1 / self.error)

    def evidence(self, points: Array) -> float:
        """From A's points in games that pair up: above 0 for "stronger", and below 0 against."""
        scores = points[: len(points) // 2 * 2].reshape(-1, 2).mean(1)
        stronger = 1 / (1 + 10 ** (-self.elo / 400))
        edge = stronger - 0.5
        # Each stake may depend on earlier pairs alone.
        counts = np.arange(1, len(scores) + 1)
        means = (0.5 + np.cumsum(scores) - scores) / counts
        squares = (scores - means) ** 2
        variances = (_FIRST_VARIANCE + np.cumsum(squares) - squares) / counts
        against_equal = _log_wealth(scores - 0.5, 0.5, edge, variances)
        against_stronger = _log_wealth(stronger - scores, 1 - stronger, edge, variances)
        return max(max(against_equal, 0.0), -max(against_stronger, 0.0), key=abs)

    def verdict(self, points: Array) -> str:
        """Return `stronger`, `not stronger` or `undecided`."""
        evidence = self.evidence(points)
        if abs(evidence) < self.bound:
            return "undecided"
        return "stronger" if evidence > 0 else "not stronger"
