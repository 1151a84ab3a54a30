"""The batched duel as Stable-Baselines3 wants it. Importing this needs that library."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode
from stable_baselines3.common.vec_env import VecEnv

from doublecross.adapters.duel import VectorDuelEnv
from doublecross.core.errors import InputError
from doublecross.core.types import Array
from doublecross.envs.board import Rules

Indices = int | Iterable[int] | None
_SPACES = ("action_space", "observation_space")
_FIXED = ("board", "reward", "observation", "illegal", "trainer", *Rules.__annotations__, *_SPACES)
_BY_GAME = ("action_masks", "render")


class VecDuelEnv(VecEnv):
    """N games against a player in one batch. It takes the arguments of `make_vec`."""

    def __init__(self, num_envs: int, *args: Any, **kwargs: Any) -> None:
        games = VectorDuelEnv(num_envs, *args, autoreset_mode=AutoresetMode.SAME_STEP, **kwargs)
        self.games = games
        super().__init__(games.num_envs, games.single_observation_space, games.single_action_space)

    def reset(self) -> Any:
        observation, info = self.games.reset(seed=self._seeds, options=self._options[0])
        self.reset_infos = self._by_game(info)
        self._reset_seeds()
        self._reset_options()
        return observation

    def set_options(self, options: list[dict[str, Any]] | dict[str, Any] | None = None) -> None:
        if isinstance(options, list):
            raise InputError("The games of a batch share their opening. Give one dict of options.")
        super().set_options(options)

    def step_async(self, actions: Array) -> None:
        self._actions = actions

    def step_wait(self) -> Any:
        observation, rewards, terminated, truncated, info = self.games.step(self._actions)
        ended = terminated | truncated
        infos = self._by_game(info)
        finals = self._by_game(info["final_info"]) if ended.any() else []
        for game in np.flatnonzero(ended):
            self.reset_infos[game] = infos[game]
            infos[game] = finals[game] | {"terminal_observation": info["final_obs"][game]}
        # A truncated game has been paid as a loss. SB3 would add a value to that.
        return observation, rewards, ended, [own | {"TimeLimit.truncated": False} for own in infos]

    def _by_game(self, info: dict[str, Any]) -> list[dict[str, Any]]:
        keys = [key for key in info if not key.startswith(("_", "final"))]
        rows = zip(*(info[key] for key in keys), strict=True)
        return [dict(zip(keys, row, strict=True)) for row in rows]

    def get_attr(self, attr_name: str, indices: Indices = None) -> list[Any]:
        """Answer for each game, as its own environment would."""
        own = f"single_{attr_name}" if attr_name in _SPACES else attr_name
        return [getattr(self.games, own) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: Indices = None) -> None:
        if attr_name in _FIXED:
            raise InputError(f"{attr_name} is fixed once the games are made. Make new ones.")
        if set(self._get_indices(indices)) != set(range(self.num_envs)):
            raise InputError("The games of a batch share their attributes. Leave out indices.")
        setattr(self.games, attr_name, value)

    def env_method(
        self, method_name: str, *args: Any, indices: Indices = None, **kwargs: Any
    ) -> list[Any]:
        """Call a method that answers for each game: `action_masks` or `render`."""
        method = getattr(self.games, method_name)
        if method_name not in _BY_GAME:
            raise InputError(
                f"The games of a batch cannot {method_name} one by one. env_method takes "
                f"{' and '.join(_BY_GAME)}."
            )
        answers = method(*args, **kwargs)
        return [answers[game] for game in self._get_indices(indices)]

    def env_is_wrapped(self, wrapper_class: Any, indices: Indices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def get_images(self) -> list[Any]:
        return self.env_method("render")

    def close(self) -> None:
        self.games.close()
