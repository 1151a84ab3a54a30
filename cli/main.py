"""The `doublecross` command."""

import functools
import io
import os
import signal
import sys
import time
import warnings
from collections.abc import Callable
from importlib import metadata
from typing import Annotated, Any, NoReturn

import psutil
import typer
from typer.core import TyperCommand, TyperGroup

from doublecross.cli.analyse import analyse
from doublecross.cli.common import err, say
from doublecross.cli.judging import evaluate, exploit
from doublecross.cli.play import play
from doublecross.cli.solve import solve
from doublecross.cli.study import dataset, sweep
from doublecross.cli.tournament import tournament
from doublecross.cli.training import export, plot, train, watch
from doublecross.core.errors import DoublecrossError, on_command_line
from doublecross.core.interrupts import handling, stop_for
from doublecross.core.ranks import SHARED, is_leader, own_rank
from doublecross.core.shell import printable

USER_ERROR = 2  # the exit status
_EXIT_SECONDS = 0.4  # to unload torch


def _with_bare_flags(parameters: list[Any]) -> list[Any]:
    """Typer's help shows `<bool>` beside a flag, as if it took a value."""
    for parameter in parameters:
        if getattr(parameter, "is_flag", False):
            parameter.metavar = ""
    return parameters


class _Command(TyperCommand):
    def get_params(self, ctx: Any) -> list[Any]:
        return _with_bare_flags(super().get_params(ctx))


class _Group(TyperGroup):
    def get_params(self, ctx: Any) -> list[Any]:
        return _with_bare_flags(super().get_params(ctx))


app = typer.Typer(
    cls=_Group, add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False
)
_TRAINING = train, sweep, watch, plot, export
for command in (*_TRAINING, tournament, evaluate, exploit, solve, analyse, dataset, play):
    app.command(cls=_Command)(command)


@app.callback(invoke_without_command=True)
def _options(version: Annotated[bool, typer.Option("--version", help="Print it.")] = False) -> None:
    """Dots and boxes: train agents, run tournaments, analyse games and play."""
    if version:
        say(metadata.version("doublecross"))
        raise typer.Exit


def main(arguments: list[str] | None = None) -> None:
    # For a command whose time limit covers all of it, the imports and the exit too.
    age = time.time() - psutil.Process().create_time() + _EXIT_SECONDS if arguments is None else 0
    started = time.monotonic() - age
    # Our networks are too small to gain from torch's threads, which crawl on a busy machine.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # not every terminal can show every name
    with warnings.catch_warnings(), handling(stop_for, signal.SIGTERM), on_command_line():
        warnings.showwarning = _warner()
        try:
            app(arguments, prog_name="doublecross", obj=started)
        except DoublecrossError as error:
            _fail(error, f"{error}")
        except OSError as error:
            _fail(error, f"{error}. Check the path, its permissions and the free space.")


def _warner() -> Callable[..., None]:
    """Return what shows each warning, once."""
    show = functools.cache(lambda text: say(f"Warning: {text}", err))
    return lambda message, *_, **__: show(str(message))


def _fail(error: Exception, message: str) -> NoReturn:
    if is_leader():
        say(f"Error: {message}", err)
    elif SHARED not in getattr(error, "__notes__", ()):
        print(printable(f"Error on rank {own_rank()}: {message}"), file=sys.stderr)
    sys.exit(USER_ERROR)
