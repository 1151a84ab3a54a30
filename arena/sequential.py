"""A sequential test of "is A stronger than B?" that stops as soon as the games can say."""

import math
from dataclasses import dataclass

import numpy as np

from doublecross.core.types import Array

_SCORES = np.linspace(0, 1, 5)  # what a pair of games can average
_PRIOR = 0.25  # pairs of each score, so that a short streak proves nothing


def _log_likelihood(counts: Array, mean: float) -> float:
    """The most that any distribution of pair scores with this mean can make of the counts."""
    gaps = _SCORES - mean
    low, high = -1 / gaps.max(), -1 / gaps.min()
    for _ in range(40):  # bisect for the Lagrange multiplier
        tilt = (low + high) / 2
        low, high = (tilt, high) if counts @ (gaps / (1 + tilt * gaps)) > 0 else (low, tilt)
    return float(-counts @ np.log1p(tilt * gaps))


@dataclass(frozen=True)
class SequentialTest:
    """A generalised sequential probability ratio test of "equal" against "`elo` stronger".

    It calls an equal player stronger, or one that is `elo` stronger not, at most `error` of the
    time each.
    """

    elo: float = 30
    error: float = 0.05

    @property
    def bound(self) -> float:
        return math.log(1 / self.error)

    def evidence(self, points: Array) -> float:
        """The log-likelihood ratio, from A's points in games that pair up two by two."""
        pairs = points[: len(points) // 2 * 2].reshape(-1, 2).sum(1)
        counts = np.bincount(np.rint(2 * pairs).astype(int), minlength=len(_SCORES)) + _PRIOR
        stronger = 1 / (1 + 10 ** (-self.elo / 400))
        return _log_likelihood(counts, stronger) - _log_likelihood(counts, 0.5)

    def verdict(self, points: Array) -> str:
        """Return `stronger`, `not stronger` or `undecided`."""
        evidence = self.evidence(points)
        if abs(evidence) < self.bound:
            return "undecided"
        return "stronger" if evidence > 0 else "not stronger"
