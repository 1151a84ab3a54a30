"""One report on any player, which compares with anyone else's: errors, Elo and exploitability."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from doublecross.agents.player import Player
from doublecross.arena import field, solved
from doublecross.arena.entrants import Contender, entered
from doublecross.arena.exploitability import (
    BOXES_MINUTES,
    TooSlowError,
    exact_response,
    is_walkable,
    time_limit,
)
from doublecross.arena.exploits import heading
from doublecross.arena.sample import Recipe, quick_recipe, sample_positions
from doublecross.arena.walk import MAX_LINES
from doublecross.core.checks import as_whole
from doublecross.core.errors import InputError
from doublecross.core.progress import Progress
from doublecross.core.tables import html_table
from doublecross.envs.board import Board, Rules
from doublecross.envs.render.page import fill_page

if TYPE_CHECKING:
    from doublecross.agents.network.custom import Networks

VERSION = 2  # in which a phase may have no regret
_MAX_GAMES = 100_000
_EXPLOIT_MINUTES = 2  # for a player that is asked about one position at a time
_EXPLOITABILITY = ("exploitability", "exploitability_boxes")
_HEADLINES = ("blunder_rate", "regret", "elo", "exploitability")


@dataclass(frozen=True)
class Report:
    """What `evaluate` found. `summary` is what `--json` prints, and `report["elo"]` reads it."""

    summary: dict[str, Any]
    blunder_rate: float | None  # these two are None on a board where no choice matters
    regret: float | None
    elo: float
    exploitability: float | None  # None where it cannot be had exactly

    def __getitem__(self, key: str) -> Any:
        return self.summary[key]

    def __repr__(self) -> str:
        return f"Report({', '.join(f'{key}={self[key]}' for key in _HEADLINES)})"

    def parts(self) -> dict[str, dict[str, Any]]:
        """Return the errors by phase, by kind of play and in all, each under a label."""
        by_phase = {"{least_open} to {most_open} open".format_map(x): x for x in self["by_phase"]}
        by_play = {f"from {x['play']} play": x for x in self["by_play"]}
        return by_phase | by_play | {"all": self.summary}

    def to_html(self) -> str:
        """Return a page that stands alone, with the tables and a plot."""
        template = Path(__file__).with_name("evaluation.html")
        found = self.summary
        return fill_page(template, **found, heading=heading(found), parts=self.parts())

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
        seed: For the player's own randomness, the field's and the openings. On a board that the
            test set lacks, it also chooses the positions.
        games: Against each player of the field.
        exploit: Whether to add the exact exploitability, where the board and the player allow it.
        network: The class of a custom network, if the player has one.
        on_progress: Gets what is being counted, how many are done and how many are due.
        **rules: `misere`, `extra_turn` and `start`, as for `make_board`.

    Raises:
        InputError: The player is unknown, or does not play on this board.
    """
    if as_whole("games", games, 2) > _MAX_GAMES:
        raise InputError(f"games is at most {_MAX_GAMES:,}, not {games:,}.")
    show = on_progress or (lambda *_: None)
    with entered(player, board, seed, network, **rules) as subject:
        board = subject.board
        summary = {"version": VERSION, "test_set": solved.VERSION, "field_version": field.VERSION}
        found: dict[str, Any] = summary | {"player": subject.name, "board": board.name}
        found |= board.rules | {"seed": seed}
        found |= errors_of(subject, games, seed, show)
        found |= field.play_field(subject, games, seed, show)
        notes = _on_positions(found, board) + _on_field(found) + _on_failures(found)
        found |= dict.fromkeys((*_EXPLOITABILITY, "best_response"))
        if exploit:
            found |= _exploitability(subject, seed, notes, show)
    return Report(found | {"notes": notes}, *(found[key] for key in _HEADLINES))


