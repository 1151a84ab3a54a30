"""The Gymnasium environments: one agent against a named player."""

from typing import Any, Unpack

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space

from doublecross.agents.names import load
from doublecross.agents.player import Player
from doublecross.core.errors import InputError, one_of
from doublecross.core.types import Array
from doublecross.envs.board import Board, Rules, make_board
from doublecross.envs.observations import Observation, Observer, first_of
from doublecross.envs.position import Position
from doublecross.envs.referee import Referee, opening
from doublecross.envs.render import Screen
from doublecross.envs.render.screen import RENDER_FPS, RENDER_MODES
from doublecross.envs.rules import WAIT


class Duels:
    """N games in which every step ends with the agent to move, or with the game over."""

    def __init__(
        self,
        count: int,
        board: str | Board = "5x5",
        opponent: str | Player = "greedy",
        *,
        seat: int | str = "alternate",
        reward: str = "win",
        observation: str = "flat",
        illegal: str = "retry",
        **rules: Unpack[Rules],
    ) -> None:
        self.board = make_board(board, **rules)
        self.referee = Referee(self.board, count, reward, illegal)
        self.observer = Observer(self.board, observation)
        self.seat = one_of("seat", seat, ("0", "1", "alternate"))
        self.opponent = opponent if isinstance(opponent, Player) else load(opponent, self.board)
        self.start = Position(self.board)
        self.seats = np.zeros(count, np.int8)
        self.ended = np.ones(count, bool)
        self._episodes = np.arange(count)
        self._moves = np.full((count, self.board.line_count), WAIT, np.int16)  # by lines then drawn

    def reseed(self, rng: np.random.Generator) -> None:
        self.opponent.reseed(int(rng.integers(1 << 63)))
        self._episodes = np.arange(len(self.seats))

    def restart(self, which: Array) -> None:
        """Begin games again. Boxes taken before the agent's first move are not paid."""
        self.referee.restart(which, self.start.games)
        self.seats[which] = (
            self._episodes[which] % 2 if self.seat == "alternate" else int(self.seat)
        )
        self._episodes[which] += 1
        self._moves[which] = WAIT
        self.ended[which] = False
        self._opponents_turn()
        if self.ended[which].any():
            raise InputError("The opponent ends this game before the agent can move. Use seat=0.")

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
            lines[turn] = self.opponent.choose(games.select(turn))
            rewards += self._draw(lines, turn)[0]
        return rewards

    def observe(self) -> Observation:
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
        moves = self._moves[game]
        return Position(self.board, [*self.start.moves, *moves[moves != WAIT]])


class DuelEnv(gymnasium.Env[Observation, Any]):
    """One game against an opponent, whose whole turn runs inside `step`."""

    metadata = {"render_modes": RENDER_MODES, "render_fps": RENDER_FPS}  # noqa: RUF012

    def __init__(self, *args: Any, render_mode: str | None = None, **kwargs: Any) -> None:
        self._duels = Duels(1, *args, **kwargs)
        self._screen = Screen(render_mode)
        self.board = self._duels.board
        self.render_mode = self._screen.mode
        self.observation_space = self._duels.observer.space()
        self.action_space = spaces.Discrete(self.board.line_count)

    @property
    def position(self) -> Position:
        """A copy of the game so far."""
        return self._duels.position(0)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        self._duels.start = opening(self.board, options)
        super().reset(seed=seed)
        if seed is not None:
            self._duels.reseed(self.np_random)
        self._duels.restart(np.array([0]))
        return self._report(None)

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        if self._duels.ended[0]:
            raise InputError("There is no game in progress. Call reset() first.")
        lines = np.array([self._duels.referee.action(action)])
        rewards, terminated, truncated, illegal = self._duels.step(lines)
        observation, info = self._report(illegal)
        return observation, float(rewards[0]), bool(terminated[0]), bool(truncated[0]), info

    def _report(self, illegal: Array | None) -> tuple[Observation, dict[str, Any]]:
        if self.render_mode == "human":
            self.render()
        info = {k: v[0] if v.ndim > 1 else v.item() for k, v in self._duels.info(illegal).items()}
        return first_of(self._duels.observe()), info

    def action_masks(self) -> Array:
        return np.asarray(self._duels.masks()[0])

    def render(self) -> Any:
        return self._screen.render(self.position)

    def close(self) -> None:
        self._screen.close()
        self._duels.opponent.close()


class VectorDuelEnv(gymnasium.vector.VectorEnv[Observation, Any, Any]):
    """N such games in one batch, the opponent's turns included."""

    def __init__(
        self,
        num_envs: int,
        *args: Any,
        render_mode: str | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        **kwargs: Any,
    ) -> None:
        self._duels = Duels(num_envs, *args, **kwargs)
        self._screen = Screen(render_mode)
        self._mode = AutoresetMode(autoreset_mode)
        if self._mode is AutoresetMode.DISABLED:
            raise InputError("autoreset_mode must be NextStep or SameStep.")
        self.metadata = DuelEnv.metadata | {"autoreset_mode": self._mode}
        self.num_envs = num_envs
        self.render_mode = self._screen.mode
        self.single_observation_space = self._duels.observer.space()
        self.single_action_space = spaces.Discrete(self._duels.board.line_count)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        self._duels.start = opening(self._duels.board, options)
        super().reset(seed=seed)
        if seed is not None:
            self._duels.reseed(self.np_random)
        self._duels.restart(np.arange(self.num_envs))
        return self._duels.observe(), self._info(None)

    def step(self, actions: Any) -> tuple[Observation, Array, Array, Array, dict[str, Any]]:
        duels = self._duels
        final = {}
        restarting = duels.ended.copy()  # games that ended a step ago ignore their action
        rewards, terminated, truncated, illegal = duels.step(duels.referee.actions(actions))
        if self._mode is AutoresetMode.SAME_STEP and duels.ended.any():
            restarting = duels.ended.copy()
            last = duels.observe()
            finals = np.full(self.num_envs, None)
            for game in np.flatnonzero(restarting):
                finals[game] = {key: batch[game] for key, batch in last.items()}
            final = {"final_obs": finals, "final_info": self._info(illegal.copy())}
            final |= {f"_{key}": restarting.copy() for key in final}
        if restarting.any():
            duels.restart(np.flatnonzero(restarting))
        return duels.observe(), rewards, terminated, truncated, self._info(illegal) | final

    def _info(self, illegal: Array | None) -> dict[str, Any]:
        info = self._duels.info(illegal)
        return info | {f"_{key}": np.ones(self.num_envs, bool) for key in info}

    def action_masks(self) -> Array:
        return self._duels.masks()

    def render(self) -> Any:
        return tuple(self._screen.render(self._duels.position(g)) for g in range(self.num_envs))

    def close_extras(self, **kwargs: Any) -> None:
        self._screen.close()
        self._duels.opponent.close()
