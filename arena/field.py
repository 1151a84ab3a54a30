"""An Elo rating against a fixed field of scripted players, so that any two results compare."""

import functools
import itertools
import math
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, log_expit

from doublecross.agents.names import load
from doublecross.agents.player import Player
from doublecross.arena.match import Z95, Match, default_opening, make_openings, play_match, wilson
from doublecross.arena.ratings import ELO, Estimate, rate, results_of
from doublecross.core.types import Array
from doublecross.envs.board import Board

# A test holds these players' games fixed. To change one, or these numbers, is a new version.
VERSION = 1
ANCHOR = "greedy"  # whose Elo is 0
_CLASSIC = ("random", "careless", "greedy", "doublecross", "chainrule")
_VARIANTS = ("random", "careless", "greedy", "solver:exact_from=10")  # chains do not count there
_ANCHOR_GAMES = 1000
_FARTHEST = 40  # in log-odds


def field_of(board: Board) -> tuple[str, ...]:
    return _CLASSIC if board.classic else _VARIANTS


@functools.cache
def anchors(board: Board) -> tuple[dict[str, float], float]:
    """Return the field's ratings and the worth of moving first, from the same games every time."""
    names = field_of(board)
    rng = np.random.default_rng(VERSION)
    openings = make_openings(board, _ANCHOR_GAMES // 2, default_opening(board), rng)
    players = [load(name, board, seed) for seed, name in enumerate(names)]
    pairs = itertools.combinations(range(len(names)), 2)
    matches = (
        (a, b, play_match(players[a], players[b], _ANCHOR_GAMES, openings)) for a, b in pairs
    )
    ratings = rate(results_of(matches), len(names))
    elos = {name: ratings.gap(k, names.index(ANCHOR)).elo for k, name in enumerate(names)}
    return elos, ratings.first_move.elo


def play_field(
    player: Player, games: int, seed: int, on_progress: Callable[[str, float, int], None]
) -> dict[str, Any]:
    """Play each of the field from the same openings. Return the scores, and the Elo they make."""
    board = player.board
    names = field_of(board)
    for_openings, *seeds = np.random.SeedSequence(seed).spawn(1 + len(names))
    rng = np.random.default_rng(for_openings)
    openings = make_openings(board, (games + 1) // 2, default_opening(board), rng)
    leg = 2 * math.ceil(player.games_at_once / 2)
    elos, first_move = anchors(board)
    rows, points, against = [], [], []
    for number, (name, its_seed) in enumerate(zip(names, seeds, strict=True)):
        opponent = load(name, board, its_seed)
        legs: list[Match] = []
        for first in range(0, games, leg):
            on_progress("games", number * games + first, len(names) * games)
            legs.append(
                play_match(player, opponent, min(leg, games - first), openings[first // 2 :])
            )
        points.append(np.concatenate([match.points for match in legs]))
        against.append(elos[name] - first_move * (1 - 2 * (np.arange(games) % 2)))
        score = float(points[-1].mean())
        low, high = wilson(score, games)
        forfeits = sum(len(match.forfeits) for match in legs)
        rows.append(
            {"name": name, "elo": round(elos[name], 1), "games": games, "forfeits": forfeits}
            | {"score": score, "score_low": low, "score_high": high}
        )
    elo = performance(np.concatenate(points), np.concatenate(against))
    rating = dict(zip(("elo", "elo_low", "elo_high"), np.round(elo, 1).tolist(), strict=True))
    return rating | {"field": rows}


def performance(points: Array, against: Array) -> Estimate:
    """The rating that best explains `points` [G] against fixed ratings [G], by its likelihood.

    One drawn game, shared among them all, keeps a clean sweep finite.
    """
    weight = 1 + 1 / len(points)
    points = points + (weight - 1) / 2

    def likelihood(strength: float) -> float:
        odds = strength - against / ELO
        return float((points * log_expit(odds) + (weight - points) * log_expit(-odds)).sum())

    def surplus(strength: float) -> float:
        return float((points - weight * expit(strength - against / ELO)).sum())

    best = brentq(surplus, -_FARTHEST, _FARTHEST)
    floor = likelihood(best) - Z95**2 / 2
    low, high = (
        brentq(lambda x: likelihood(x) - floor, best, end) for end in (-_FARTHEST, _FARTHEST)
    )
    return Estimate(ELO * best, ELO * low, ELO * high)
