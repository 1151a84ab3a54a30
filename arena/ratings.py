"""Bradley–Terry ratings in Elo, with a draw as half a win and a term for moving first."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from doublecross.arena.match import Z95, Match
from doublecross.core.types import Array

ELO = 400 / math.log(10)  # Elo points to a unit of log-odds
_PRIOR_GAMES = 0.5  # drawn, from each seat of each pair that met: keeps a clean sweep finite


class Results(NamedTuple):
    """G games."""

    first: Array  # [G] the player in seat 0
    second: Array  # [G]
    points: Array  # [G] for the first
    groups: Array  # [G] games with the same number share an opening, and are not independent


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


@dataclass(frozen=True)
class Ratings:
    players: list[Estimate]  # their mean is 0
    first_move: Estimate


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
    games = np.bincount(pair, minlength=len(met)) + _PRIOR_GAMES
    points = np.bincount(pair, results.points, len(met)) + _PRIOR_GAMES / 2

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

    _, group = np.unique(results.groups, return_inverse=True)
    pull = np.zeros((group.max() + 1, players + 1))
    surprise = results.points - expected[pair]
    first_move = np.full(len(group), players)
    for column, sign in ((results.first, 1), (results.second, -1), (first_move, 1)):
        np.add.at(pull, (group, column), sign * surprise)
    # Games that all went one way show no spread. The variance of one even game in
    # each ordered pair stands in for what was too rare to see.
    spread = pull.T @ pull + design.T @ design / 4
    errors = np.sqrt(np.diag(inverse @ spread @ inverse))
    estimates = [
        Estimate(float(elo), float(elo - margin), float(elo + margin))
        for elo, margin in zip(ELO * strength, ELO * Z95 * errors, strict=True)
    ]
    return Ratings(estimates[:-1], estimates[-1])
