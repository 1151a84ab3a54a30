"""A link to trmph's board, such as `https://trmph.com/dnb/board#2,b1a2`.

The number is the boxes on a side. A move is the middle of a line, on a grid where dots are two
apart: a letter for the column, and then the row, counted from 1.
"""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from doublecross.core.errors import InputError
from doublecross.envs.records.transcript import (
    MAX_MOVES,
    NUMBER,
    Move,
    Transcript,
    below,
    right_of,
    unreadable,
)

_LINK = re.compile(r"trmph\.com/dnb/[^\s\"'<>()\[\]]*+", re.IGNORECASE)


def matches(text: str) -> bool:
    return bool(_LINK.search(text))


def split(text: str) -> Iterator[str]:
    return (link[0] for link in _LINK.finditer(text))


def read(text: str) -> Transcript:
    if not (link := re.search(rf"#{NUMBER}(?:,(.*))?$", unquote(text.lower().rstrip(".,;!?")))):
        raise InputError("A link to trmph ends with the size and the moves, like board#2,b1a2.")
    moves = []
    for number, word in enumerate(re.findall(".[0-9]*", link[2] or "")[: MAX_MOVES + 1], 1):
        if not re.fullmatch("[a-z][0-9]{1,3}", word):
            raise unreadable(number, word, "b1")
        row, down = divmod(int(word[1:]) - 1, 2)
        column, across = divmod(ord(word[0]) - ord("a"), 2)
        if down == across:
            raise InputError(f"Move {number}, {word!r}: That is a {'box' if down else 'dot'}.")
        moves.append(Move(word, (below if down else right_of)(row, column)))
    return Transcript(moves, f"{link[1]}x{link[1]}")
