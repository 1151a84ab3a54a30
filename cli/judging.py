"""The commands `evaluate` and `exploit`."""

import contextlib
import json
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

from doublecross import arena
from doublecross.agents import Player
from doublecross.arena import exploits
from doublecross.arena.entrants import entered
from doublecross.arena.evaluation import Report
from doublecross.arena.exploitability import TooSlowError, is_walkable, time_limit
from doublecross.arena.report import to_csv
from doublecross.arena.series import (
    FIGURES,
    best_of,
    checkpoint_players,
    series_picture,
    series_rows,
)
from doublecross.cli import common
from doublecross.cli.common import counting, err, given, print_json, print_table, say, with_interval
from doublecross.core.checks import as_number, as_whole
from doublecross.core.errors import InputError
from doublecross.core.files import write_together
from doublecross.core.lock import locked
from doublecross.core.progress import Progress

Name = Annotated[str, typer.Argument(help="A name or a path.")]
Checkpoints = Annotated[
    bool, typer.Option("--checkpoints", help="Measure every checkpoint of a run, and plot them.")
]
Out = Annotated[Path | None, typer.Option(help="A new folder for the results.")]


@contextlib.contextmanager
def _claimed(out: Path | None) -> Iterator[None]:
    """Hold the folder for the results, if there is one, and refuse one that has any."""
    with locked(out) if out else contextlib.nullcontext():
        if out and any(out.glob("[!.]*")):
            raise InputError(f"{out} is not empty. Choose another folder with --out.")
        yield


def _write(out: Path | None, summary: dict[str, Any], files: Mapping[str, str | bytes]) -> None:
    if out:
        files = {"results.json": json.dumps(summary, indent=2, allow_nan=False) + "\n", **files}
        write_together({out / name: text for name, text in files.items()})
        say(f"Wrote {', '.join(files)} to {out}", err)


def _series(run: str, out: Path | None, as_json: bool, measure: Callable[[str], Any]) -> None:
    players, summaries = checkpoint_players(run), {}
    with _claimed(out):
        with counting() as count:
            for done, (steps, name) in enumerate(players.items()):
                count("checkpoints", done, len(players))
                summaries[steps] = measure(name)
        rows = series_rows(summaries)
        whole: dict[str, Any] = {
            "version": 1,
            "checkpoints": [{"steps": k} | x for k, x in summaries.items()],
        }
        if "elo" in rows[0]:
            whole["best"] = best_of(rows)
        picture = series_picture(rows, exploits.heading(summaries[steps] | {"player": run}))
        _write(out, whole, {"checkpoints.csv": to_csv(rows), "checkpoints.png": picture})
    if as_json:
        print_json(whole)
        return
    shown = [figure for figure in FIGURES if figure in rows[0]]
    cells = [
        [
            f"{row['steps']:,}",
            *(with_interval(row, x, "z.0f" if x == "elo" else ".3f") for x in shown),
        ]
        for row in rows
    ]
    print_table([], ["steps", *shown], cells)
    if best := whole.get("best"):
        say(
            f"The checkpoint at step {best['steps']:,} has the highest Elo. By these intervals, it "
            f"is the best with a chance of {best['chance']:.0%}."
        )


def evaluate(
    player: Name,
    board: common.Board = None,
    misere: common.Misere = None,
    extra_turn: common.ExtraTurn = None,
    seed: common.Seed = 0,
    games: Annotated[int, typer.Option(help="Games against each player of the field.")] = 200,
    exploit: Annotated[bool, typer.Option(help="Add exploitability, where it is exact.")] = True,
    out: Out = None,
    as_json: common.Json = False,
    network: common.Network = None,
    checkpoints: Checkpoints = False,
) -> None:
    """Measure a player's errors on solved positions, its Elo and its exploitability."""
    options = given(misere=misere, extra_turn=extra_turn, network=network)
    options |= {"seed": seed, "games": games, "exploit": exploit}
    if checkpoints:
        _series(player, out, as_json, lambda x: arena.evaluate(x, board, **options).summary)
        return
    with _claimed(out):
        with counting() as count:
            report = arena.evaluate(player, board, on_progress=count, **options)
        found = report.summary
        tables = {"phases.csv": found["by_phase"], "field.csv": found["field"]}
        files = {name: to_csv(rows) for name, rows in tables.items() if rows}
        _write(out, found, files | {"report.html": report.to_html()})
    if as_json:
        print_json(found)
    else:
        _print_evaluation(report)


