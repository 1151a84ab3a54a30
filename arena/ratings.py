"""Bradley–Terry ratings in Elo, with a draw as half a win and a term for moving first."""

import itertools
import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from doublecross.arena.match import Z95, Match
from doublecross.core.types import Array

ELO = 400 / math.log(10)  # Elo points to a unit of log-odds
# Drawn games that keep a clean sweep finite: so many from each seat, shared among the opponents.
_PRIOR_GAMES = 0.5


class Results(NamedTuple):
    """G games."""

    first: Array  # [G] the player in seat 0
    second: Array  # [G]
    points: Array  # [G] for the first
    groups: Array  # [G] a pair's games with one number share an opening, and are not independent


def results_of(matches: Iterable[tuple[int, int, Match]]) -> Results:
    """Put matches together, each given with the numbers of its players `a` and `b`."""
    parts = []
    games = 0
    for a, b, match in matches:
        swapped = match.seats == 1
        points = match.points
        parts.append(
            Results(
                first=np.where(swapped, b, a),
                second=np.where(swapped, a, b),
                points=np.where(swapped, 1 - points, points),
                groups=games + np.arange(len(points)) // 2,
            )
        )
        games += len(points)
    return Results(*map(np.concatenate, zip(*parts, strict=True)))


class Estimate(NamedTuple):
    elo: float
    low: float
    high: float

    @classmethod
    def of(cls, elo: float, variance: float) -> "Estimate":
        margin = Z95 * math.sqrt(variance)
        return cls(float(elo), float(elo - margin), float(elo + margin))


@dataclass(frozen=True)
class Ratings:
    players: list[Estimate]  # their mean is 0
    first_move: Estimate
    covariance: Array  # of the players' ratings, and then the first move's

    def gap(self, a: int, b: int) -> Estimate:
        """How far `a` is above `b`, with the error of both."""
        variance = self.covariance[a, a] + self.covariance[b, b] - 2 * self.covariance[a, b]
        return Estimate.of(self.players[a].elo - self.players[b].elo, variance)


def elo_gap(points: float, games: int) -> float:
    """The Elo difference that a score implies; finite even for a clean sweep."""
    return ELO * math.log((points + _PRIOR_GAMES) / (games - points + _PRIOR_GAMES))


def rate(results: Results, players: int) -> Ratings:
    """Fit ratings, with 95% intervals from a sandwich estimate over the groups of games."""
    # A row of the design for each ordered pair that met: +1, -1, and 1 for the first move.
    codes = results.first * players + results.second
    met = np.union1d(codes, results.second * players + results.first)
    rows = np.arange(len(met))
    pair = np.searchsorted(met, codes)
    design = np.zeros((len(met), players + 1))
    design[rows, met // players] = 1
    design[rows, met % players] = -1
    design[:, -1] = 1
    prior = _PRIOR_GAMES / (players - 1)
    games = np.bincount(pair, minlength=len(met)) + prior
    points = np.bincount(pair, results.points, len(met)) + prior / 2

    strength = np.zeros(players + 1)
    for _ in range(200):
        expected = 1 / (1 + np.exp(-design @ strength))
        variance = expected * (1 - expected)
        # The pseudo-inverse leaves alone the one direction that games cannot fix: the mean.
        inverse = np.linalg.pinv(design.T * (games * variance) @ design, 1e-11, hermitian=True)
        step = inverse @ design.T @ (points - games * expected)
        strength += step / max(1, np.abs(step).max())
        if np.abs(step).max() < 1e-9:
            break

    mirror = np.searchsorted(met, met % players * players + met // players)
    spread = _spread(design, mirror, pair, results.groups, results.points - expected[pair])
    # Games that all went one way show no spread. The variance of one even game in
    # each ordered pair stands in for what was too rare to see.
    spread += design.T @ design / 4
    covariance = ELO**2 * inverse @ spread @ inverse
    estimates = list(map(Estimate.of, ELO * strength, np.diag(covariance)))
    return Ratings(estimates[:-1], estimates[-1], covariance)


def _spread(design: Array, mirror: Array, pair: Array, groups: Array, residuals: Array) -> Array:
    """The sum over groups of the outer product of each one's pull on the ratings.

    A group pulls along just two rows of the design: its pair's, and the `mirror` of that, with
    the seats swapped. So sums by row are enough, and nothing grows as games times players.
    """
    rows = len(design)
    lower = np.minimum(pair, mirror[pair])
    codes, group = np.unique(groups * rows + lower, return_inverse=True)
    row = codes % rows
    pulls = [
        (design, np.bincount(group, residuals * (pair == lower))),
        (design[mirror], np.bincount(group, residuals * (pair != lower))),
    ]
    products = itertools.product(pulls, repeat=2)
    terms = (a.T * np.bincount(row, x * y, rows) @ b for (a, x), (b, y) in products)
    return np.asarray(sum(terms))
