"""The fixed test set: positions with the exact value of every line, and a player's errors on them.

Nothing is selected on it. `scripts/yardsticks.py` makes it. For each part, such as `3x3-misere`,
the file has the fields of `SolvedPositions` as arrays of int8, with names like `3x3-misere/moves`.
"""

import math
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from doublecross.agents.player import UNREADABLE, Player
from doublecross.arena.match import Z95, wilson
from doublecross.core.files import check_version
from doublecross.core.progress import Progress
from doublecross.core.types import Array
from doublecross.envs.board import Board, make_board
from doublecross.envs.rules import WAIT, Games

VERSION = 2
SHIPPED = Path(__file__).with_name("test-set.npz")
PLAY = ("strong", "weak", "wild")  # the kinds of game that the positions come from
DRAWN = -128  # in place of the margin of a line that is not open


class SolvedPositions(NamedTuple):
    """N positions on one board, each from a game of its own."""

    moves: Array  # [N, L] that led there, and then `WAIT`
    margins: Array  # [N, L] the mover's final margin after each line, with perfect play
    play: Array  # [N] the kind of game, as an index into `PLAY`
    phases: Array  # [N, 2] the fewest and the most open lines in its phase
    results_only: Array  # [N] 1 where the margins say only who wins: 1, 0 or -1

    def games(self, board: Board) -> Games:
        return Games.after(board, self.moves)


def part_name(board: Board) -> str:
    return "-".join([board.name, *board.rule_changes])


def covered() -> list[str]:
    """The boards and rules that the test set has positions for, by their parts' names."""
    with np.load(SHIPPED) as file:
        return [name.removesuffix("/moves") for name in file.files if name.endswith("/moves")]


def solved_positions(board: str | Board, path: Path = SHIPPED) -> SolvedPositions | None:
    """Return the test set's part for a board and its rules, if it has one."""
    board = make_board(board)
    part = part_name(board)
    with np.load(path) as file:
        check_version(file["version"], VERSION, path)
        if f"{part}/moves" not in file or board.start != "empty":
            return None
        return SolvedPositions._make(
            file[f"{part}/{x}"].astype(int) for x in SolvedPositions._fields
        )


def errors_on(positions: SolvedPositions, player: Player, on_progress: Progress) -> dict[str, Any]:
    """Ask a player for one move in each position, and sum up what those moves gave away.

    Where it fails to move, it is taken to have drawn the worst line, except in `legal_moves`.
    """
    games = positions.games(player.board)
    lines = np.full(len(games), WAIT)
    reasons: list[str] = []
    for first in range(0, len(games), player.games_at_once):
        on_progress("positions", first, len(games))
        rows = slice(first, first + player.games_at_once)
        player.follow(positions.moves[rows])
        chosen, faults = player.attempt(some := games.select(rows))
        lines[rows] = some.legal_lines(chosen, may_wait=bool(faults))
        reasons += faults.values()
    margins = np.ma.masked_array(positions.margins, games.drawn)
    best = margins.max(1).filled()
    made = np.where(lines == WAIT, margins.min(1), positions.margins[np.arange(len(lines)), lines])

    def of(rows: Array) -> dict[str, Any]:
        return error_rates(best[rows], made[rows], positions.results_only[rows] == 0)

    by_phase = [
        {"least_open": least, "most_open": most} | of(positions.phases[:, 0] == least)
        for least, most in np.unique(positions.phases, axis=0).tolist()
    ]
    by_play = [{"play": PLAY[k]} | of(positions.play == k) for k in np.unique(positions.play)]
    failed = {
        "failed_moves": len(reasons),
        "illegal_moves": sum("illegal line" in reason for reason in reasons),
        "unreadable_replies": reasons.count(UNREADABLE),
        "legal_moves": of(lines != WAIT) if len(reasons) < len(lines) else None,
    }
    coverage = {"coverage": int(games.positions().open_lines.max()) / player.board.move_count}
    return of(np.arange(len(best))) | failed | coverage | {"by_phase": by_phase, "by_play": by_play}


def error_rates(best: Array, made: Array, exact: Array) -> dict[str, Any]:
    """The blunder rate and the mean regret, with 95% intervals, from margins before and after.

    Regret counts only the positions whose margins are `exact`, and is None without any.
    """
    at_stake = int((best >= 0).sum())
    rate = int((np.sign(made) < np.sign(best)).sum()) / max(1, at_stake)
    low, high = wilson(rate, max(1, at_stake))
    regret: dict[str, float | None] = dict.fromkeys(("regret", "regret_low", "regret_high"))
    if len(regrets := (best - made)[exact]):
        mean = float(regrets.mean())
        error = Z95 * float(regrets.std(ddof=len(regrets) > 1)) / math.sqrt(len(regrets))
        regret = {"regret": mean, "regret_low": max(0.0, mean - error), "regret_high": mean + error}
    return (
        {"positions": len(best), "won_or_drawn": at_stake}
        | {"blunder_rate": rate, "blunder_rate_low": low, "blunder_rate_high": high}
        | regret
    )
