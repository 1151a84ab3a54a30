"""What a tournament's games add up to."""

import functools
import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from doublecross.arena import crossplay
from doublecross.arena.config import TournamentConfig
from doublecross.arena.journal import Leg
from doublecross.arena.match import wilson
from doublecross.arena.ratings import Estimate, Ratings, results_of
from doublecross.arena.sequential import SequentialTest
from doublecross.core.errors import argument
from doublecross.core.tables import html_table
from doublecross.core.types import Array
from doublecross.envs.records import Record
from doublecross.envs.rules import WAIT

VERSION = 1


def _tally(margins: Array) -> dict[str, int]:
    losses, draws, wins = np.bincount(np.sign(margins) + 1, minlength=3).tolist()
    return {"wins": wins, "draws": draws, "losses": losses}


def _elo(estimate: Estimate) -> dict[str, float]:
    return dict(zip(("elo", "elo_low", "elo_high"), np.round(estimate, 1).tolist(), strict=True))


@dataclass(frozen=True)
class Standings:
    """A finished tournament. `summary` is what `--json` prints."""

    config: TournamentConfig
    names: list[str]
    legs: list[Leg]
    shared_openings: bool = False  # whether every pair played the same ones
    errors: dict[str, str] = field(default_factory=dict)  # of the entries that could not start

    def pairs(self) -> Iterator[list[Leg]]:
        """Yield the batches of games of each pair that met."""
        return (list(legs) for _, legs in itertools.groupby(self.legs, lambda leg: leg.key[:2]))

    def record(self, leg: Leg, game: int) -> Record:
        """Return the record of one game of a batch."""
        moves = leg.match.moves[game]
        a = self.names[leg.a]
        b = self.names[leg.b]
        players = (b, a) if game % 2 else (a, b)
        reason = leg.match.forfeits.get(game)
        forfeit = reason and f"{a if leg.match.margins[game] < 0 else b} {reason}"
        lines, opening = moves[moves != WAIT].tolist(), (moves[: leg.match.opening] != WAIT).sum()
        return Record(leg.match.board, tuple(lines), players, forfeit, int(opening))

    def records(self) -> Iterator[Record]:
        """Every game, pair by pair."""
        return (self.record(leg, g) for leg in self.legs for g in range(len(leg.match.margins)))

    @functools.cached_property
    def ratings(self) -> Ratings:
        """The players' Elo ratings, with their intervals."""
        results = results_of((leg.a, leg.b, leg.match) for leg in self.legs)
        if self.shared_openings and self.legs[0].match.opening:
            games = (leg.first_game + np.arange(len(leg.match.margins)) for leg in self.legs)
            results = results._replace(openings=np.concatenate(list(games)) // 2)
        return Ratings(results, len(self.names))

    @functools.cached_property
    def scores(self) -> Array:
        """[K, K] each row's score against each column, in the order of `names`. NaN if unmet."""
        return self._table(lambda points: points.mean())

    def _table(self, figure: Callable[[Array], float]) -> Array:
        table = np.where(np.eye(len(self.names)), 0.5, np.nan)
        for legs in self.pairs():
            points, (a, b, _) = np.concatenate([leg.match.points for leg in legs]), legs[0].key
            table[a, b], table[b, a] = figure(points), figure(1 - points)
        return table

    @functools.cached_property
    def nash(self) -> dict[str, float] | None:
        """Each player's weight in the maximum-entropy equilibrium, if every pair has met."""
        if np.isnan(self.scores).any():
            return None
        return dict(zip(self.names, crossplay.nash(self.scores).round(6).tolist(), strict=True))

    @functools.cached_property
    def cycles(self) -> list[list[str]]:
        """Up to 100 threes in which each beats the next, with all three intervals above a half."""
        least = self._table(lambda points: wilson(points.mean(), len(points))[0])
        return [[self.names[k] for k in cycle] for cycle in crossplay.cycles(least)]

    @functools.cached_property
    def summary(self) -> dict[str, Any]:
        """The results as plain data, with a row for each player and for each pair."""
        config = self.config
        ratings = self.ratings
        players = [self._player(k) | _elo(elo) for k, elo in enumerate(ratings.players)]
        pairs = [self._pair(legs) for legs in self.pairs()]
        return {
            "version": VERSION,
            **config.model_dump(include={"board", "misere", "extra_turn", "start", "seed"}),
            "opening": self.legs[0].match.opening,
            "games": sum(pair["games"] for pair in pairs),
            "distinct_games": sum(pair["distinct_games"] for pair in pairs),
            "first_move": _elo(ratings.first_move),
            "players": sorted(players, key=lambda player: -player["elo"]),
            "pairs": pairs,
            "scores": {
                a: {b: x for b, x in zip(self.names, row, strict=True) if not np.isnan(x)}
                for a, row in zip(self.names, self.scores.tolist(), strict=True)
            },
            "nash": self.nash,
            "cycles": self.cycles,
            "forfeits": list(self._forfeits()),
            "errors": self.errors,
            "sequential": self._sequential() if config.sequential else None,
        }

    def _repr_html_(self) -> str:
        caption = f"{self.summary['games']:,} games on {self.config.variant}, with 95% intervals"
        return html_table(self.summary["players"], caption)

    def _player(self, player: int) -> dict[str, Any]:
        sides = [(leg, int(player == leg.b)) for leg in self.legs if player in (leg.a, leg.b)]
        points = np.concatenate(
            [1 - leg.match.points if side else leg.match.points for leg, side in sides]
        )
        seconds = sum(leg.match.seconds[side] for leg, side in sides)
        choices = sum(leg.match.choices[side] for leg, side in sides)
        mistakes, judged_moves = np.sum([leg.mistakes[side] for leg, side in sides], 0).tolist()
        judged = {"mistakes": mistakes, "judged_moves": judged_moves}
        return {
            "name": self.names[player],
            "games": len(points),
            "score": float(points.mean()),
            "seconds_per_move": seconds / max(1, choices),
            **(judged if self.config.mistakes else {}),
        }

    def _pair(self, legs: list[Leg]) -> dict[str, Any]:
        margins = np.concatenate([leg.match.margins for leg in legs])
        moves = np.concatenate([leg.match.moves for leg in legs])
        score = float(np.concatenate([leg.match.points for leg in legs]).mean())
        low, high = wilson(score, len(margins))
        return {
            "a": self.names[legs[0].a],
            "b": self.names[legs[0].b],
            "games": len(margins),
            **_tally(margins),
            "score": score,
            "score_low": low,
            "score_high": high,
            "mean_margin": float(margins.mean()),
            "a_first": _tally(margins[::2]),
            "a_second": _tally(margins[1::2]),
            "distinct_games": len({(g % 2, row.tobytes()) for g, row in enumerate(moves)}),
        }

    def _forfeits(self) -> Iterator[dict[str, Any]]:
        before = 0
        for leg in self.legs:
            for game, reason in sorted(leg.match.forfeits.items()):
                loser = leg.a if leg.match.margins[game] < 0 else leg.b
                yield {"game": before + game + 1, "player": self.names[loser], "reason": reason}
            before += len(leg.match.margins)

    def _sequential(self) -> dict[str, Any]:
        test = SequentialTest(self.config.elo, self.config.error)
        points = np.concatenate([leg.match.points for leg in self.legs])
        found = {"verdict": test.verdict(points), "evidence": test.evidence(points)}
        return found | {"bound": test.bound, "elo": test.elo, "error": test.error}


def verdict_in_words(summary: dict[str, Any]) -> str:
    """Say what a sequential test found."""
    test = summary["sequential"]
    pair = summary["pairs"][0]
    a = pair["a"]
    b = pair["b"]
    after = f"after {pair['games']:,} games"
    risk = f"({after}; error rate at most {100 * test['error']:g}%)"
    return {
        "stronger": f"{a} is stronger than {b} {risk}.",
        "not stronger": f"{a} is not {test['elo']:g} Elo stronger than {b} {risk}.",
        "undecided": f"Undecided {after}. Allow more with {argument('games')}.",
    }[test["verdict"]]
