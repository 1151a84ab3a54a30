"""What the commands share: the options that name a variant, and the consoles."""

import contextlib
import json
from collections.abc import Callable, Iterator
from typing import Annotated, Any

import typer
from rich import box
from rich.console import Console
from rich.progress import (
    BarColumn,
    Progress,
    ProgressColumn,
    SpinnerColumn,
    TextColumn,
    TimeElapsedColumn,
    TimeRemainingColumn,
)
from rich.table import Column, Table

from doublecross.core.progress import throttled
from doublecross.core.ranks import is_leader
from doublecross.core.shell import printable

_LOG_SECONDS = 15  # between lines of progress, where there is no terminal for a bar

# Markup is off, so that a name in brackets stays text. Progress and errors go to stderr.
out = Console(markup=False, highlight=False, emoji=False, quiet=not is_leader())
err = Console(markup=False, highlight=False, emoji=False, quiet=not is_leader(), stderr=True)

Board = Annotated[
    str | None, typer.Option(help="The board, like 5x5 (the default), tri4 or shape-011-111.")
]
Misere = Annotated[bool | None, typer.Option("--misere/--no-misere", help="Fewer boxes wins.")]
ExtraTurn = Annotated[bool | None, typer.Option(help="Whether closing a box earns another move.")]
# torchrun takes --start for its own --start-method, even after the name of our command.
Start = Annotated[
    str | None,
    typer.Option(
        "--start", "--start-with", help="The lines drawn before play: empty, swedish or icelandic."
    ),
]
Seed = Annotated[int, typer.Option(help="The seed of all random choices.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]
Network = Annotated[str | None, typer.Option(help="A network of your own, as module.Class.")]
Networks = Annotated[
    list[str] | None,
    typer.Option(help="A network of your own, as module.Class. Repeat it for more."),
]
Algorithm = Annotated[str | None, typer.Option(help="An algorithm of your own, as module.Class.")]
Algorithms = Annotated[
    list[str] | None,
    typer.Option(help="An algorithm of your own, as module.Class. Repeat it for more."),
]
Force = Annotated[bool, typer.Option("--force", help="Replace a file that is there.")]
Resume = Annotated[bool, typer.Option("--resume", help="Continue what is in the --out folder.")]


def given(**options: Any) -> dict[str, Any]:
    """Return the options that the user set."""
    return {key: value for key, value in options.items() if value is not None}


def _plain(text: str) -> str:
    return "\n".join(map(printable, text.split("\n")))


def say(text: str, console: Console = out) -> None:
    """Print text without breaking its lines, so that paths and commands can be copied."""
    console.print(_plain(text), soft_wrap=True)


def print_json(fields: dict[str, Any]) -> None:
    if is_leader():
        print(json.dumps(fields, allow_nan=False))


def print_table(text_columns: list[str], number_columns: list[str], rows: list[list[str]]) -> None:
    columns = [Column(_plain(name), overflow="fold") for name in text_columns]
    columns += [Column(_plain(name), justify="right", overflow="fold") for name in number_columns]
    table = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, collapse_padding=True)
    for row in rows:
        table.add_row(*map(printable, row))
    if not out.is_terminal:
        out.width = 300  # a file or a pipe has no edge to fold at
    out.print(table)
    out.print()


def with_interval(row: dict[str, Any], key: str, spec: str) -> str:
    """Return a row's figure in this format, with any interval that it has."""
    ends = (row.get(key + end) for end in ("", "_low", "_high"))
    value, low, high = ("-" if x is None else format(x, spec) for x in ends)
    return value if low == "-" else f"{value} ({low} to {high})"


def progress_bar(*more: ProgressColumn) -> Progress:
    """A bar with a description, shown in a terminal only and gone when the work is done."""
    columns = SpinnerColumn(), BarColumn(20), TextColumn("{task.description}", markup=False)
    shown = err.is_terminal and is_leader()
    return Progress(
        *columns,
        *(more or [TimeElapsedColumn()]),
        console=err,
        transient=True,
        disable=not shown,
        refresh_per_second=4,
        redirect_stdout=False,
    )


@contextlib.contextmanager
def showing(*columns: ProgressColumn) -> Iterator[Callable[[str, float, float | None], None]]:
    """Yield what shows a text, and how much of the work is done: as a bar, or now and then."""
    log = throttled(lambda text: say(text, err), _LOG_SECONDS)

    def show(text: str, done: float, due: float | None) -> None:
        if done < bar.tasks[0].completed:  # the next part of the work has begun
            bar.reset(task)
        bar.update(task, completed=done, total=due, description=printable(text))
        if not err.is_terminal:
            log(text)

    with progress_bar(*columns) as bar:
        task = bar.add_task("Starting", total=None)
        yield show


@contextlib.contextmanager
def counting() -> Iterator[Callable[[str, float, int], None]]:
    """Yield what shows a count, like 3 of 8 games."""
    with showing(TimeRemainingColumn()) as show:
        yield lambda what, done, due: show(f"{round(done, 1):,} of {due:,} {what}", done, due)
