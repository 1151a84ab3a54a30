"""KSquares' `.dbl`: `WIDTH,HEIGHT`, then `(x1, y1) - (x2, y2)` for each move."""

import re

from doublecross.envs.records.transcript import NUMBER, Move, Transcript, rows_of, unreadable

_DOT = rf"\({NUMBER},{NUMBER}\)"
_SIZE = rf"{NUMBER}\s*,\s*{NUMBER}"


def matches(text: str) -> bool:
    rows = rows_of(text)
    return bool(re.fullmatch(_SIZE, next(rows, ""))) and next(rows, "(").startswith("(")


def read(text: str) -> Transcript:
    size, *rows = rows_of(text)
    width, height = map(int, size.split(","))
    moves = []
    for number, row in enumerate(rows, 1):
        if not (match := re.fullmatch(f"{_DOT}[-–]{_DOT}", "".join(row.split()))):
            raise unreadable(number, row, "(0, 0) - (1, 0)")
        x, y, x2, y2 = map(int, match.groups())
        moves.append(Move(row, ((y, x), (y2, x2))))
    return Transcript(moves, f"{height}x{width}")
