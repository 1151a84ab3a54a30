"""OpenSpiel's action text, `P1(h,row,col)` for each move, and its serialised games."""

import itertools
import re
from collections.abc import Mapping

from doublecross.core.checks import shown
from doublecross.core.errors import InputError
from doublecross.envs.records.transcript import (
    MAX_MOVES,
    NUMBER,
    Move,
    Transcript,
    below,
    extent,
    filled,
    right_of,
    rows_of,
    unreadable,
)

_GAME = "dots_and_boxes"
_DEFAULT_SIDE = 2
_GAP = r"\s{0,9}"
# Logs have prose between the actions. So this finds whatever looks like a part of one.
_ACTION = re.compile(
    rf"P[0-9]{_GAP}(?:\({_GAP}\w?{_GAP},|\(?{_GAP}[hv]\b)[^()\n]{{0,30}}\)?|\b[a-z]{_GAP},{_GAP}[0-9]{{1,9}}{_GAP},{_GAP}[0-9]+\)",
    re.IGNORECASE,
)
_GAME_STRING = re.compile(
    rf"\[Game\]{_GAP}(\w{{1,99}})(?:\(([^()]{{0,999}})\))?|\b({_GAME})\(([^()]{{0,999}})\)",
    re.IGNORECASE,
)


def matches(text: str) -> bool:
    action = rf"P[0-9]{_GAP}\({_GAP}[a-z]{_GAP},{_GAP}[0-9]"
    return bool(re.search(action, text, re.IGNORECASE) or _GAME_STRING.search(text))


def board_of(game: object, parameters: Mapping[str, object]) -> str:
    """The name of the board of one of OpenSpiel's games."""
    if game != _GAME:
        raise InputError(f"It is a game of {shown(game)}, not of {_GAME}.")
    return "x".join(str(parameters.get(key, _DEFAULT_SIDE)) for key in ("num_rows", "num_cols"))


def read(text: str) -> Transcript:
    """Unless a game string gives the size, the board is the smallest that holds the lines."""
    stated = dict(re.findall(rf"(num_rows|num_cols){_GAP}={_GAP}([^\s,)]{{1,20}})", text.lower()))
    game = _GAME_STRING.search(text)
    board = board_of((game[1] or game[3]).lower() if game else _GAME, stated)
    moves = []
    for number, action in enumerate(itertools.islice(_ACTION.finditer(text), MAX_MOVES + 1), 1):
        plain = "".join(action[0].lower().split())
        if not (match := re.fullmatch(rf"p([12])\(([hv]),{NUMBER},{NUMBER}\)", plain)):
            raise unreadable(number, action[0], "P1(h,0,1)")
        ends = (right_of if match[2] == "h" else below)(int(match[3]), int(match[4]))
        moves.append(Move(action[0], ends, int(match[1]) - 1))
    if not (game or moves):
        raise InputError("It has no action like P1(h,0,1), and no game string.")
    if game and not moves:
        state = re.sub(r"(?i)\[State\]", " ", "\n".join(rows_of(text[game.end() :])), count=1)
        moves = [Move(word) for word in re.findall(r"[^\s,;\[\]]+", state)[: MAX_MOVES + 1]]
    rows, columns = extent(dot for move in moves for dot in move.ends or ())
    smallest = f"{max(rows, _DEFAULT_SIDE)}x{max(columns, _DEFAULT_SIDE)}"
    usual = filled(rows, columns, len(moves)) or smallest
    return Transcript(moves, board if stated or game else None, usual_board=usual)
