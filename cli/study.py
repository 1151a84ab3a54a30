"""The commands `sweep` and `dataset`. Each imports torch only when it runs."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from doublecross.cli import common
from doublecross.cli.common import counting, err, given, print_table, say, with_interval
from doublecross.core.errors import InputError
from doublecross.core.interrupts import Terminated
from doublecross.core.lock import claiming
from doublecross.envs.board import make_board

if TYPE_CHECKING:
    from doublecross.train.sweeps import Findings


def sweep(
    config: Annotated[str, typer.Argument(help="A YAML file, or a shipped name such as quick.")],
    out: Annotated[Path, typer.Option(help="The folder for the runs and the reports.")],
    overrides: Annotated[
        list[str] | None, typer.Argument(help="Config keys to change in every run, like steps=2e5.")
    ] = None,
    vary: Annotated[
        list[str] | None,
        typer.Option(help="A key and its values, like ppo.clip=0.1,0.2. Repeat it for a grid."),
    ] = None,
    seeds: Annotated[
        int | None, typer.Option(help="Runs for each setting. Default: 3, or 1 in a search.")
    ] = None,
    search: Annotated[
        int | None,
        typer.Option(help="Try this many settings, from ranges like ppo.clip=0.05..0.4."),
    ] = None,
    games: Annotated[
        int, typer.Option(help="Games for each pair in the closing tournament.")
    ] = 200,
    jobs: Annotated[int | None, typer.Option(help="Runs at a time. Default: one a core.")] = None,
    checkpoints: Annotated[
        bool, typer.Option("--checkpoints", help="Draw how each run's checkpoints fare together.")
    ] = False,
    resume: common.Resume = False,
    network: common.Networks = None,
    algorithm: common.Algorithms = None,
) -> None:
    """Train several settings with several seeds, rate them, and write a report."""
    from doublecross.train.sweeps import sweep as run

    options = given(vary=vary, seeds=seeds, search=search, jobs=jobs)
    options |= given(network=network, algorithm=algorithm, checkpoints=checkpoints)
    try:
        with counting() as count:
            findings = run(
                config,
                out,
                overrides or (),
                games=games,
                resume=resume,
                on_progress=count,
                **options,
            )
    except (KeyboardInterrupt, Terminated):
        say("Stopped. The work so far is saved: add --resume to continue.", err)
        raise
    _print_findings(findings)
    say(f"The report is {out / 'report.html'}")
    if findings.failures:
        failed = f"{len(findings.failures)} of {len(findings.runs)} runs failed."
        say(f"{failed} Add --resume to try them again.", err)
        raise typer.Exit(1)


def _print_findings(findings: "Findings") -> None:
    from doublecross.train.sweeps.findings import in_words

    columns = {"merit": ("merit", ".3f")} if "merit" in findings.settings[0] else {}
    columns |= {f"Elo above {findings.zero or 'the mean'}": ("elo", "z.0f")}
    if "elo_difference" in findings.settings[0]:
        columns |= {"above the first": ("elo_difference", "z.0f")}
    columns |= {"against doublecross": ("score_doublecross", ".2f")}
    rows = [
        [row["setting"], str(row["seeds"]), *(with_interval(row, *x) for x in columns.values())]
        for row in findings.settings
    ]
    print_table(["setting"], ["seeds", *columns], rows)
    if verdict := in_words(findings):
        say(verdict)


def dataset(
    out: Annotated[Path, typer.Option(help="An .npz file, or a .jsonl file for the text task.")],
    board: common.Board = None,
    count: Annotated[int, typer.Option(help="How many positions.")] = 10_000,
    smallest: Annotated[int, typer.Option(help="The fewest strings in a position.")] = 4,
    largest: Annotated[
        int, typer.Option(help="The most strings. Each one more doubles the time.")
    ] = 16,
    validation: Annotated[
        float, typer.Option(help="The share of them to put in NAME.validation.npz or .jsonl.")
    ] = 0,
    seed: common.Seed = 0,
    misere: common.Misere = None,
    extra_turn: common.ExtraTurn = None,
    start: common.Start = None,
    force: common.Force = False,
) -> None:
    """Write solved positions, with the exact value of every line, for supervised work."""
    variant = make_board(board or "5x5", **given(misere=misere, extra_turn=extra_turn, start=start))
    if out.suffix.lower() not in (".npz", ".jsonl") or out.is_dir():
        raise InputError(f"--out must name an .npz or a .jsonl file, not {out}.")
    if not 0 <= validation < 1:
        raise InputError(f"--validation is a share of the positions, like 0.1, not {validation:g}.")
    paths = [out, out.with_suffix(f".validation{out.suffix}")] if validation else [out]
    with claiming(paths, force), counting() as show:
        from doublecross.train.supervision.dataset import solved_games, write_datasets

        solved = solved_games(
            variant, count, smallest, largest, seed, lambda x: show("positions solved", x, count)
        )
        counts = write_datasets(paths, solved, validation, show)
    for path, made in zip(paths, counts, strict=True):
        say(f"Wrote {made:,} solved positions on {variant} to {path}")
