"""The Chinese computer games championship's JSON: always 5x5, with rows counted from the bottom."""

import json
import re
from typing import Any

from doublecross.core.checks import shown
from doublecross.core.errors import InputError
from doublecross.core.files import parse_json
from doublecross.envs.position import Position
from doublecross.envs.records.transcript import (
    MAX_MOVES,
    NUMBER,
    Move,
    Transcript,
    below,
    ends_of,
    lower_keys,
    players_named,
    right_of,
    unreadable,
)

_BOARD = "5x5"
_DOTS = 6  # on a side
_SEATS = ("r", "b")
_UNFINISHED = "U"


def _move(number: int, entry: Any) -> Move:
    piece = lower_keys(entry).get("piece", entry)
    plain = "".join(piece[:99].lower().split()) if isinstance(piece, str) else ""
    if not (match := re.fullmatch(r"([rb])\(([a-z])([0-9]),([hv])\)", plain)):
        raise unreadable(number, piece, '{"piece": "r(a2,h)"}')
    row, column = _DOTS - int(match[3]), ord(match[2]) - ord("a")
    ends = right_of(row, column) if match[4] == "h" else below(row - 1, column)
    return Move(piece, ends, _SEATS.index(match[1]))


def _boxes(stated: Any) -> int:
    if not (match := re.fullmatch(rf"\s*{NUMBER}(\.0)?\s*", str(stated))):
        raise InputError(f"RScore and BScore must be numbers of boxes, not {shown(stated)}.")
    return int(match[1])


def matches(text: str) -> bool:
    return bool(re.search(r'"(?<!\\")[Gg][Aa][Mm][Ee]"\s*+:', text))


def read(text: str) -> Transcript:
    fields = lower_keys(parse_json(text, "The text"))
    entries = fields.get("game")
    if isinstance(entries, str):  # as in older files
        entries = [piece for piece in entries.split(";", MAX_MOVES) if piece.strip()]
    if not isinstance(entries, list):
        raise InputError("game must be a list of moves.")
    score = fields.get("rscore"), fields.get("bscore")
    winner = str(fields.get("winner")).strip().lower()
    return Transcript(
        [_move(number, entry) for number, entry in enumerate(entries[: MAX_MOVES + 1], 1)],
        _BOARD,
        players=players_named(fields.get("r"), fields.get("b")),
        score=None if None in score or "" in score else (_boxes(score[0]), _boxes(score[1])),
        winner=_SEATS.index(winner) if winner in _SEATS else None,
    )


def write(position: Position, players: tuple[str, str]) -> str:
    if position.board.name != _BOARD:
        raise InputError(f"The championship's format holds only {_BOARD}, not {position.board}.")
    pieces = []
    for seat, line in zip(position.history().to_play, position.moves, strict=False):
        (upper, column), (lower, _) = ends_of(position.board, line)
        dot = f"{chr(ord('a') + column)}{_DOTS - lower}"
        pieces.append({"piece": f"{_SEATS[seat]}({dot},{'vh'[upper == lower]})"})
    fields = {
        "R": players[0],
        "B": players[1],
        "winner": _UNFINISHED if position.winner is None else _SEATS[position.winner].upper(),
        "RScore": position.score[0],
        "BScore": position.score[1],
        "Date": "",
        "Event": "",
        "game": pieces,
    }
    return json.dumps(fields) + "\n"