def _print_evaluation(report: Report) -> None:
    found = report.summary
    say(f"{exploits.heading(found)}. Brackets are 95% intervals.\n")
    if found["positions"]:
        rows = [
            [
                name,
                f"{x['positions']:,}",
                with_interval(x, "blunder_rate", ".1%"),
                with_interval(x, "regret", ".2f"),
            ]
            for name, x in report.parts().items()
        ]
        columns = ["positions", "blunder rate", "regret in boxes"]
        title = f"test set {found['test_set']}" if found["standard"] else "from the seed"
        print_table([title], columns, rows)
    rows = [
        [x["name"], f"{x['elo']:z.0f}", f"{x['games']:,}", with_interval(x, "score", ".3f")]
        for x in found["field"]
    ]
    print_table([f"field {found['field_version']}"], ["its Elo", "games", "score against it"], rows)
    say(f"Elo: {with_interval(found, 'elo', 'z.0f')}, where greedy has 0.")
    if found["exploitability"] is not None:
        say(f"Exploitability: {found['exploitability']:.4f}, exactly.")
    if found["exploitability_boxes"] is not None:
        say(f"In boxes: {found['exploitability_boxes']:.3f}, over a game from each seat.")
    for note in found["notes"]:
        say(note)


def exploit(
    player: Name,
    board: common.Board = None,
    misere: common.Misere = None,
    extra_turn: common.ExtraTurn = None,
    start: common.Start = None,
    minutes: Annotated[
        float, typer.Option(help="How long to train an exploiter, if one is needed.")
    ] = 5,
    games: Annotated[
        int | None,
        typer.Option(help="Games that confirm the figure. Default: 1000, or 100 if slow."),
    ] = None,
    seed: common.Seed = 0,
    out: Out = None,
    as_json: common.Json = False,
    network: common.Network = None,
    checkpoints: Checkpoints = False,
) -> None:
    """Find what a best response scores against a player: exactly, or else as a lower bound."""
    if not 0 < as_number("minutes", minutes) < 1e6:
        raise InputError(f"--minutes must be above zero, not {minutes}.")
    games = games if games is None else as_whole("games", games, 2)
    rules = given(misere=misere, extra_turn=extra_turn, start=start)

    def measure(name: str) -> dict[str, Any]:
        with entered(name, board, seed, network, **rules) as target:
            opponent = _opponent(target, minutes, seed, None, lambda *_: None)
            return exploits.play_out(opponent, target, games, seed).summary

    if checkpoints:
        _series(player, out, as_json, measure)
        return
    with entered(player, board, seed, network, **rules) as target, _claimed(out):
        with counting() as count:
            opponent = _opponent(target, minutes, seed, out, count)
        found = exploits.play_out(opponent, target, games, seed)
        _write(out, found.summary, found.files())
    if as_json:
        print_json(found.summary)
    else:
        say(found.in_words())


def _opponent(
    target: Player, minutes: float, seed: int, out: Path | None, count: Progress
) -> Player:
    """Return the best response if there is one to be had in time, and otherwise train a network."""
    if is_walkable(target.board):
        try:
            limit = time_limit(target, minutes)
            return arena.best_response(
                target, seed=seed, minutes=limit, boxes_minutes=minutes, on_progress=count
            )
        except TooSlowError as error:
            say(f"{error} Training an exploiter instead.", err)
    from doublecross.train import Status, train_exploiter  # this loads torch

    def show(status: Status) -> None:
        count("percent of the exploiter's training", round(100 * status.progress), 100)

    run = out and out / "exploiter"
    return train_exploiter(target, minutes=minutes, seed=seed, out=run, on_progress=show)
