"""An Elo rating against a fixed field of scripted players, so that any two results compare."""

import functools
import itertools
import json
import math
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, log_expit

from doublecross.agents.names import load
from doublecross.agents.player import Player
from doublecross.arena.match import Z95, Match, play_match, usual_openings, wilson
from doublecross.arena.ratings import ELO, Estimate, Ratings, results_of
from doublecross.arena.solved import part_name
from doublecross.core.progress import Progress
from doublecross.core.types import Array
from doublecross.envs.board import Board, make_board

# A test holds these players' games fixed. To change one, or these numbers, is a new version.
VERSION = 2
SHIPPED = Path(__file__).with_name("field.json")  # its ratings on the boards of the test set
ANCHOR = "greedy"  # whose Elo is 0
RATED = ("level1", "level4", "level7", "level10")  # quick opponents on the field's scale
_WEAK = ("random", "careless", "greedy")
_CLASSIC = (*_WEAK, "doublecross", "chainrule", "solver:nodes=300", "solver")
_VARIANTS = (*_WEAK, "solver:exact_from=10", "solver")  # chains do not count there
_REACH = 2  # places in those lists: players further apart tell little of each other
_FARTHEST = 40  # in log-odds


class Anchors(NamedTuple):
    """The field's own ratings on a board."""

    elos: dict[str, float]
    first_move: float  # what moving first is worth


def field_of(board: Board) -> tuple[str, ...]:
    return _CLASSIC if board.classic else _VARIANTS


def shipped_anchors(board: Board) -> Anchors | None:
    found = json.loads(SHIPPED.read_bytes())["boards"].get(part_name(board))
    return Anchors(**found) if found and board.start == "empty" else None


def level_ratings(board: Board) -> dict[str, float]:
    """Those of `RATED` against the field, on this board or else the one that is nearest in size."""
    stored = json.loads(SHIPPED.read_bytes())["levels"]
    boards = (make_board(name.split("-")[0], **board.rules | {"start": "empty"}) for name in stored)
    nearest = min(
        (other for other in boards if part_name(other) in stored),
        key=lambda other: (other.name != board.name, abs(other.cell_count - board.cell_count)),
    )
    return dict(stored[part_name(nearest)])


@functools.cache
def measure_anchors(board: Board, games: int) -> Anchors:
    """Rate the field by so many games between neighbours, which are the same every time."""
    names = field_of(board)
    rng = np.random.default_rng(VERSION)
    openings = usual_openings(board, games, rng)
    players = [load(name, board, seed) for seed, name in enumerate(names)]
    pairs = ((a, b) for a, b in itertools.combinations(range(len(names)), 2) if b - a <= _REACH)
    matches = ((a, b, play_match(players[a], players[b], games, openings)) for a, b in pairs)
    ratings = Ratings(results_of(matches), len(names))
    elos = {name: round(ratings.gap(k, names.index(ANCHOR)).elo, 1) for k, name in enumerate(names)}
    return Anchors(elos, round(ratings.first_move.elo, 1))


def play_field(player: Player, games: int, seed: int, on_progress: Progress) -> dict[str, Any]:
    """Play each of the field from the same openings. Return the scores, and the Elo they make."""
    board = player.board
    names = field_of(board)
    for_openings, *seeds = np.random.SeedSequence(seed).spawn(1 + len(names))
    openings = usual_openings(board, games, np.random.default_rng(for_openings))
    leg = 2 * math.ceil(player.games_at_once / 2)
    on_progress("games", 0, len(names) * games)
    standard = shipped_anchors(board)
    elos, first_move = standard or measure_anchors(board, games)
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
            {"name": name, "elo": elos[name], "games": games, "forfeits": forfeits}
            | {"score": score, "score_low": low, "score_high": high}
        )
    elo = performance(np.concatenate(points), np.concatenate(against))
    rating = dict(zip(("elo", "elo_low", "elo_high"), np.round(elo, 1).tolist(), strict=True))
    return rating | {"field": rows, "standard_field": bool(standard)}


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
