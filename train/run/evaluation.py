"""The periodic evaluation: matches that measure the network, and leave its training untouched."""

import functools
import math
import time
from typing import Any

import numpy as np
from torch import nn

from doublecross.agents.names import load, shipped_tier
from doublecross.agents.network.custom import Networks, listed
from doublecross.agents.network.player import NetworkPlayer
from doublecross.agents.network.weights import latest_header
from doublecross.agents.player import Player
from doublecross.agents.solver import Solver
from doublecross.arena.evaluation import errors_of
from doublecross.arena.exploitability import Walk, is_walkable
from doublecross.arena.field import performance, play_field
from doublecross.arena.habits import PHASE_LINES, habits, mistakes
from doublecross.arena.match import Match, play_match
from doublecross.arena.walk import MAX_LINES
from doublecross.core.errors import InputError
from doublecross.core.types import Array
from doublecross.envs.board import Board, make_board
from doublecross.envs.position import Position
from doublecross.envs.render import picture
from doublecross.envs.rules import WAIT
from doublecross.train.config.keys import TrainConfig

BOTS = ("random", "greedy", "doublecross", "chainrule")
_SEARCHERS_GAMES = 0.2  # of the usual number, against a player that searches
_JUDGING_NODES = 1000
_RATED = ("level1", "level4", "level7", "level10")


class PeriodicEvaluation:
    """`networks` are the classes of any custom networks among the opponents."""

    def __init__(self, config: TrainConfig, network: nn.Module, networks: Networks = None) -> None:
        self.config = config
        self.board = config.variant
        # Where chains do not count, `doublecross` and `chainrule` are just `greedy`.
        usual = "doublecross" if self.board.classic else "solver"
        named = config.report.opponents
        self.headline = named[0] if named else usual  # whose games are looked at most closely
        self.opponents = list(dict.fromkeys(named or [*BOTS, usual]))
        self.network = network
        self.networks = listed(networks)
        self.sampling = config.sampling
        self._players: dict[tuple[str, Board], Player] = {}

    @functools.cached_property
    def solver(self) -> Solver:
        """It only judges these games."""
        return Solver(self.board, megabytes=16)

    def check_opponents(self) -> None:
        """Load every opponent now, so that a wrong name is refused before any work."""
        if self.config.report.games:
            for name in self.opponents:
                self._opponent(name, self.board)
            for board in self._boards():
                self._opponent(self.headline, board)
        walks = any("exploitability" in name for name in self.config.report.measures)
        if walks and not is_walkable(self.board):
            raise InputError(
                f"report.measures: exploitability needs a board of at most {MAX_LINES} lines."
            )

    def warm_up(self) -> float:
        """Compile the kernels that an evaluation needs, and return how many seconds that took."""
        began = time.monotonic()
        match = play_match(load("greedy", self.board, 0), load("doublecross", self.board, 0), 2)
        habits(match, 0, Solver(self.board, megabytes=1))
        mistakes(match, 0, Solver(self.board, megabytes=1), 1)
        return time.monotonic() - began

    def play(self, steps: int) -> tuple[dict[str, float], Array]:
        """Return metrics of how the network plays now, and a picture of one game."""
        board = self.board
        games = max(2, self.config.report.games)
        rng = np.random.default_rng([self.config.seed, steps, 1])

        metrics = {}
        matches = {name: self._against(name, board, games, rng) for name in self.opponents}
        for name, match in matches.items():
            metrics[f"score/{name}"] = match.points.mean()
            for seat, word in enumerate(("first", "second")):
                metrics[f"score_by_seat/{name}_{word}"] = match.points[seat::2].mean()
        for other in self._boards():
            fewer = games * min(1, board.line_count / other.line_count)
            points = self._against(self.headline, other, fewer, rng).points
            metrics[f"score_by_board/{other.name}"] = points.mean()

        match = matches[self.headline]
        thrown, chances = mistakes(match, 0, self.solver, _JUDGING_NODES)
        for phase, count in chances.items():
            span = f"{phase:03}-{phase + PHASE_LINES - 1:03}"
            metrics[f"mistakes/{span}_open"] = thrown[phase] / count
        rates = habits(match, 0, self.solver)
        metrics |= {f"habits/{name}": rate for name, rate in rates.items() if rate is not None}

        player = NetworkPlayer(board, self.network, self.sampling, rng.integers(1 << 63).item())
        metrics["rating/elo"] = self._rating(games, rng)
        metrics |= {f"evaluate/{name}": x for name, x in self._measures(player, games).items()}
        return {tag: float(value) for tag, value in metrics.items()}, self._picture(match)

    def _rating(self, games: int, rng: np.random.Generator) -> float:
        """Elo from games against shipped levels, which have the ratings that their cards give."""
        points, against = [], []
        for name in _RATED:
            card = latest_header(shipped_tier(name, self.board)).card or {}
            points.append(self._against(name, self.board, games / 2, rng).points)
            against.append(np.full(len(points[-1]), card["elo"][0]))
        return performance(np.concatenate(points), np.concatenate(against)).elo

    def _measures(self, player: Player, games: int) -> dict[str, float]:
        """Take the figures of `evaluate` that the config asks for, with that command's seed."""
        wanted = self.config.report.measures
        found: dict[str, Any] = {}
        if "blunder_rate" in wanted or "regret" in wanted:
            found |= errors_of(player, games, 0, lambda *_: None)
        if "elo" in wanted:
            found |= play_field(player, games, 0, lambda *_: None)
        if "exploitability" in wanted:
            found["exploitability"] = Walk(player).respond().exploitability
        if "exploitability_boxes" in wanted:
            found["exploitability_boxes"] = Walk(player, in_boxes=True).boxes()
        return {name: found[name] for name in wanted if found[name] is not None}

    def _boards(self) -> list[Board]:
        return [make_board(name, **self.board.rules) for name in self.config.boards]

    def _opponent(self, name: str, board: Board) -> Player:
        if (name, board) not in self._players:
            self._players[name, board] = load(name, board, network=self.networks)
        return self._players[name, board]

    def _against(self, name: str, board: Board, games: float, rng: np.random.Generator) -> Match:
        ours, theirs = rng.integers(1 << 63, size=2).tolist()
        opponent = self._opponent(name, board)
        opponent.reseed(theirs)
        thinks = opponent.games_at_once < Player.games_at_once
        pairs = math.ceil(games * (_SEARCHERS_GAMES if thinks else 1) / 2)
        openings = rng if isinstance(opponent, NetworkPlayer) else None
        player = NetworkPlayer(board, self.network, self.sampling, ours)
        return play_match(player, opponent, 2 * pairs, openings)

    def _picture(self, match: Match) -> Array:
        """One game, at the middle and at the end."""
        moves = match.moves[0][match.moves[0] != WAIT]
        stages = (Position(self.board, moves[:n]) for n in (len(moves) * 11 // 20, len(moves)))
        return np.hstack([np.array(picture(p, ("network", self.headline))) for p in stages])