def errors_of(player: Player, games: int, seed: int, on_progress: Progress) -> dict[str, Any]:
    """Measure its errors on the test set, or on positions from the seed where that has none."""
    board = player.board
    standard = solved.solved_positions(board)
    if positions := standard or _sampled(board, games, seed, on_progress):
        return {"standard": bool(standard)} | solved.errors_on(positions, player, on_progress)
    ends = ("", "_low", "_high")
    unknown = dict.fromkeys(key + end for key in ("blunder_rate", "regret") for end in ends)
    counts = dict.fromkeys(
        ("positions", "won_or_drawn", "failed_moves", "illegal_moves", "unreadable_replies"), 0
    )
    return (
        {"standard": False, "legal_moves": None, "coverage": 0.0}
        | counts
        | unknown
        | {"by_phase": [], "by_play": []}
    )


_SAMPLES: dict[tuple[Board, Recipe, int], solved.SolvedPositions | None] = {}


def _sampled(
    board: Board, games: int, seed: int, on_progress: Progress
) -> solved.SolvedPositions | None:
    """The positions are kept, since a training run asks for the same ones at every evaluation."""
    recipe = quick_recipe(board, games)
    if (key := (board, recipe, seed)) not in _SAMPLES:
        rng = np.random.default_rng([seed, solved.VERSION])
        _SAMPLES[key] = sample_positions(board, recipe, rng, on_progress)
    return _SAMPLES[key]


def _on_positions(found: dict[str, Any], board: Board) -> list[str]:
    if not found["positions"]:
        return [f"No position was found on {board} in which the choice of line matters."]
    notes = [
        f"The positions cover the last {found['coverage']:.0%} of a game's moves. Errors before "
        "that are not counted, and the earlier moves are the harder ones."
    ]
    if any(phase["regret"] is None for phase in found["by_phase"]):
        notes.append("Regret leaves out the phases in which only the winner is known.")
    if not found["standard"]:
        notes.append(
            f"The test set has nothing on {board}, so these positions were made from the seed. "
            "They are not the standard: compare only reports with the same seed and as many games. "
            f"The test set covers {', '.join(solved.covered())}."
        )
    return notes


def _on_field(found: dict[str, Any]) -> list[str]:
    if found["standard_field"]:
        return []
    return [
        f"The field's own ratings on this board rest on {found['field'][0]['games']:,} games a "
        "pair, and the interval takes them as given. Compare only reports with as many games."
    ]


def _on_failures(found: dict[str, Any]) -> list[str]:
    notes = []
    if found["failed_moves"]:
        notes.append(
            "It failed to move in {failed_moves:,} of {positions:,} positions, with "
            "{illegal_moves:,} illegal lines and {unreadable_replies:,} unreadable replies. Each "
            "counts above as the worst line.".format_map(found)
        )
    if found["failed_moves"] and found["legal_moves"]:
        rates = "{blunder_rate:.1%} ({blunder_rate_low:.1%} to {blunder_rate_high:.1%})"
        notes.append(
            f"Its legal moves have a blunder rate of {rates.format_map(found['legal_moves'])}."
        )
    if forfeits := sum(row["forfeits"] for row in found["field"]):
        notes.append(f"It lost {forfeits:,} of its games by failing to move.")
    return notes


def _exploitability(
    player: Player, seed: int, notes: list[str], on_progress: Progress
) -> dict[str, Any]:
    if not is_walkable(player.board):
        notes.append(
            f"Exploitability is exact only up to {MAX_LINES} lines. exploit gives a bound."
        )
    elif not player.has_probabilities:
        notes.append("Exact exploitability needs move probabilities. exploit can sample its moves.")
    else:
        try:
            seconds = 60 * (time_limit(player, _EXPLOIT_MINUTES) or np.inf)
            if best := exact_response(player, seed, seconds, 60 * BOXES_MINUTES, on_progress):
                found = {name: getattr(best, name) for name in _EXPLOITABILITY}
                return found | {"best_response": [*best.scores]}
            notes.append("Its moves contradict its probabilities. exploit can sample its moves.")
        except TooSlowError:
            notes.append("It answers too slowly for its exploitability. Give exploit more minutes.")
    return {}
