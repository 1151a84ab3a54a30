"""A batch of games against one opponent: what both Gymnasium environments run on."""

import os
from typing import Any, Unpack

import numpy as np

from doublecross.agents.acting import Actor
from doublecross.agents.names import as_player
from doublecross.agents.player import Player
from doublecross.core.errors import InputError, one_of
from doublecross.core.types import Array, PathLike
from doublecross.envs.board import Board, Rules, make_board
from doublecross.envs.forms import form_for
from doublecross.envs.observations import Observation, Observer
from doublecross.envs.position import Position
from doublecross.envs.referee import Referee
from doublecross.envs.rules import WAIT, Games


class Duels:
    """N games in which every step ends with the agent to move, or with the game over."""

    def __init__(
        self,
        count: int,
        board: str | Board = "5x5",
        opponent: PathLike | Player | Actor = "greedy",
        *,
        seat: int | str = "alternate",
        reward: str = "win",
        observation: str = "flat",
        illegal: str = "retry",
        trainer: str | None = None,
        **rules: Unpack[Rules],
    ) -> None:
        self.board = make_board(board, **rules)
        self.referee = Referee(self.board, count, reward, illegal)
        count = len(self.referee.games)
        self.observer = Observer(self.board, observation)
        self.form = form_for(trainer)
        self.set_seat(seat)
        self.opponent = as_player(opponent, self.board, self.observer.layout)
        self._loaded = isinstance(opponent, str | os.PathLike)
        self.seats = np.zeros(count, np.int8)
        self.next_seats = np.arange(count) % 2  # under `alternate`
        self.ended = np.ones(count, bool)
        self._states = np.zeros(count, np.int64)
        self._starts = Games.new(self.board, count)
        # Each move is kept in the column that counts the lines drawn before it.
        self._moves = np.full((count, self.board.line_count), WAIT, np.int16)

    def set_seat(self, seat: int | str) -> None:
        self.seat = one_of("seat", seat, ("0", "1", "alternate"))

    def set_opponent(self, opponent: PathLike | Player | Actor, rng: np.random.Generator) -> None:
        new = as_player(opponent, self.board, self.observer.layout)
        new.reseed(int(rng.integers(1 << 63)))
        self._states = new.new_states(len(self._states))
        if self._loaded and new is not self.opponent:
            self.opponent.close()
        self.opponent, self._loaded = new, isinstance(opponent, str | os.PathLike)

    def begin_at(self, which: Array, start: Position) -> None:
        """Begin games at a position, now and whenever they restart."""
        self._starts.assign(which, start.games)
        first = self.board.start_drawn.sum()
        self._moves[which, first : first + len(start.moves)] = start.moves
        self.restart(which)

    def restart(self, which: Array) -> None:
        """Begin games again. Boxes taken before the agent's first move are not paid."""
        self.referee.restart(which, self._starts.select(which))
        self.seats[which] = self.next_seats[which] if self.seat == "alternate" else int(self.seat)
        self.next_seats[which] ^= 1
        self.ended[which] = False
        self._states[which] = self.opponent.new_states(len(which))
        self._opponents_turn()
        if self.ended[which].any():
            raise InputError(
                "The opponent ends this game before the agent can move, by finishing it or by "
                "illegal lines. Use another seat, opening or opponent."
            )

    def step(self, lines: Array) -> tuple[Array, Array, Array, Array]:
        """Return the agent's rewards, and which games terminated, were truncated, or misplayed."""
        playing = ~self.ended
        rewards, truncated, illegal = self._draw(lines, playing)
        rewards += self._opponents_turn()
        return rewards, playing & self.ended & ~truncated, truncated, illegal

    def _draw(self, lines: Array, playing: Array) -> tuple[Array, Array, Array]:
        so_far = self.referee.games.drawn.sum(1)
        rewards, terminated, truncated, illegal = self.referee.step(lines, playing)
        drew = playing & ~illegal
        self._moves[drew, so_far[drew]] = lines[drew]
        self.ended |= terminated | truncated
        return rewards[np.arange(len(lines)), self.seats], truncated, illegal

    def _opponents_turn(self) -> Array:
        games = self.referee.games
        rewards = np.zeros(len(games), np.float32)
        lines = np.zeros(len(games), np.int64)
        while (turn := ~self.ended & (games.to_play != self.seats)).any():
            theirs = games.select(turn)
            self.opponent.set_states(self._states[turn])
            lines[turn] = theirs.as_lines(self.opponent.choose(theirs))
            rewards += self._draw(lines, turn)[0]
        return rewards

    def space(self) -> Any:
        return self.form.space(self.observer.space())

    def observe(self) -> Observation:
        """Return the agent's observations, before they are packed in its `form`."""
        return self.observer(self.referee.games, self.seats)

    def masks(self) -> Array:
        return np.asarray(self.referee.games.drawn == 0)

    def info(self, illegal: Array | None = None) -> dict[str, Array]:
        return {
            "action_mask": self.masks().astype(np.int8),
            "seat": self.seats.copy(),
            "score": self.referee.games.score.copy(),
            "illegal": np.zeros(len(self.seats), bool) if illegal is None else illegal,
        }

    def position(self, game: int) -> Position:
        drawn = self.referee.games.drawn[game].sum()
        return Position(self.board, self._moves[game, self.board.start_drawn.sum() : drawn])
