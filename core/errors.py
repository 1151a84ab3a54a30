"""Errors that are the user's to fix. The command line prints these without a traceback."""

import contextlib
import difflib
from collections.abc import Iterable, Iterator

_on_command_line = False


class DoublecrossError(Exception):
    """Something stopped the work, and the message says what to do about it."""


class InputError(DoublecrossError, ValueError):
    """An argument or a file is not what it should be."""


class IllegalLineError(InputError):
    """A line is already drawn, or is not on the board."""


class DivergedError(DoublecrossError):
    """Something in training has grown out of all bounds."""

    def __str__(self) -> str:
        return f"{self.args[0]}, so it has diverged. Lower optim.learning_rate and optim.muon_rate."


def suggest(word: object, choices: Iterable[str]) -> str:
    """Return a sentence that offers the nearest choice, or all of them if none is near."""
    choices = list(choices)
    near = difflib.get_close_matches(str(word)[:200].lower(), choices, n=1)
    return f"Did you mean {near[0]!r}?" if near else f"Choose from: {', '.join(choices)}."


def one_of(what: str, word: object, choices: Iterable[str]) -> str:
    """Return `word` in lower case if it is among `choices`, and refuse it if not."""
    choices = list(choices)
    plain = str(word).strip().lower()
    if plain not in choices:
        raise InputError(f"Unknown {what} {repr(word)[:200]}. {suggest(word, choices)}")
    return plain


@contextlib.contextmanager
def on_command_line() -> Iterator[None]:
    """Within this, messages name flags. Elsewhere they name Python's arguments."""
    global _on_command_line
    before, _on_command_line = _on_command_line, True
    try:
        yield
    finally:
        _on_command_line = before


def argument(name: str, value: object = None) -> str:
    """Spell an argument as a message's reader would type it: `--out runs` or `out="runs"`."""
    if not _on_command_line:
        return f"{name}=" + ("" if value is None else repr(value))
    flag = name.replace("_", "-")
    if value is None or isinstance(value, bool):
        return f"--no-{flag}" if value is False else f"--{flag}"
    return f"--{flag} {value}"
