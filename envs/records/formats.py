"""Which format a text is in, told by its content."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from doublecross.core.errors import InputError
from doublecross.core.files import UNICODE
from doublecross.envs.records import (
    amdw,
    championship,
    ksquares,
    littlegolem,
    movelist,
    openspiel,
    typed,
)
from doublecross.envs.records.transcript import Transcript

# Other programs write names in their system's encoding. We write only Unicode.
_WESTERN = (*UNICODE, "cp1252", "gb18030")
_CHINESE = (*UNICODE, "gb18030", "cp1252")
ANY_ENCODING = (*_CHINESE, "latin_1")  # any will do to tell the format


class TypedBoardError(InputError):
    """A text holds a position, where a game was wanted."""


class Format(NamedTuple):
    matches: Callable[[str], bool]
    read: Callable[[str], Transcript] | None  # None for our own, which is a `Record` as it stands
    encodings: tuple[str, ...] = _WESTERN
    split: Callable[[str], Iterable[str]] = lambda text: [text]


def _is_json(text: str) -> bool:
    return bool(re.match(r'\s*(\[\s*)*\{\s*["}]', text))


# The stricter come first.
_FORMATS = (
    Format(lambda text: _is_json(text) and championship.matches(text), championship.read, _CHINESE),
    Format(_is_json, None, UNICODE),
    Format(ksquares.matches, ksquares.read),
    Format(amdw.matches, amdw.read),
    Format(littlegolem.matches, littlegolem.read, split=littlegolem.split),
    Format(openspiel.matches, openspiel.read),
    Format(movelist.matches, movelist.read),
    Format(littlegolem.has_header, littlegolem.read, split=littlegolem.split),
)
WRITERS = {"littlegolem": littlegolem.write, "championship": championship.write}


def format_of(text: str, source: object) -> Format:
    for candidate in _FORMATS:
        if candidate.matches(text):
            return candidate
    if not text.strip():
        raise InputError(f"{source} is empty.")
    if typed.matches(text):
        raise TypedBoardError(
            f"{source} is a typed board, with no moves. Give it to the flag --position, or in "
            "Python to Snapshot.read."
        )
    raise InputError(
        f"{source} is not a game record. It is not valid JSON, nor a list of moves like 1. a1-b1, "
        "nor from Little Golem, KSquares, amdw or OpenSpiel."
    )
