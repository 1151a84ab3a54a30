"""The Gymnasium environments: one agent against a player."""

from collections.abc import Sequence
from types import EllipsisType
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space

from doublecross.adapters.duels import Duels
from doublecross.agents.player import Player
from doublecross.core.checks import as_bits, as_whole
from doublecross.core.errors import InputError
from doublecross.core.types import Array
from doublecross.envs.observations import Observation, first_of, one_of_batch
from doublecross.envs.position import Position
from doublecross.envs.referee import opening
from doublecross.envs.render.screen import RENDER_FPS, RENDER_MODES, Screen

_GAMES_SHOWN = 9  # in the window of a batch


class _Settable:
    """What self-play changes between games."""

    _duels: Duels
    np_random: np.random.Generator

    @property
    def opponent(self) -> Player:
        """Set it to any player, which then makes the next move."""
        return self._duels.opponent

    @opponent.setter
    def opponent(self, opponent: Any) -> None:
        self._duels.set_opponent(opponent, self.np_random)

    @property
    def seat(self) -> int | str:
        """Set it to 0, 1 or `alternate`, for the games that begin from then on."""
        return int(seat) if (seat := self._duels.seat).isdigit() else seat

    @seat.setter
    def seat(self, seat: int | str) -> None:
        self._duels.set_seat(seat)


class DuelEnv(_Settable, gymnasium.Env[Observation, Any]):
    """One game against an opponent, whose whole turn runs inside `step`."""

    metadata = {"render_modes": RENDER_MODES, "render_fps": RENDER_FPS}  # noqa: RUF012

    def __init__(self, *args: Any, render_mode: str | None = None, **kwargs: Any) -> None:
        self._duels = Duels(1, *args, **kwargs)
        self._screen = Screen(render_mode)
        self.board = self._duels.board
        self.render_mode = self._screen.mode
        self.observation_space = self._duels.space()
        self.action_space = spaces.Discrete(self.board.line_count)

    @property
    def position(self) -> Position:
        """A copy of the game so far."""
        return self._duels.position(0)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        start = opening(self.board, options)
        if seed is not None:
            seed = as_whole("A seed", seed)
            super().reset(seed=seed)
            self._duels.opponent.reseed(int(self.np_random.integers(1 << 63)))
            self._duels.next_seats[0] = seed % 2
        self._duels.begin_at(np.array([0]), start)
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
        return self._duels.form(first_of(self._duels.observe())), info

    def action_masks(self) -> Array:
        """Return the legal lines, where sb3-contrib's MaskablePPO looks for them."""
        return np.asarray(self._duels.masks()[0])

    def render(self) -> Any:
        return self._screen.render(self.position)

    def close(self) -> None:
        self._screen.close()
        self._duels.opponent.close()


class VectorDuelEnv(_Settable, gymnasium.vector.VectorEnv[Observation, Any, Any]):
    """N such games in one batch, the opponent's turns included."""

    def __init__(
        self,
        num_envs: int,
        *args: Any,
        render_mode: str | None = None,
        autoreset_mode: AutoresetMode | str | EllipsisType = ...,  # NextStep, or as `trainer` needs
        **kwargs: Any,
    ) -> None:
        self._duels = Duels(num_envs, *args, **kwargs)
        self._screen = Screen(render_mode)
        mode = self._duels.form.autoreset if autoreset_mode is ... else autoreset_mode
        self.autoreset_mode = AutoresetMode(mode)
        self.metadata = DuelEnv.metadata | {"autoreset_mode": self.autoreset_mode}
        self.num_envs = num_envs = len(self._duels.seats)
        self.render_mode = self._screen.mode
        self.single_observation_space = self._duels.space()
        self.single_action_space = spaces.Discrete(self._duels.board.line_count)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Observation, dict[str, Any]]:
        """Begin every game, or those in `options["reset_mask"]`."""
        duels = self._duels
        start = opening(duels.board, options)
        wanted = (options or {}).get("reset_mask", np.ones(self.num_envs, bool))
        which = as_bits("reset_mask", wanted, self.num_envs) == 1
        if seeds := {game: one for game, one in self._seeds(seed).items() if which[game]}:
            super().reset(seed=next(iter(seeds.values())))
            duels.opponent.reseed(int(self.np_random.integers(1 << 63)))
            duels.next_seats[list(seeds)] = [one % 2 for one in seeds.values()]
        duels.begin_at(np.flatnonzero(which), start)
        return self._observe(), self._info(which)

    def _seeds(self, seed: Any) -> dict[int, int]:
        """Return each game's seed, if it has one. A single seed counts up from game to game."""
        if seed is None:
            return {}
        if not np.iterable(seed):
            first = as_whole("A seed", seed)
            return {game: first + game for game in range(self.num_envs)}
        if len(seeds := list(seed)) != self.num_envs:
            raise InputError(f"Give one seed, or one for each of {self.num_envs} games.")
        return {game: as_whole("A seed", one) for game, one in enumerate(seeds) if one is not None}

    def step(self, actions: Any) -> tuple[Observation, Array, Array, Array, dict[str, Any]]:
        duels = self._duels
        restarting = duels.ended.copy()  # games that ended a step ago ignore their action
        if self.autoreset_mode is AutoresetMode.DISABLED and restarting.any():
            raise InputError(f"Game {restarting.argmax()} is over. Reset it with reset_mask.")
        rewards, terminated, truncated, illegal = duels.step(duels.referee.actions(actions))
        final = {}
        if self.autoreset_mode is AutoresetMode.SAME_STEP and duels.ended.any():
            restarting = duels.ended.copy()
            final = self._final(restarting, illegal)
        if restarting.any():
            duels.restart(np.flatnonzero(restarting))
        info = self._info(np.ones(self.num_envs, bool), illegal & ~restarting)
        return self._observe(), rewards, terminated, truncated, info | final

    def _observe(self) -> Any:
        if self.render_mode == "human":
            self.render()
        return self._duels.form(self._duels.observe())

    def _info(self, which: Array, illegal: Array | None = None) -> dict[str, Any]:
        """Return the infos of some games, each key with its mask, as Gymnasium batches them."""
        info = self._duels.info(illegal)
        if not which.all():
            for rows in info.values():
                rows[~which] = 0
        return info | {f"_{key}": which.copy() for key in info}

    def _final(self, ended: Array, illegal: Array) -> dict[str, Any]:
        last = self._duels.observe()
        observations = np.full(self.num_envs, None)
        for game in np.flatnonzero(ended).tolist():
            observations[game] = self._duels.form(one_of_batch(last, game))
        final = {"final_obs": observations, "final_info": self._info(ended, illegal.copy())}
        return final | {f"_{key}": ended.copy() for key in final}

    def action_masks(self) -> Array:
        """Return the legal lines, where sb3-contrib's MaskablePPO looks for them."""
        return self._duels.masks()

    def render(self) -> Any:
        games = range(self.num_envs)
        if self.render_mode == "human":
            self._screen.show([self._duels.position(game) for game in games[:_GAMES_SHOWN]])
            return (None,) * self.num_envs
        return tuple(self._screen.render(self._duels.position(game)) for game in games)

    def close_extras(self, **kwargs: Any) -> None:
        self._screen.close()
        self._duels.opponent.close()
