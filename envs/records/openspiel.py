"""OpenSpiel's action text: `P1(h,row,col)` for each move, with anything between them."""

import re

from doublecross.envs.records.transcript import (
    NUMBER,
    Move,
    Transcript,
    below,
    extent,
    filled,
    right_of,
    unreadable,
)

_ACTION = re.compile(r"P[0-9]\s{0,9}\([^()]{0,99}\)?", re.IGNORECASE)
_DEFAULT_SIDE = 2


def matches(text: str) -> bool:
    return bool(_ACTION.search(text))


def read(text: str) -> Transcript:
    """Unless a game string gives the size, the board is the smallest that holds the lines."""
    moves = []
    for number, action in enumerate(_ACTION.findall(text), 1):
        plain = "".join(action.lower().split())
        if not (match := re.fullmatch(rf"p([12])\(([hv]),{NUMBER},{NUMBER}\)", plain)):
            raise unreadable(number, action, "P1(h,0,1)")
        ends = (right_of if match[2] == "h" else below)(int(match[3]), int(match[4]))
        moves.append(Move(action, ends, int(match[1]) - 1))
    stated = dict(re.findall(rf"num_(rows|cols)\s{{0,9}}=\s{{0,9}}{NUMBER}", text))
    board = "x".join(stated.get(key, str(_DEFAULT_SIDE)) for key in ("rows", "cols"))
    rows, columns = extent(dot for move in moves for dot in move.ends or ())
    smallest = (
        filled(rows, columns, len(moves))
        or f"{max(rows, _DEFAULT_SIDE)}x{max(columns, _DEFAULT_SIDE)}"
    )
    return Transcript(moves, board if stated else None, usual_board=smallest)
