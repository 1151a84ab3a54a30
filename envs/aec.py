"""The PettingZoo environments."""

from collections.abc import Mapping
from typing import Any, Unpack

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv, ParallelEnv

from doublecross.core.errors import InputError
from doublecross.core.types import Array
from doublecross.envs.board import Board, Rules, make_board
from doublecross.envs.forms import form_for
from doublecross.envs.observations import Observation, Observer, first_of
from doublecross.envs.position import Position
from doublecross.envs.referee import Referee, opening
from doublecross.envs.render.screen import RENDER_FPS, RENDER_MODES, Screen

_NO_GAME = "There is no game in progress. Call reset() first."
METADATA = {
    "name": "dots_and_boxes_v0",
    "render_modes": RENDER_MODES,
    "render_fps": RENDER_FPS,
    "is_parallelizable": False,
}


class DotsAndBoxes(AECEnv[str, Observation, Any]):
    """Dots and boxes for two agents in turn, with PettingZoo's AEC interface.

    Args:
        board: The board, or its name.
        reward: `win` pays 1, 0 or -1 at the end, and `margin` pays each box as it is closed.
        observation: The layout: `flat`, `planes` or `chains`.
        illegal: What an illegal line does: `raise`, `retry` or `forfeit`.
        render_mode: `ansi`, `rgb_array` or `human`.
        trainer: The library whose packing of the observation to use, if any.
        **rules: `misere`, `extra_turn` and `start`, as for `make_board`.
    """

    metadata = METADATA

    def __init__(
        self,
        board: str | Board = "5x5",
        reward: str = "win",
        render_mode: str | None = None,
        *,
        observation: str = "flat",
        illegal: str = "raise",
        trainer: str | None = None,
        **rules: Unpack[Rules],
    ) -> None:
        self.board = make_board(board, **rules)
        self._referee = Referee(self.board, 1, reward, illegal)
        self._observe = Observer(self.board, observation)
        self._form = form_for(trainer)
        self._seats = self._form.agents
        self._screen = Screen(render_mode)
        self._moves: list[int] = []
        self._begun = False
        self.render_mode = self._screen.mode
        self.possible_agents = list(self._seats)
        self.agents = []
        self.observation_spaces = {
            agent: self._form.space(self._observe.space()) for agent in self._seats
        }
        self.action_spaces = {
            agent: spaces.Discrete(self.board.line_count) for agent in self._seats
        }
        self.state_space = self._observe.space()["observation"]

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    @property
    def position(self) -> Position:
        """A copy of the game so far. Resetting with its `moves` restores it."""
        return Position(self.board, self._moves)

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        start = opening(self.board, options)
        self._referee.restart(slice(None), start.games)
        self._moves = start.moves
        self._begun = True
        self._ended = False
        self.agents = list(self._seats)
        self.agent_selection = self._seats[start.to_play]
        self.rewards = dict.fromkeys(self._seats, 0.0)
        self._cumulative_rewards = dict.fromkeys(self._seats, 0.0)
        self.terminations = dict.fromkeys(self._seats, False)
        self.truncations = dict.fromkeys(self._seats, False)
        self.infos = self._infos()
        if self.render_mode == "human":
            self.render()

    def agent_iter(self, max_iter: int = 2**63) -> Any:
        self._need_reset()
        return super().agent_iter(max_iter)

    def last(self, observe: bool = True) -> Any:
        self._need_reset()
        return super().last(observe)

    def _need_reset(self) -> None:
        if not self._begun:
            raise InputError(_NO_GAME)

    def _is_out(self, agent: str) -> bool:
        """Whether an agent's game is over: by the rules, or because a wrapper has ended it."""
        return self._ended or self.terminations[agent] or self.truncations[agent]

    def _infos(self, misplayed: str | None = None) -> dict[str, dict[str, Any]]:
        infos: dict[str, Any] = {agent: {"illegal": agent == misplayed} for agent in self._seats}
        if not self._form.keys:
            for agent, info in infos.items():
                # AgileRL's IPPO fails on an array, and begins the next game with the last mask.
                mask = self._form.mask(self._seen_by(agent)) | self._ended
                info["action_mask"] = mask.tolist()
        return infos

    def observe(self, agent: str) -> Any:
        self._need_reset()
        if agent not in self._seats:
            raise InputError(f"Unknown agent {agent!r}. The agents: {', '.join(self._seats)}.")
        return self._form(self._seen_by(agent))

    def _seen_by(self, agent: str) -> Observation:
        games = self._referee.games
        if agent == self._seats[games.to_play[0]] and not self._is_out(agent):
            return first_of(self._observe(games))
        observation = first_of(self._observe(games, np.array([self._seats.index(agent)], np.int8)))
        observation["action_mask"][:] = 0
        return observation

    def state(self) -> Array:
        return np.asarray(self._observe(self._referee.games)["observation"][0])

    def step(self, action: Any) -> None:
        if not self.agents:
            raise InputError(_NO_GAME)
        if self._is_out(self.agent_selection):
            self._ended = True
            for agent in self.agents:  # the other cannot play on alone
                self.truncations[agent] |= not self.terminations[agent]
            self._was_dead_step(action)
            return
        mover = self.agent_selection
        line = self._referee.action(action)
        rewards, terminated, truncated, illegal = self._referee.step(np.array([line]))
        if not illegal[0]:
            self._moves.append(line)
        if terminated[0] or truncated[0]:
            self._ended = True
            self.terminations = dict.fromkeys(self._seats, bool(terminated[0]))
            self.truncations = dict.fromkeys(self._seats, bool(truncated[0]))
        # The mover has seen its rewards through last(), even if it now moves again.
        self._cumulative_rewards[mover] = 0.0
        self.rewards = dict(zip(self._seats, rewards[0].tolist(), strict=True))
        self.agent_selection = self._seats[self._referee.games.to_play[0]]
        self.infos = self._infos(mover if illegal[0] else None)
        self._accumulate_rewards()
        if self.render_mode == "human":
            self.render()

    def render(self) -> Any:
        return self._screen.render(self.position)

    def close(self) -> None:
        self._screen.close()

    def _repr_svg_(self) -> str:
        return self.position._repr_svg_()


