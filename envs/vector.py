"""Many games at once, with both seats in the caller's hands: the environment for self-play."""

from typing import Any, Unpack

import numpy as np
from gymnasium import spaces

from doublecross.core.types import Array
from doublecross.envs.board import Board, Rules, make_board
from doublecross.envs.observations import Observation, Observer
from doublecross.envs.referee import Referee, opening
from doublecross.envs.rules import Games


class VectorEnv:
    """N games stepped together. A game that ends starts again within the same step."""

    def __init__(
        self,
        num_envs: int,
        board: str | Board = "5x5",
        *,
        reward: str = "win",
        observation: str = "flat",
        illegal: str = "raise",
        **rules: Unpack[Rules],
    ) -> None:
        self.board = make_board(board, **rules)
        self._referee = Referee(self.board, num_envs, reward, illegal)
        self.num_envs = len(self.games)
        self._observe = Observer(self.board, observation)
        self._start = Games.new(self.board, 1)
        self.single_observation_space = self._observe.space()
        self.single_action_space = spaces.Discrete(self.board.line_count)

    @property
    def games(self) -> Games:
        return self._referee.games

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Array]]:
        """Start every game, after `options["moves"]` if given. Restarts begin there too.

        The game has no chance in it, so `seed` changes nothing.
        """
        self._start = opening(self.board, options).games
        self._referee.restart(slice(None), self._start)
        return self._observe(self.games), self._info(np.zeros(self.num_envs, bool))

    def step(self, actions: Any) -> tuple[Observation, Array, Array, Array, dict[str, Array]]:
        """Draw one line in each game. Rewards are [N, 2], by seat."""
        rewards, terminated, truncated, illegal = self._referee.step(self._referee.actions(actions))
        info = self._info(illegal)
        ended = np.flatnonzero(terminated | truncated)
        if len(ended):
            self._referee.restart(ended, self._start)
            info["to_play"][ended] = self._start.to_play
        return self._observe(self.games), rewards, terminated, truncated, info

    def _info(self, illegal: Array) -> dict[str, Array]:
        games = self.games
        return {"to_play": games.to_play.copy(), "score": games.score.copy(), "illegal": illegal}

    def close(self) -> None:
        """There is nothing to release; this is here for code that closes every environment."""
