"""amdw/dotsandboxes' `.pos`: `WIDTH HEIGHT`, then a box and one of its sides for each move."""

import re

from doublecross.core.errors import InputError
from doublecross.envs.board import Line
from doublecross.envs.records.transcript import (
    NUMBER,
    Move,
    Transcript,
    below,
    first_rows,
    right_of,
    unreadable,
)

_MAX_ROWS = 20_000  # with repeats and lines taken back
_MOVE = rf"(u\s+)?(?:{NUMBER}\s+)?{NUMBER}\s+{NUMBER}\s+([tblr]|top|bottom|left|right)"
_SIZES = rf"{NUMBER}\s++{NUMBER}(?>(?:\s++[0-9]{{1,9}}\s++[0-9]{{1,9}})*)"


def matches(text: str) -> bool:
    sizes, rows = first_rows(text, 0)
    if not re.fullmatch(_SIZES, sizes):
        return False
    like_a_move = r"(u\s++)?([0-9]++\s++){2,3}[a-z]+"
    return bool(re.fullmatch(like_a_move, rows[0].lower())) if rows else len(sizes.split()) == 2


def read(text: str) -> Transcript:
    sizes, rows = first_rows(text, _MAX_ROWS)
    if not re.fullmatch(_SIZES, sizes):
        raise InputError("Its first row must be the width and the height, like 5 3.")
    if (boards := len(sizes.split()) // 2) > 1:
        raise InputError(
            f"Its first row sets out {boards} separate boards, and our games have one."
        )
    if len(rows) > _MAX_ROWS:
        raise InputError(f"It has more than the limit of {_MAX_ROWS:,} rows.")
    width, height = map(int, sizes.split())
    moves: dict[Line, Move] = {}  # a repeated line is ignored
    for number, row in enumerate(rows, 1):
        if not (match := re.fullmatch(_MOVE, row.lower())):
            raise unreadable(number, row, "0 1 t")
        undo, board, x, y, side = (
            match[1],
            int(match[2] or 0),
            int(match[3]),
            int(match[4]),
            match[5][0],
        )
        if board:
            raise InputError(f"Move {number} is on board {board}, but the only one is board 0.")
        if x >= width or y >= height:
            raise InputError(f"Move {number}: a board {width} by {height} has no box {x} {y}.")
        ends = right_of(y + (side == "b"), x) if side in "tb" else below(y, x + (side == "r"))
        if not undo:
            moves.setdefault(ends, Move(row, ends))
        elif not moves.pop(ends, None):
            raise InputError(f"Move {number} takes back a line that is not drawn.")
    return Transcript(list(moves.values()), f"{height}x{width}")
