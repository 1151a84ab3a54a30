"""What every environment shares on top of the rules: rewards, and what an illegal line costs."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from doublecross.core.checks import shown
from doublecross.core.errors import IllegalLineError, InputError, one_of
from doublecross.core.jit import inline, lean
from doublecross.core.types import Array
from doublecross.envs.board import Board
from doublecross.envs.notation import action_line, line_number
from doublecross.envs.position import Position
from doublecross.envs.rules import Games, State, draw_line, is_open

PATIENCE = 100  # illegal lines in a row before `retry` truncates a game, as lost


class Outcome(NamedTuple):
    """What one step did to N games."""

    rewards: Array  # [N, 2] float32, by seat
    terminated: Array  # [N]
    truncated: Array  # [N]
    illegal: Array  # [N]


class Ledger(NamedTuple):
    """What a referee keeps for N games, and how it rules."""

    paid: Array  # [N] int32, to seat 0 so far
    strikes: Array  # [N] int32, illegal lines in a row
    sign: int  # what a box is worth
    by_margin: bool
    retry: bool  # or else an illegal line forfeits


@inline
def earned(s: State, ledger: Ledger, game: int) -> tuple[int, bool]:
    """Return what seat 0 has earned so far, and whether the game is over."""
    first, second = s.score[game, 0], s.score[game, 1]
    over = first + second == s.boxes.shape[2]
    margin = ledger.sign * (first - second)
    result = (int(margin > 0) - int(margin < 0)) * over  # `np.sign` would branch
    return margin if ledger.by_margin else result, over


@inline
def play_line(s: State, ledger: Ledger, outcome: Outcome, game: int, line: int) -> None:
    """Draw a line if it is open, and fill in the game's outcome."""
    illegal = not is_open(s.drawn, game, line)
    if not illegal:
        draw_line(s, game, line)
    total, over = earned(s, ledger, game)
    strikes = ledger.strikes[game] = (ledger.strikes[game] + 1) * illegal
    lost = strikes >= (PATIENCE if ledger.retry else 1)
    if lost:  # the game's rewards add up to the worst loss, so that stalling never pays
        total = (s.boxes.shape[2] if ledger.by_margin else 1) * (2 * s.to_play[game] - 1)
    outcome.rewards[game, 0] = total - ledger.paid[game]
    outcome.rewards[game, 1] = ledger.paid[game] - total
    outcome.terminated[game] = over or (lost and not ledger.retry)
    outcome.truncated[game] = lost and ledger.retry
    outcome.illegal[game] = illegal
    ledger.paid[game] = total


@lean
def _play_lines(lines: Array, playing: Array, state: Any, ledger: Any, outcome: Any) -> None:
    for game, line in enumerate(lines):
        if playing[game]:
            play_line(State(*state), Ledger(*ledger), Outcome(*outcome), game, line)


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
        self.illegal = one_of("illegal", illegal, ("raise", "retry", "forfeit"))
        self.ledger = Ledger(
            paid=np.zeros(len(self.games), np.int32),
            strikes=np.zeros(len(self.games), np.int32),
            sign=board.sign,
            by_margin=one_of("reward", reward, ("win", "margin")) == "margin",
            retry=self.illegal == "retry",
        )
        self._all = np.ones(len(self.games), bool)

    def restart(self, which: Any, start: Games) -> None:
        """Begin some of the games again. Boxes already closed at the start are not paid."""
        self.games.assign(which, start)
        self.ledger.paid[which] = start.margin * self.ledger.by_margin
        self.ledger.strikes[which] = 0

    def step(self, lines: Array, playing: Array | None = None) -> Outcome:
        """Draw a line in every game, or in those that are `playing`."""
        games = self.games
        count = len(games)
        playing = self._all if playing is None else playing
        lines = games.as_lines(lines)
        if self.illegal == "raise":
            games.check_lines(lines, playing)
        flags = np.zeros((3, count), bool)  # indexed, since unpacking an array is slow
        outcome = Outcome(np.zeros((count, 2), np.float32), flags[0], flags[1], flags[2])
        _play_lines(lines, playing, games.state, tuple(self.ledger), tuple(outcome))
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
