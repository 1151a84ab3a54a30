"""What every environment shares on top of the rules: rewards, and what an illegal line costs."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from doublecross.core.checks import shown
from doublecross.core.errors import IllegalLineError, InputError, one_of
from doublecross.core.jit import kernel
from doublecross.core.types import Array
from doublecross.envs.board import Board
from doublecross.envs.notation import action_line, line_number
from doublecross.envs.position import Position
from doublecross.envs.rules import WAIT, Games

PATIENCE = 100  # illegal lines in a row before `retry` truncates a game, as lost


class Outcome(NamedTuple):
    """What one step did to N games."""

    rewards: Array  # [N, 2] float32, by seat
    terminated: Array  # [N]
    truncated: Array  # [N]
    illegal: Array  # [N]


@kernel
def _pay(score: Array, paid: Array, cell_count: int, sign: int, by_margin: bool) -> Any:
    """Pay each game what seat 0 has earned so far, less what it has been paid."""
    rewards = np.empty((len(paid), 2), np.float32)
    over = np.empty(len(paid), np.bool_)
    for game in range(len(paid)):
        margin = sign * (score[game, 0] - score[game, 1])
        over[game] = score[game, 0] + score[game, 1] == cell_count
        earned = margin if by_margin else np.sign(margin) * over[game]
        rewards[game, 0], rewards[game, 1] = earned - paid[game], paid[game] - earned
        paid[game] = earned
    truncated = np.zeros(len(paid), np.bool_)
    illegal = np.zeros(len(paid), np.bool_)
    return rewards, over, truncated, illegal


def opening(board: Board, options: dict[str, Any] | None) -> Position:
    """Return the position that `reset` is asked for. Unknown options are ignored."""
    if not isinstance(options, Mapping | None):
        raise InputError(f"options is a dict such as {{'moves': [3]}}, not {shown(options)}.")
    moves = (options or {}).get("moves")
    position = Position(board, () if moves is None else moves)
    if position.over:
        raise InputError("These moves finish the game. Leave at least one line open.")
    return position


class Referee:
    """Steps a batch of games and pays their rewards."""

    def __init__(self, board: Board, count: int, reward: str, illegal: str) -> None:
        self.games = Games.new(board, count)
        self.by_margin = one_of("reward", reward, ("win", "margin")) == "margin"
        self.illegal = one_of("illegal", illegal, ("raise", "retry", "forfeit"))
        self._paid = np.zeros(len(self.games), np.int32)
        self._strikes = np.zeros(len(self.games), np.int32)

    def restart(self, which: Any, start: Games) -> None:
        """Begin some of the games again. Boxes already closed at the start are not paid."""
        self.games.assign(which, start)
        self._paid[which] = start.margin * self.by_margin
        self._strikes[which] = 0

    def step(self, lines: Array, playing: Array | None = None) -> Outcome:
        """Draw a line in every game, or in those that are `playing`."""
        games = self.games
        board = games.board
        illegal = None
        if playing is None and self.illegal == "raise":
            games.draw(lines)
        else:
            playing = np.ones(len(games), bool) if playing is None else playing
            illegal = games.illegal(lines) & playing
            if self.illegal == "raise" and illegal.any():
                games.refuse(int(illegal.argmax()), int(lines[illegal.argmax()]))
            games.draw(np.where(playing & ~illegal, lines, WAIT), may_wait=True)
        outcome = Outcome(
            *_pay(games.score, self._paid, board.cell_count, board.sign, self.by_margin)
        )
        if illegal is None or playing is None:
            return outcome

        outcome.illegal[:] = illegal
        if self.illegal == "retry":
            self._strikes = np.where(playing, (self._strikes + 1) * illegal, self._strikes)
            lost = outcome.truncated[:] = illegal & (self._strikes >= PATIENCE)
        else:
            lost = illegal
            outcome.terminated[lost] = True
        if lost.any():  # the game's rewards add up to the worst loss, so that stalling never pays
            worst = board.cell_count if self.by_margin else 1
            due = worst * (2 * games.to_play[lost].astype(int) - 1) - self._paid[lost]
            outcome.rewards[lost] = due[:, None] * [1, -1]
        return outcome

    def action(self, action: Any) -> int:
        """Return an action's line. One that is off the board is refused only under `raise`."""
        read = line_number if self.illegal == "raise" else action_line
        return read(self.games.board, action)

    def actions(self, actions: Any) -> Array:
        """[N] the line of each game's action. Integers are checked by `step`."""
        try:
            lines = np.asarray(actions)
        except (ValueError, TypeError, RuntimeError) as error:
            raise IllegalLineError(f"Expected an array of lines: {error}") from None
        if lines.shape[1:] == (1,):  # a column, as some trainers give it
            lines = lines[:, 0]
        if lines.ndim == 1 and lines.dtype.kind not in "iu":
            lines = np.array([self.action(action) for action in lines.tolist()], np.int64)
        return self.games.as_lines(lines)
