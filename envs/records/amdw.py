"""amdw/dotsandboxes' `.pos`: `WIDTH HEIGHT`, then a box and one of its sides for each move."""

import re

from doublecross.core.errors import InputError
from doublecross.envs.board import Line
from doublecross.envs.records.transcript import (
    NUMBER,
    Move,
    Transcript,
    below,
    right_of,
    rows_of,
    unreadable,
)

_MOVE = rf"{NUMBER}\s+{NUMBER}\s+([tblr]|top|bottom|left|right)"


def matches(text: str) -> bool:
    rows = rows_of(text)
    sizes = next(rows, "").split()
    if not (sizes and len(sizes) % 2 == 0 and all(re.fullmatch(NUMBER, size) for size in sizes)):
        return False
    first = next(rows, None)
    if first is None:
        return len(sizes) == 2
    return bool(re.fullmatch(r"\d+\s+\d+\s+[A-Za-z]+", first))


def read(text: str) -> Transcript:
    sizes, *rows = rows_of(text)
    width, height, *more = map(int, sizes.split())
    if more:
        raise InputError(
            f"Its first line sets out {1 + len(more) // 2} separate boards, and our games have one."
        )
    moves: dict[Line, Move] = {}  # a repeated line is ignored
    for number, row in enumerate(rows, 1):
        if not (match := re.fullmatch(_MOVE, row.lower())):
            raise unreadable(number, row, "0 1 t")
        x, y, side = int(match[1]), int(match[2]), match[3][0]
        if x >= width or y >= height:
            raise InputError(f"Move {number}: a board {width} by {height} has no box {x} {y}.")
        ends = right_of(y + (side == "b"), x) if side in "tb" else below(y, x + (side == "r"))
        moves.setdefault(ends, Move(row, ends))
    return Transcript(list(moves.values()), f"{height}x{width}")
