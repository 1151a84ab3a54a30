"""The periodic evaluation: matches that measure a player, and leave its training untouched."""

import functools
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Unpack

import numpy as np

from doublecross.agents.names import load
from doublecross.agents.network.custom import Networks, listed
from doublecross.agents.network.player import NetworkPlayer
from doublecross.agents.player import Player
from doublecross.agents.solver import Solver
from doublecross.arena.entrants import Contender, entered
from doublecross.arena.evaluation import errors_of
from doublecross.arena.exploitability import Walk, is_walkable
from doublecross.arena.field import level_ratings, performance, play_field
from doublecross.arena.habits import PHASE_LINES, habits, mistakes
from doublecross.arena.match import Match, games_on, play_match
from doublecross.arena.walk import MAX_LINES
from doublecross.core.checks import as_whole
from doublecross.core.errors import InputError
from doublecross.envs.board import Board, Rules, make_board
from doublecross.train.config.sections import ReportConfig
from doublecross.train.run.pictures import game_picture, opinion_pictures

BOTS = ("random", "greedy", "doublecross", "chainrule")
_SEARCHERS_GAMES = 0.2  # of the usual number, against a player that searches
_JUDGING_NODES = 1000
Figures = dict[str, Any]  # by TensorBoard's tag: numbers, and pictures as arrays


def periodic_figures(
    player: Contender,
    board: str | Board | None = None,
    *,
    games: int = 100,
    seed: int = 0,
    **rules: Unpack[Rules],
) -> dict[str, float]:
    """Return the scores, the Elo, the mistakes and the habits that a run logs, under its tags.

    Args:
        player: A name, a path, a `Player` or any object with `act`.
        board: By default, that of a path's network or of a `Player`, and otherwise 5x5.
        games: Against each opponent. There are fewer beyond 5x5.
        seed: For the games.
        **rules: `misere`, `extra_turn` and `start`, as for `make_board`.
    """
    report = ReportConfig(games=as_whole("games", games, 1))
    with entered(player, board, seed, None, **rules) as subject:
        parts = PeriodicEvaluation(subject.board, report).play(subject, np.random.default_rng(seed))
        return {tag: float(x) for part in parts for tag, x in part.items() if not np.ndim(x)}


class PeriodicEvaluation:
    """`networks` are the classes of any custom networks among the opponents."""

    def __init__(
        self,
        board: Board,
        report: ReportConfig,
        boards: Sequence[str] = (),
        networks: Networks = None,
    ) -> None:
        self.board = board
        self.report = report
        self.boards = [make_board(name, **board.rules) for name in boards]
        # Where chains do not count, `doublecross` and `chainrule` are just `greedy`.
        usual = "doublecross" if board.classic else "solver"
        self.opponents = list(dict.fromkeys(report.opponents or [usual, *BOTS]))
        self.headline = self.opponents[0]  # whose games are looked at most closely
        self.networks = listed(networks)
        self._players: dict[tuple[str, Board], Player] = {}

    @functools.cached_property
    def solver(self) -> Solver:
        """It only judges these games."""
        return Solver(self.board, megabytes=16)

    def check_opponents(self) -> None:
        """Load every opponent now, so that a wrong name is refused before any work."""
        if self.report.games:
            for name in self.opponents:
                self._opponent(name, self.board)
            for board in self.boards:
                self._opponent(self.headline, board)
        walks = any("exploitability" in name for name in self.report.measures)
        if walks and not is_walkable(self.board):
            raise InputError(
                f"report.measures: exploitability needs a board of at most {MAX_LINES} lines."
            )

    def warm_up(self) -> None:
        """Compile the kernels that an evaluation needs."""
        board = make_board("3x3", **self.board.rules)
        match = play_match(load("chainrule", board, 0), load("level7", board, 0), 2)
        habits(match, 0, solver := Solver(board, megabytes=1))
        mistakes(match, 0, solver, 1)

    def play(
        self, player: Player, rng: np.random.Generator, tick: Callable[[], object] = lambda: None
    ) -> Iterator[Figures]:
        """Yield the figures, the most telling first. `tick` is called often, and may raise."""

        def against(name: str, share: float = 1, who: Player = player) -> Match:
            opponent = self._opponent(name, who.board)
            for each in (who, opponent):
                each.reseed(int(rng.integers(1 << 63)))
            thinks = opponent.games_at_once < Player.games_at_once
            games = games_on(
                who.board, share * self.report.games * (_SEARCHERS_GAMES if thinks else 1)
            )
            openings = rng if isinstance(opponent, NetworkPlayer) else None
            return play_match(who, opponent, games, openings, tick)

        yield _scores(self.headline, match := against(self.headline))
        levels = level_ratings(self.board)
        points = np.array([against(name, 0.5).points for name in levels])
        elos = np.repeat(list(levels.values()), points.shape[1])
        yield {"rating/elo": performance(points.ravel(), elos).elo}
        for name in self.opponents[1:]:
            yield _scores(name, against(name))

        thrown, chances = mistakes(match, 0, self.solver, _JUDGING_NODES)
        yield {
            f"mistakes/{phase:03}-{phase + PHASE_LINES - 1:03}_open": thrown[phase] / count
            for phase, count in chances.items()
        }
        rates = habits(match, 0, self.solver)
        yield {f"habits/{name}": rate for name, rate in rates.items() if rate is not None}
        if isinstance(player, NetworkPlayer):
            yield {"sample_game": game_picture(match, self.headline)} | opinion_pictures(player)
            for board in self.boards:
                there = NetworkPlayer(board, player.network, player.sampling)
                played = match if board is self.board else against(self.headline, who=there)
                yield {f"score_by_board/{board.name}": played.points.mean()}
        yield {f"evaluate/{name}": x for name, x in self._measures(player, tick).items()}

    def _measures(self, player: Player, tick: Callable[[], object]) -> dict[str, float]:
        """Take the figures of `evaluate` that the config asks for, with that command's seed."""

        def show(*_: object) -> None:
            tick()

        wanted, games = self.report.measures, max(2, self.report.games)
        found: dict[str, Any] = {}
        if "blunder_rate" in wanted or "regret" in wanted:
            found |= errors_of(player, games, 0, show)
        if "elo" in wanted:
            found |= play_field(player, games, 0, show)
        if "exploitability" in wanted:
            found["exploitability"] = Walk(player, on_progress=show).respond().exploitability
        if "exploitability_boxes" in wanted:
            found["exploitability_boxes"] = Walk(player, on_progress=show, in_boxes=True).boxes()
        return {name: found[name] for name in wanted if found[name] is not None}

    def _opponent(self, name: str, board: Board) -> Player:
        if (name, board) not in self._players:
            self._players[name, board] = load(name, board, network=self.networks)
        return self._players[name, board]


def _scores(name: str, match: Match) -> Figures:
    by_seat = zip(("first", "second"), match.points.reshape(-1, 2).mean(0), strict=True)
    return {f"score/{name}": match.points.mean()} | {
        f"score_by_seat/{name}_{seat}": score for seat, score in by_seat
    }
