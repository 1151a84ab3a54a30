"""The command `tournament`."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from doublecross import arena
from doublecross.arena.config import listed_players
from doublecross.arena.entrants import entries_in, short_names
from doublecross.arena.field import ANCHOR
from doublecross.arena.schedule import make_tournament
from doublecross.arena.standings import verdict_in_words
from doublecross.cli import common
from doublecross.cli.common import counting, err, given, print_json, print_table, say
from doublecross.core.interrupts import Terminated

_FORFEITS_SHOWN = 10
_CYCLES_SHOWN = 3


def _flag(name: str, text: str) -> Any:
    return typer.Option(name, help=text, show_default=False)


def tournament(
    players: Annotated[list[str] | None, typer.Argument(help="Names or paths.")] = None,
    config: Annotated[str | None, typer.Option(help="A YAML file, or a shipped name.")] = None,
    entries: Annotated[
        Path | None, typer.Option(help="A folder with a player in each NAME/agent.py.")
    ] = None,
    board: common.Board = None,
    misere: common.Misere = None,
    extra_turn: common.ExtraTurn = None,
    start: common.Start = None,
    games: Annotated[int | None, typer.Option(help="Games for each pair. Default: 100.")] = None,
    seed: Annotated[
        int | None, typer.Option(help="The seed of all random choices. Default: 0.")
    ] = None,
    opening: Annotated[
        int | None, typer.Option(help="Random safe lines to draw first. 0 is the empty board.")
    ] = None,
    gauntlet: Annotated[
        bool | None, _flag("--gauntlet", "Play only the first player against the rest.")
    ] = None,
    checkpoints: Annotated[
        bool | None, _flag("--checkpoints", "Enter every checkpoint of each run.")
    ] = None,
    mistakes: Annotated[
        bool | None, _flag("--mistakes", "Count the moves that gave up a result.")
    ] = None,
    sequential: Annotated[
        bool | None, _flag("--sequential", "Stop once it is clear whether the first is stronger.")
    ] = None,
    elo: Annotated[float | None, typer.Option(help="The gap that --sequential looks for.")] = None,
    error: Annotated[
        float | None, typer.Option(help="The error rate of --sequential. Default: 0.05.")
    ] = None,
    move_seconds: Annotated[
        float | None, typer.Option(help="The time that your own players have for a move.")
    ] = None,
    out: Annotated[Path | None, typer.Option(help="A folder for the games and reports.")] = None,
    resume: common.Resume = False,
    as_json: common.Json = False,
    network: common.Networks = None,
) -> None:
    """Play a round robin or a gauntlet, and rate the players."""
    if sequential and games is None and config is None:
        games = 100_000  # the test stops itself
    fields = given(board=board, misere=misere, extra_turn=extra_turn, start=start, games=games)
    fields |= given(seed=seed, opening=opening, gauntlet=gauntlet, checkpoints=checkpoints)
    fields |= given(mistakes=mistakes, sequential=sequential, elo=elo, error=error)
    fields |= given(move_seconds=move_seconds)
    if entries:
        listed = players or (listed_players(config) if config else [])
        players = [*listed, *entries_in(entries)]
    if config:
        settings = arena.load_tournament(config, **fields, **given(players=players or None))
    else:
        settings = make_tournament(players or [], **fields)
    try:
        with counting() as count:
            show = partial(count, "games")
            summary = arena.tournament(
                settings, out=out, resume=resume, network=network, on_progress=show
            ).summary
    except (KeyboardInterrupt, Terminated):
        if out:
            say("Stopped. The finished games are saved: add --resume to continue.", err)
        raise
    if as_json:
        print_json(summary)
        return
    say(f"{settings.variant}: {summary['games']:,} games, {summary['distinct_games']:,} distinct\n")
    _print_summary(summary)
    if out:
        say(f"The report is {out / 'report.html'}")


def _print_summary(summary: dict[str, Any]) -> None:
    judged = "mistakes" in summary["players"][0]
    short = short_names([p["name"] for p in summary["players"]])
    rows = [
        [
            short[p["name"]],
            f"{p['elo']:z.0f}",
            f"{p['elo_low']:z.0f} to {p['elo_high']:z.0f}",
            f"{p['score']:.3f}",
            f"{1000 * p['seconds_per_move']:.3f}",
            *([f"{p['mistakes']} of {p['judged_moves']}"] if judged else []),
        ]
        for p in summary["players"]
    ]
    print_table(["player"], ["Elo", "95%", "score", "ms a move"] + ["mistakes"] * judged, rows)
    tally = "{wins}-{draws}-{losses}".format_map
    rows = [
        [
            *(short[p["a"]], short[p["b"]], f"{p['score']:.3f}", f"{p['mean_margin']:+.1f}"),
            *map(tally, (p, p["a_first"], p["a_second"])),
        ]
        for p in summary["pairs"]
    ]
    print_table(["a", "b"], ["score", "margin", "W-D-L", "a first", "a second"], rows)
    anchor = next((p["elo"] for p in summary["players"] if p["name"] == ANCHOR), None)
    rebase = "" if anchor is None else f" Add {-anchor:z.0f} to put {ANCHOR} at 0."
    say(f"These ratings have the players' mean at 0.{rebase}")
    first = "Moving first is worth {elo:+z.0f} Elo ({elo_low:+z.0f} to {elo_high:+z.0f})."
    say(first.format_map(summary["first_move"]))
    if len(used := {k: x for k, x in (summary["nash"] or {}).items() if x >= 0.005}) > 1:
        say("Nash weights: " + ", ".join(f"{short[name]} {x:.2f}" for name, x in used.items()))
    for cycle in summary["cycles"][:_CYCLES_SHOWN]:
        say("A cycle: " + " beats ".join(short[name] for name in (*cycle, cycle[0])))
    for name in summary["errors"]:
        say(f"{name} could not start, and forfeited its games.")
    forfeits = [each for each in summary["forfeits"] if each["player"] not in summary["errors"]]
    for forfeit in forfeits[:_FORFEITS_SHOWN]:
        say("Forfeit in game {game}: {player} {reason}".format_map(forfeit))
    if len(forfeits) > _FORFEITS_SHOWN:
        say(f"There were {len(summary['forfeits'])} forfeits in all.")
    if summary["sequential"]:
        say(verdict_in_words(summary))
