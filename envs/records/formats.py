"""Which format a text is in, told by its content."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from doublecross.core.errors import InputError, argument, one_of
from doublecross.envs.records import (
    amdw,
    championship,
    kaggle,
    ksquares,
    littlegolem,
    movelist,
    openspiel,
    table,
    trmph,
    typed,
)
from doublecross.envs.records.transcript import Transcript

MAX_CHARACTERS = 1 << 20  # of one game, unless it is JSON
_HEAD = 1 << 16  # characters at the start of a text, which tell its format
_LINKS = re.compile(r"/dnb/\S*+")
_COMMENT_ROWS = re.compile(r"(?>(?:\s*+(?:#|//)[^\r\n]*+)*)")


class TypedBoardError(InputError):
    """A text holds a position, where a game was wanted."""


class Format(NamedTuple):
    read: Callable[[str], Transcript] | None  # None for our own, which is a `Record` as it stands
    split: Callable[[str], Iterable[str]] = lambda text: [text]
    is_json: bool = False


FORMATS = {
    "json": Format(None, is_json=True),
    "championship": Format(championship.read, is_json=True),
    "kaggle": Format(kaggle.read, is_json=True),
    "littlegolem": Format(littlegolem.read, littlegolem.split),
    "ksquares": Format(ksquares.read),
    "dabble": Format(ksquares.read_dabble),
    "amdw": Format(amdw.read),
    "openspiel": Format(openspiel.read),
    "trmph": Format(trmph.read, trmph.split),
    "table": Format(table.read, table.split),
    "list": Format(movelist.read),
}
WRITERS = {"littlegolem": littlegolem.write, "championship": championship.write}
_BY_SUFFIX = {".dbl": "ksquares", ".pos": "amdw", ".sgf": "littlegolem"}


def without_comments(text: str) -> str:
    """Drop the rows from `#` or `//` that people put above some JSON."""
    return text[_COMMENT_ROWS.match(text).end() :]  # type: ignore[union-attr]


def format_of(text: str, source: object, named: str | None = None) -> str:
    """Return the name of a text's format. Its file's name, `source`, settles what is left open."""
    if named is not None:
        return one_of("format", named, FORMATS)
    name = str(source).lower()
    head = without_comments(text)[:_HEAD]
    if "\0" in head:
        raise InputError(f"{source} is not a game record, since it is not text.")
    if re.match(r'[\s\[]*+\{\s*+["}]', head):
        return (
            "kaggle"
            if kaggle.matches(text)
            else "championship"
            if championship.matches(text)
            else "json"
        )
    if ksquares.matches(head):
        return "dabble" if name.endswith(".dabble.dbl") else "ksquares"
    for kind, reader in (("amdw", amdw), ("littlegolem", littlegolem), ("openspiel", openspiel)):
        if reader.matches(head):
            return kind
    hinted = next((kind for end, kind in _BY_SUFFIX.items() if name.endswith(end)), None)
    if hinted and head.strip() and not movelist.has_names(head):
        return hinted  # so that its own reader says what is wrong
    if trmph.matches(text[:_HEAD]) and not movelist.has_names(_LINKS.sub("", head)):
        return "trmph"
    if table.matches(text[:_HEAD]):
        return "table"
    if movelist.matches(head):
        return "list"
    if littlegolem.has_header(head):
        return "littlegolem"
    if not text or text.isspace():
        raise InputError(f"{source} is not a game record: it is empty.")
    if typed.matches(text):
        raise TypedBoardError(
            f"{source} is a typed board, with no moves. Give it to the flag --position, or in "
            "Python to Snapshot.read."
        )
    raise InputError(
        f"{source} is not a game record. It is not valid JSON, nor a list of moves like 1. a1-b1, "
        "nor from Little Golem, trmph, KSquares, amdw or OpenSpiel."
    )


def may_be_dabble(text: str, source: object) -> bool:
    """Whether a text would be read as KSquares', but could as well be Dabble's."""
    named = str(source).lower().endswith(".dabble.dbl")
    return not named and ksquares.matches(text[:_HEAD]) and ksquares.may_be_dabble(text)


def check_has_moves(kind: str, said: Transcript, text: str, source: object) -> None:
    """A header alone is most likely a file that was cut off. Only some formats mark their end."""
    if not (said.moves or FORMATS[kind].is_json or "[state]" in text.lower()):
        two = f" If those are two moves, add {argument('format', 'list')}"
        advice = two * (kind in ("ksquares", "amdw"))
        raise InputError(f"{source} is not a game record: it has no moves.{advice}")
