"""Bradley–Terry ratings in Elo, with a draw as half a win and a term for moving first."""

import functools
import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy.special import expit, log_expit

from doublecross.arena.match import Z95, Match
from doublecross.core.types import Array

ELO = 400 / math.log(10)  # Elo points to a unit of log-odds
# Drawn games that keep a clean sweep finite: so many from each seat, shared among the opponents.
_PRIOR_GAMES = 0.5
_FEW_GAMES = 8  # with less evidence than so many even games, their spread is not to be trusted
_STEPS = 200
_SETTLED = 1e-14  # a step that changes the log-likelihood by less has found the best fit
_NEAR_ENOUGH = 1e-5  # the same, as a share of the drop, for the end of an interval


class Results(NamedTuple):
    """G games."""

    first: Array  # [G] the player in seat 0
    second: Array  # [G]
    points: Array  # [G] for the first
    groups: Array  # [G] a pair's games with one number share an opening, and are not independent
    openings: Array | None = None  # [G] the number of each game's, if the pairs all share them


def results_of(matches: Iterable[tuple[int, int, Match]]) -> Results:
    """Put matches together, each given with the numbers of its players `a` and `b`."""
    parts = []
    games = 0
    for a, b, match in matches:
        swapped = match.seats == 1
        points = match.points
        parts.append(
            (
                np.where(swapped, b, a),
                np.where(swapped, a, b),
                np.where(swapped, 1 - points, points),
                games + np.arange(len(points)) // 2,
            )
        )
        games += len(points)
    return Results(*map(np.concatenate, zip(*parts, strict=True)))


class Estimate(NamedTuple):
    elo: float
    low: float
    high: float


class Ratings:
    """Ratings with 95% intervals by profile likelihood, so that a clean sweep's is lopsided.

    An interval holds every value that the games do not reject, once all the other ratings have
    been fitted to suit it. Strengths are in log-odds: one for each player, then the first move's.
    """

    def __init__(self, results: Results, players: int) -> None:
        self._results = results
        codes = results.first * players + results.second
        games, points = (
            np.bincount(codes, weights, players**2).reshape(players, players)
            for weights in (None, results.points)
        )
        met = games + games.T > 0
        opponents = np.maximum(met.sum(1), 1)
        prior = met * _PRIOR_GAMES / np.minimum.outer(opponents, opponents)
        self._games, self._points = games + prior, points + prior / 2  # [first, second]
        self._strengths = np.zeros(players + 1)
        self._best = self._fit(self._strengths)
        self._strengths = self._climb(np.zeros(players + 1), 0)
        self._best = self._fit(self._strengths)

    @functools.cached_property
    def players(self) -> list[Estimate]:
        """Each player's rating. Their mean is 0."""
        return [self.player(number) for number in range(len(self._games))]

    def player(self, number: int) -> Estimate:
        count = len(self._games)
        return self._estimate(np.append(np.eye(count)[number] - 1 / count, 0))

    @functools.cached_property
    def first_move(self) -> Estimate:
        return self._estimate(np.eye(len(self._strengths))[-1])

    def gap(self, a: int, b: int) -> Estimate:
        """How far `a` is above `b`, with the error of both."""
        units = np.eye(len(self._strengths))
        return self._estimate(units[a] - units[b])

    def _estimate(self, contrast: Array) -> Estimate:
        """Estimate a weighted sum of the strengths."""
        if not contrast.any():
            return Estimate(0.0, 0.0, 0.0)
        drop = self._design_effect(contrast) * Z95**2 / 2
        ends = (self._climb(side * contrast, drop) for side in (-1, 1))
        return Estimate(*(float(ELO * contrast @ x) for x in (self._strengths, *ends)))

    def _fit(self, strengths: Array) -> tuple[float, Array, Array]:
        """Return the log-likelihood, its gradient, and the information matrix."""
        odds = np.subtract.outer(strengths[:-1], strengths[:-1]) + strengths[-1]
        expected = expit(odds)
        likelihood = (self._games * log_expit(odds) - (self._games - self._points) * odds).sum()
        residuals = self._points - self._games * expected
        weights = self._games * expected * (1 - expected)
        both = weights + weights.T

        def by_strength(x: Array) -> Array:
            return np.append(x.sum(1) - x.sum(0), x.sum())

        information = np.empty((len(strengths),) * 2)
        # The ones hold the mean rating still, which no game can fix.
        information[:-1, :-1] = np.diag(both.sum(1) + 1e-12) - both + 1
        information[-1] = information[:, -1] = by_strength(weights)
        return likelihood, by_strength(residuals), information

    def _climb(self, contrast: Array, drop: float) -> Array:
        """Return the strengths that make `contrast` largest, `drop` below the best log-likelihood.

        With no drop they are the best fit. Each step solves that problem for a quadratic fit to the
        likelihood, as in Venzon and Moolgavkar (1988).
        """
        strengths = self._strengths
        likelihood, gradient, information = self._best
        floor = likelihood - drop
        for _ in range(_STEPS):
            step, along = np.linalg.solve(information, np.c_[gradient, contrast]).T
            if drop and (room := 2 * (likelihood - floor) + gradient @ step) > 0:
                step = step + along * math.sqrt(room / (contrast @ along))
            strengths = strengths + step / max(1, np.abs(step).max())
            if step @ information @ step < _SETTLED + drop * _NEAR_ENOUGH:
                break
            likelihood, gradient, information = self._fit(strengths)
        return strengths

    def _design_effect(self, contrast: Array) -> float:
        """How many times the variance of independent, undrawn games these games' variance is.

        Draws lower it, and games that share an opening may raise or lower it. This is a sandwich
        estimate, pulled toward 1 where nearly all games went one way and so show no spread.
        """
        first, second, points, groups, openings = self._results
        strengths = self._strengths
        along = np.linalg.solve(self._best[2], contrast)
        influence = along[first] - along[second] + along[-1]
        expected = expit(strengths[first] - strengths[second] + strengths[-1])
        variances = influence**2 * expected * (1 - expected)
        pulls = influence * (points - expected)
        seen = max((np.bincount(x, pulls) ** 2).sum() for x in (groups, openings) if x is not None)
        assumed = variances.sum()
        even_games = 4 * assumed**2 / (variances * influence**2).sum()
        trust = even_games**2 / (even_games**2 + _FEW_GAMES**2)
        return float(1 + trust * (seen / assumed - 1))
