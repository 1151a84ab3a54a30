"""Many games at once, with both seats in the caller's hands: the environment for self-play."""

import os
from typing import Any, NamedTuple, Unpack

import numpy as np
from gymnasium import spaces

from doublecross.core import worker_pool
from doublecross.core.checks import as_whole
from doublecross.core.jit import inline, lean, unsigned
from doublecross.core.memory import copy_into
from doublecross.core.types import Array
from doublecross.envs.board import Board, Rules, make_board
from doublecross.envs.observations import Observation, Observer, show_flat
from doublecross.envs.referee import Ledger, Outcome, Referee, earned, opening, play_line
from doublecross.envs.rules import Games, State, is_open

_CHECKING, _PLAYING = range(2)  # the stages of a step
_BLOCK = 64  # games that stay in the nearest cache from one loop to the next


class _Shown(NamedTuple):
    """What a step returns besides its outcome."""

    flat: Array  # [N, ...] int8
    mask: Array  # [N, L] int8
    to_play: Array  # [N] int8
    score: Array  # [N, 2] int32, from before any restart


@inline
def _restart(s: State, ledger: Ledger, game: int, start: State) -> None:
    copy_into(start.drawn[0], s.drawn[game])
    copy_into(start.boxes[0], s.boxes[game])
    copy_into(start.score[0], s.score[game])
    s.to_play[game] = start.to_play[0]
    ledger.paid[game] = earned(s, ledger, game)[0]
    ledger.strikes[game] = 0


@inline
def _play_block(
    first: int,
    last: int,
    lines: Array,
    s: State,
    start: State,
    ledger: Ledger,
    outcome: Outcome,
    shown: _Shown,
) -> None:
    # Separate loops, since a row that was just written by the byte is slow to read whole.
    for game in range(unsigned(first), unsigned(last)):
        play_line(s, ledger, outcome, game, lines[game])
    copy_into(s.score[first:last], shown.score[first:])
    for game in range(unsigned(first), unsigned(last)):
        if outcome.terminated[game] or outcome.truncated[game]:
            _restart(s, ledger, game, start)
        show_flat(s.drawn, s.boxes, game, s.to_play[game], shown.flat[game])
    copy_into(s.to_play[first:last], shown.to_play[first:])
    for k in range(first * s.drawn.shape[1], last * s.drawn.shape[1]):
        shown.mask.flat[np.uint64(k)] = s.drawn.flat[np.uint64(k)] ^ 1


@lean
def _work(member: int, buffer: Array, task: Any) -> None:
    part = worker_pool.take(buffer, member)
    while part >= 0:
        stage, (lines, refused, state, start, ledger, outcome, shown) = worker_pool.posted(
            buffer, task
        )
        first, last = worker_pool.span(buffer, part, len(lines))
        s = State(*state)
        if stage == _CHECKING:
            for game in range(unsigned(first), unsigned(last)):
                if not is_open(s.drawn, game, lines[game]):
                    refused[0] = True
        else:
            tables = s, State(*start), Ledger(*ledger), Outcome(*outcome), _Shown(*shown)
            for block in range(first, last, _BLOCK):
                _play_block(block, min(block + _BLOCK, last), lines, *tables)
        worker_pool.hand_in(buffer)
        part = worker_pool.take(buffer, member)


@lean
def _step(member: int, buffer: Array, first_stage: int, arrays: Any) -> None:
    """Step every game. If the check finds an illegal line, step none, and set `refused`."""
    if member:
        seen = worker_pool.linger(buffer, 0)
        while seen:
            _work(member, buffer, (first_stage, arrays))
            seen = worker_pool.linger(buffer, seen)
        return
    refused = arrays[1]
    for stage in range(first_stage, _PLAYING + 1):
        if not refused[0]:
            worker_pool.post(buffer, (stage, arrays))
            _work(member, buffer, (stage, arrays))
            worker_pool.finish(buffer)


class VectorEnv:
    """Many games, stepped together. A game that ends starts again within the same step.

    Args:
        num_envs: How many games there are.
        board: The board, or its name.
        reward: `win` pays 1, 0 or -1 at the end, and `margin` pays each box as it is closed.
        observation: The layout: `flat`, `planes` or `chains`.
        illegal: What an illegal line does: `raise`, `retry` or `forfeit`.
        threads: How many threads share each step. The games do not depend on it.
        **rules: `misere`, `extra_turn` and `start`, as for `make_board`.
    """

    def __init__(
        self,
        num_envs: int,
        board: str | Board = "5x5",
        *,
        reward: str = "win",
        observation: str = "flat",
        illegal: str = "raise",
        threads: int = 1,
        **rules: Unpack[Rules],
    ) -> None:
        self.board = make_board(board, **rules)
        self._referee = Referee(self.board, num_envs, reward, illegal)
        self.num_envs = len(self.games)
        self.threads = min(as_whole("threads", threads, 1), os.cpu_count() or 1)
        self._workers = worker_pool.WorkerPool(self.threads)
        self._observe = Observer(self.board, observation, self.threads)
        self._start = Games.new(self.board, 1)
        self.single_observation_space = self._observe.space()
        self.single_action_space = spaces.Discrete(self.board.line_count)

    @property
    def games(self) -> Games:
        """The games as they stand, such as `Player.choose` takes."""
        return self._referee.games

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Array]]:
        """Start every game, after `options["moves"]` if given. Restarts begin there too.

        The game has no chance in it, so `seed` changes nothing.
        """
        self._start = opening(self.board, options).games
        self._referee.restart(slice(None), self._start)
        games = self.games
        info = {"to_play": games.to_play.copy(), "score": games.score.copy()}
        return self._observe(games), info | {"illegal": np.zeros(self.num_envs, bool)}

    def step(self, actions: Any) -> tuple[Observation, Array, Array, Array, dict[str, Array]]:
        """Draw one line in each of the N games.

        Args:
            actions: [N] the lines.

        Returns:
            The observation, the rewards [N, 2] by seat, terminated [N], truncated [N] and the info.

        Raises:
            IllegalLineError: A line cannot be drawn, and `illegal` is `raise`. No game has changed.
        """
        referee = self._referee
        games = referee.games
        count = self.num_envs
        lines = referee.actions(actions)
        refused = np.zeros(1, bool)
        rewards = np.empty((count, 2), np.float32)
        terminated = np.empty(count, bool)
        truncated = np.empty(count, bool)
        illegal = np.empty(count, bool)
        flat = np.empty((count, self._observe.flat_size), np.int8)
        mask = np.empty_like(games.drawn)
        to_play = np.empty_like(games.to_play)
        score = np.empty_like(games.score)
        outcome = rewards, terminated, truncated, illegal
        shown = flat, mask, to_play, score
        self._workers.run(
            _step,
            _CHECKING if referee.illegal == "raise" else _PLAYING,
            (lines, refused, games.state, self._start.state, tuple(referee.ledger), outcome, shown),
        )
        if refused[0]:
            games.legal_lines(lines)  # raises, with the reason
        view = self._observe.lay_out(flat, games, to_play)
        info = {"to_play": to_play, "score": score, "illegal": illegal}
        return {"observation": view, "action_mask": mask}, rewards, terminated, truncated, info

    def close(self) -> None:
        """There is nothing to release; this is here for code that closes every environment."""
