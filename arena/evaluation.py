"""One report on any player, which compares with anyone else's: errors, Elo and exploitability."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Unpack

from doublecross.agents.player import Player
from doublecross.arena import field, solved
from doublecross.arena.entrants import Contender, entered
from doublecross.arena.exploitability import (
    Progress,
    TooSlowError,
    best_response,
    is_walkable,
    time_limit,
)
from doublecross.arena.walk import MAX_LINES
from doublecross.core.checks import as_whole
from doublecross.core.errors import InputError
from doublecross.core.tables import html_table
from doublecross.envs.board import Board, Rules

if TYPE_CHECKING:
    from doublecross.agents.network.custom import Networks

VERSION = 1
_MAX_GAMES = 100_000
_EXPLOIT_MINUTES = 2  # for a player that is asked about one position at a time
_HEADLINES = ("blunder_rate", "regret", "elo", "exploitability")


@dataclass(frozen=True)
class Report:
    """What `evaluate` found. `summary` is what `--json` prints, and `report["elo"]` reads it."""

    summary: dict[str, Any]
    blunder_rate: float | None  # these two are None on a board that the test set lacks
    regret: float | None
    elo: float
    exploitability: float | None  # None where it cannot be had exactly

    def __getitem__(self, key: str) -> Any:
        return self.summary[key]

    def __repr__(self) -> str:
        return f"Report({', '.join(f'{key}={self[key]}' for key in _HEADLINES)})"

    def _repr_html_(self) -> str:
        found = self.summary
        rows = [
            {"measure": key, "value": found[key]}
            | {end: found.get(f"{key}_{end}") for end in ("low", "high")}
            for key in _HEADLINES
        ]
        return html_table(rows, f"{found['player']} on {found['board']}, with 95% intervals")


def evaluate(
    player: Contender,
    board: str | Board | None = None,
    *,
    seed: int = 0,
    games: int = 200,
    exploit: bool = True,
    network: "Networks" = None,
    on_progress: Progress | None = None,
    **rules: Unpack[Rules],
) -> Report:
    """Measure a player on the fixed test set and against the fixed field, by its moves alone.

    Args:
        player: A name, a path, a `Player` or any object with `act`.
        board: By default, that of a path's network or of a `Player`, and otherwise 5x5.
        seed: For the player's own randomness, the field's and the openings.
        games: Against each player of the field.
        exploit: Whether to add the exact exploitability, where the board and the player allow it.
        network: The class of a custom network, if the player has one.
        on_progress: Gets what is being counted, how many are done and how many are due.
    """
    if as_whole("games", games, 2) > _MAX_GAMES:
        raise InputError(f"games is at most {_MAX_GAMES:,}, not {games:,}.")
    show = on_progress or (lambda *_: None)
    with entered(player, board, seed, network, **rules) as subject:
        board = subject.board
        notes: list[str] = []
        summary = {"version": VERSION, "test_set": solved.VERSION, "field_version": field.VERSION}
        found: dict[str, Any] = summary | {"player": subject.name, "board": board.name}
        found |= board.rules | {"seed": seed}
        found |= _errors(subject, notes, show) | field.play_field(subject, games, seed, show)
        found |= {"exploitability": None, "best_response": None}
        if exploit:
            found |= _exploitability(subject, notes, show)
    return Report(found | {"notes": notes}, *(found[key] for key in _HEADLINES))


def _errors(player: Player, notes: list[str], on_progress: Progress) -> dict[str, Any]:
    if positions := solved.solved_positions(player.board):
        return solved.errors_on(positions, player, on_progress)
    notes.append(
        f"The test set has no positions on {player.board}. It covers {', '.join(solved.covered())}."
    )
    ends = ("", "_low", "_high")
    unknown = dict.fromkeys(key + end for key in ("blunder_rate", "regret") for end in ends)
    counts = dict.fromkeys(("positions", "won_or_drawn", "failed_moves"), 0)
    return counts | unknown | {"by_phase": [], "by_play": []}


def _exploitability(player: Player, notes: list[str], on_progress: Progress) -> dict[str, Any]:
    if not is_walkable(player.board):
        notes.append(
            f"Exploitability is exact only up to {MAX_LINES} lines. exploit gives a bound."
        )
    elif not player.has_probabilities:
        notes.append("Exact exploitability needs move probabilities. exploit can sample its moves.")
    else:
        try:
            minutes = time_limit(player, _EXPLOIT_MINUTES)
            response = best_response(player, minutes=minutes, on_progress=on_progress)
            return {"exploitability": response.exploitability, "best_response": [*response.scores]}
        except TooSlowError:
            notes.append("It answers too slowly for its exploitability. Give exploit more minutes.")
    return {}
