"""The command `analyse`."""

import time
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from doublecross.agents import load
from doublecross.analysis import GameAnalysis, PositionAnalysis
from doublecross.analysis.analyst import SECONDS, analyse_since
from doublecross.analysis.page import to_html
from doublecross.analysis.words import (
    chance_in_words,
    cost_in_words,
    decision_in_words,
    margin_in_words,
    reach_in_words,
)
from doublecross.cli import common, subject
from doublecross.cli.common import err, given, print_json, print_table, progress_bar, say
from doublecross.core.files import write_atomically
from doublecross.core.lock import claiming
from doublecross.envs import InputError, Position, Record, line_name
from doublecross.envs.records.formats import TypedBoardError
from doublecross.envs.render import diagram
from doublecross.envs.render.text import NAMES
from doublecross.envs.snapshot import Snapshot

_SHOWN_AHEAD = 8  # lines of a continuation
_LEGEND = 'A figure with "about" is an estimate. All others are exact, with perfect play.'


def analyse(
    context: typer.Context,
    file: Annotated[Path | None, typer.Argument(help="A game, in any format that we read.")] = None,
    board: common.Board = None,
    moves: subject.Moves = None,
    position: subject.Typed = None,
    score: subject.Score = None,
    to_play: subject.ToPlay = None,
    game: subject.Game = 1,
    misere: common.Misere = None,
    extra_turn: common.ExtraTurn = None,
    start: common.Start = None,
    seconds: Annotated[float, typer.Option(help="The time limit for the whole command.")] = SECONDS,
    out: Annotated[Path | None, typer.Option(help="Write a game's analysis as a page.")] = None,
    as_json: common.Json = False,
    format: subject.Format = None,
    force: common.Force = False,
    player: Annotated[
        str | None, typer.Option(help="A run, a checkpoint or a tier, to show what it thinks.")
    ] = None,
    network: common.Network = None,
) -> None:
    """Find a position's best lines, or judge every move of a game."""
    variant = given(board=board, misere=misere, extra_turn=extra_turn, start=start)
    try:
        what = subject.read_subject(file, game, moves, position, score, to_play, variant, format)
    except TypedBoardError:
        what = subject.read_subject(None, game, None, str(file), score, to_play, variant)
    if out and isinstance(what, Snapshot):
        raise InputError("--out steps through a game, and --position has no moves. Leave one out.")
    if out and (out.is_dir() or out.suffix.lower() not in (".html", ".htm")):
        raise InputError(f"--out names the page to write, like game.html, not {out}.")
    context.with_resource(claiming([out] if out else [], force))
    if type(what) is Position and (out or what.over):
        what = Record.of(what)

    with progress_bar() as bar:
        bar.add_task(f"Analysing for up to {seconds:g} s", total=None)
        asked = load(player, what.board, network=network) if player else None
        found = analyse_since(context.obj or time.monotonic(), what, seconds, asked)
    if as_json:
        reach = {x: getattr(found, x) for x in ("exact_from", "margins_from") if hasattr(found, x)}
        left_out = ("picture",) if player else ("picture", "player")
        fields = {key: x for key, x in asdict(found).items() if key not in left_out}
        print_json({"board": what.board.name, **what.board.rules, **fields, **reach})
    if isinstance(what, Record) and isinstance(found, GameAnalysis):
        if not as_json:
            _print_game(what, found)
        if out:
            write_atomically(out, to_html(what, found))
            say(f"Wrote {out}", err)
    elif isinstance(what, Position) and isinstance(found, PositionAnalysis) and not as_json:
        _print_position(what, found)


def _print_position(position: Position, found: PositionAnalysis) -> None:
    names = position.names if isinstance(position, Snapshot) else NAMES
    ranks = {line.line: f"({rank})" for rank, line in enumerate(found.lines, 1)}
    say(diagram(position, ranks, names) + "\n")
    if not found.lines:
        return
    rows = []
    for line in found.lines:
        first, *rest = (line_name(position.board, line) for line in line.continuation)
        chance = chance_in_words(line.chance, line.exact)
        margin = margin_in_words(line.margin, line.margin_exact)
        rows.append([f"{ranks[line.line]} {first}", chance, margin, " ".join(rest[:_SHOWN_AHEAD])])
    print_table(["Line", "Chance", "Margin", "Then, likely"], [], rows)
    say(f"For {names[found.to_play]}: {chance_in_words(found.chance, found.exact)}. {_LEGEND}")
    if opinion := found.player:
        say(f"\nFor {names[found.to_play]}, the network has {opinion.in_words()}.\n")
        rows = [
            [name, f"{chance:.1%}", *([f"{opinion.margins[name]:+}"] if opinion.margins else [])]
            for name, chance in sorted(opinion.policy.items(), key=lambda item: -item[1])
        ]
        print_table(["Line"], ["Policy", "Exact margin"][: len(rows[0]) - 1], rows)


def _print_game(record: Record, found: GameAnalysis) -> None:
    board = record.board
    say(diagram(record.replay(), names=record.players) + "\n")
    rows = [["", "", "", chance_in_words(found.chance, found.exact), "", ""]]
    for move in found.moves:
        chance = chance_in_words(move.chance, move.exact)
        margin = margin_in_words(move.margin, move.margin_exact)
        better = line_name(board, move.best) if move.best != move.line else ""
        player = record.players[move.player]
        rows.append([str(move.move), player, line_name(board, move.line), chance, margin, better])
    for row, opinion in zip(rows[1:], found.player or (), strict=False):
        row += [f"{opinion.policy[row[2]]:.0%}", f"{opinion.value:+z.2f}"]
    own = ["Policy", "Mover's value"] if found.player else []
    print_table(["Move", "By", "Line", f"For {record.players[0]}", "Margin", "Better"], own, rows)
    say(f"{_LEGEND}\n\n{decision_in_words(found, record.forfeit)}")
    say(reach_in_words(found) + " The moves that cost most:" * bool(found.costliest))
    for number in found.costliest:
        say("  " + cost_in_words(board, found, found.moves[number - 1]))
