"""OpenSpiel's bots as our players, and our players as its bots and policies.

This needs the package `open_spiel`, which has the classic rules on rectangles only.
"""

from typing import Any

import numpy as np
import pyspiel
from open_spiel.python import policy

from doublecross.agents.names import as_player
from doublecross.agents.player import Player, Seed
from doublecross.core.checks import as_whole
from doublecross.core.errors import InputError
from doublecross.core.types import Array, PathLike
from doublecross.envs.board import Board, make_board
from doublecross.envs.history import some_history
from doublecross.envs.position import Position
from doublecross.envs.rules import WAIT, Games

_UCT = 2.0  # these three are as in OpenSpiel's own example of MCTS
_ROLLOUTS = 1
_MEGABYTES = 1000


def load_game(board: str | Board) -> Any:
    """Return OpenSpiel's game for a board. Its actions are our lines."""
    board = make_board(board)
    if not (board.rectangular and board.classic) or board.start != "empty":
        raise InputError(
            f"OpenSpiel has only empty rectangles with the classic rules, not {board}."
        )
    return pyspiel.load_game("dots_and_boxes", {"num_rows": board.rows, "num_cols": board.columns})


def board_of(game: Any) -> Board:
    """Return our board for OpenSpiel's game."""
    if (name := game.get_type().short_name) != "dots_and_boxes":
        raise InputError(f"Our players play dots_and_boxes, not {name}.")
    return make_board("{num_rows}x{num_cols}".format_map(game.get_parameters()))


class OpenSpielPlayer(Player):
    """An OpenSpiel bot as a player. Give a second bot if each is tied to one seat.

    A match's games are interleaved, so before each `step` the bot is restarted and informed of the
    game's own actions. Where only the position is known, as in `act`, it gets another history that
    gives the same lines, boxes and mover.
    """

    games_at_once = 10

    def __init__(self, board: str | Board, bot: Any, second: Any = None) -> None:
        super().__init__(make_board(board))
        self.name = type(bot).__name__
        self.game = load_game(self.board)
        self.bots = [bot, second or bot]
        self._moves: Array | None = None

    def follow(self, moves: Array) -> None:
        self._moves = moves

    def choose(self, games: Games) -> Array:
        self.check(games)
        moves, self._moves = self._moves, None
        lines = []
        for k in range(len(games)):
            state = self.game.new_initial_state()
            history = some_history(games.select([k])) if moves is None else moves[k]
            bot = self.bots[games.to_play[k]]
            if informed := hasattr(bot, "inform_action"):
                bot.restart()
            for line in (int(line) for line in history if line != WAIT):
                if informed:
                    bot.inform_action(state, state.current_player(), line)
                state.apply_action(line)
            lines.append(bot.step(state))
        return np.array(lines, np.int64)


class MCTS(OpenSpielPlayer):
    """OpenSpiel's own tree search, with random rollouts and so many `simulations` a move."""

    def __init__(self, board: str | Board, simulations: int = 1000, seed: Seed = None) -> None:
        super().__init__(board, None)
        self.simulations = as_whole("simulations", simulations, 2)
        self.name = f"OpenSpiel MCTS {self.simulations}"
        self.reseed(seed)

    def reseed(self, seed: Seed) -> None:
        super().reseed(seed)
        rollouts, search = self.rng.integers(1 << 31, size=2).tolist()
        evaluator = pyspiel.RandomRolloutEvaluator(_ROLLOUTS, rollouts)
        limits = self.simulations, _MEGABYTES
        self.bots = [pyspiel.MCTSBot(self.game, evaluator, _UCT, *limits, True, search, False)] * 2


class Bot(pyspiel.Bot):  # type: ignore[misc]
    """Any player of ours as an OpenSpiel bot, for either seat."""

    def __init__(self, game: Any, player: PathLike | Player, seed: Seed = None) -> None:
        pyspiel.Bot.__init__(self)
        self.player = as_player(player, board_of(game), seed=seed)

    def step(self, state: Any) -> int:
        return int(self.player.choose(_games(self.player.board, state))[0])

    def restart_at(self, state: Any) -> None:
        """There is nothing to forget: every step reads the whole state."""


class Policy(policy.Policy):
    """A player that has `probabilities`, as an OpenSpiel policy for both seats."""

    def __init__(self, game: Any, player: PathLike | Player) -> None:
        super().__init__(game, [0, 1])  # type: ignore[no-untyped-call]
        self.player = as_player(player, board_of(game))

    def action_probabilities(self, state: Any, player_id: int | None = None) -> dict[int, float]:
        (chances,) = self.player.probabilities(_games(self.player.board, state))
        return {line: float(chances[line]) for line in state.legal_actions()}


def _games(board: Board, state: Any) -> Games:
    games = Position(board, state.history()).games
    if np.flatnonzero(games.drawn == 0).tolist() != state.legal_actions():
        raise InputError("This state has lines that are not in its history. Play them as actions.")
    return games