class ParallelDotsAndBoxes(ParallelEnv[str, Observation, Any]):
    """Both agents give an action on every step, and only the mover's counts.

    Parallel trainers and tests sample without the mask, so `illegal` defaults to `retry` here.
    """

    metadata = METADATA

    def __init__(self, *args: Any, illegal: str = "retry", **kwargs: Any) -> None:
        self.game = game = DotsAndBoxes(*args, illegal=illegal, **kwargs)
        self.possible_agents = list(self.game.possible_agents)
        self.agents = []
        self.observation_spaces = game.observation_spaces
        self.action_spaces = game.action_spaces
        self.state_space = game.state_space
        self.render_mode = game.render_mode

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Observation], dict[str, dict[str, Any]]]:
        self.game.reset(seed, options)
        self.agents = list(self.possible_agents)
        return self._observations(), self._infos()

    def step(self, actions: dict[str, Any]) -> Any:
        game = self.game
        if not self.agents:
            raise InputError(_NO_GAME)
        if not isinstance(actions, Mapping) or game.agent_selection not in actions:
            raise InputError(f"It is the turn of {game.agent_selection}, which gave no action.")
        game.step(actions[game.agent_selection])
        if game.terminations[self.possible_agents[0]] or game.truncations[self.possible_agents[0]]:
            self.agents = []
        results = dict(game.rewards), dict(game.terminations), dict(game.truncations)
        return self._observations(), *results, self._infos()

    def _observations(self) -> dict[str, Observation]:
        return {agent: self.game.observe(agent) for agent in self.possible_agents}

    def _infos(self) -> dict[str, dict[str, Any]]:
        active = {"active_agent": self.possible_agents.index(self.game.agent_selection)}
        return {agent: self.game.infos[agent] | active for agent in self.possible_agents}

    def state(self) -> Array:
        return self.game.state()

    def render(self) -> Any:
        return self.game.render()

    def close(self) -> None:
        self.game.close()


env = raw_env = DotsAndBoxes
parallel_env = ParallelDotsAndBoxes
