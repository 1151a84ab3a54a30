"""The `doublecross` command."""

import io
import os
import sys
import warnings
from importlib import metadata
from typing import Annotated

import typer

from doublecross.cli.common import err, say
from doublecross.cli.play import play
from doublecross.cli.solve import solve
from doublecross.cli.tournament import tournament
from doublecross.cli.training import export, plot, train, watch
from doublecross.core.errors import DoublecrossError

USER_ERROR = 2  # the exit status

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
for command in (train, watch, plot, export, tournament, solve, play):
    app.command()(command)


@app.callback(invoke_without_command=True)
def _options(version: Annotated[bool, typer.Option("--version", help="Print it.")] = False) -> None:
    """Dots and boxes: train agents, run tournaments, solve positions and play."""
    if version:
        say(metadata.version("doublecross"))
        raise typer.Exit


def main(arguments: list[str] | None = None) -> None:
    # Our networks are too small to gain from torch's threads, which crawl on a busy machine.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # not every terminal can show every name
    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_, **__: say(f"Warning: {message}", err)
        try:
            app(arguments, prog_name="doublecross")
        except DoublecrossError as error:
            say(f"Error: {error}", err)
            sys.exit(USER_ERROR)
        except OSError as error:
            say(f"Error: {error}. Check the path, its permissions and the free space.", err)
            sys.exit(USER_ERROR)
