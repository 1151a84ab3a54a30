"""`.dbl` files: `WIDTH,HEIGHT`, then `(x1, y1) - (x2, y2)` for each move.

KSquares counts boxes, and a move joins two dots. Dabble counts dots, and a move joins the two boxes
on either side of its line, with the first box at (1, 1).
"""

import re

from doublecross.core.errors import InputError
from doublecross.envs.notation import DASHES
from doublecross.envs.records.transcript import (
    NUMBER,
    Move,
    Transcript,
    below,
    first_rows,
    right_of,
    rows_of,
    unreadable,
)

_DOT = rf"\({NUMBER},{NUMBER}\)"
_SIZE = rf"{NUMBER}\s*,\s*{NUMBER}"


def matches(text: str) -> bool:
    rows = rows_of(text)
    return bool(re.fullmatch(_SIZE, next(rows, ""))) and next(rows, "(").startswith("(")


def _read(text: str) -> tuple[int, int, list[Move]]:
    size, rows = first_rows(text)
    if not (stated := re.fullmatch(_SIZE, size)):
        raise InputError("Its first row must be the width and the height, like 5,3.")
    moves = []
    for number, row in enumerate(rows, 1):
        if not (match := re.fullmatch(f"{_DOT}[{DASHES}]{_DOT}", "".join(row.split()))):
            raise unreadable(number, row, "(0, 0) - (1, 0)")
        x, y, x2, y2 = map(int, match.groups())
        moves.append(Move(row, ((y, x), (y2, x2))))
    return int(stated[2]), int(stated[1]), moves


def read(text: str) -> Transcript:
    rows, columns, moves = _read(text)
    return Transcript(moves, f"{rows}x{columns}")


def read_dabble(text: str) -> Transcript:
    rows, columns, moves = _read(text)
    for number, move in enumerate(moves):
        (y, x), other = sorted(move.ends or ())
        if other not in ((y + 1, x), (y, x + 1)):
            raise unreadable(number + 1, move.text, "(1, 0) - (1, 1)")
        moves[number] = move._replace(ends=right_of(y, x - 1) if other[0] > y else below(y - 1, x))
    return Transcript(moves, f"{rows - 1}x{columns - 1}")


def may_be_dabble(text: str) -> bool:
    """Whether a KSquares game has moves, and none on the border. Every Dabble file looks so."""
    rows, columns, moves = _read(text)
    ends = (move.ends for move in moves if move.ends)
    on_border = (
        (y == y2 and y in (0, rows)) or (x == x2 and x in (0, columns)) for (y, x), (y2, x2) in ends
    )
    return bool(moves) and min(rows, columns) > 1 and not any(on_border)
