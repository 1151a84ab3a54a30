"""Little Golem's text: headers like `[Size "5"]`, then turns like `;b[hbc]`. It may hold many."""

import itertools
import re
import string
from collections.abc import Iterator

from doublecross.core.checks import shown
from doublecross.core.errors import InputError
from doublecross.envs.position import Position
from doublecross.envs.records.transcript import (
    Move,
    Transcript,
    below,
    ends_of,
    players_named,
    right_of,
    unreadable,
)

_SEATS = ("b", "r")
_LETTERS = string.ascii_lowercase
_MAX_VALUE = 999  # as in the pattern
_HEADER = r'\[\s{0,9}(?P<key>\w{1,99})\s{0,9}"(?P<value>(?:\\.|[^\\\n]){0,999}?)"\s{0,9}\]'
_TURN = r"(?P<seat>[br])\s{0,9}\[(?P<lines>[^\[\];]*)\]"
_TOKEN = re.compile(rf"{_HEADER}|{_TURN}|(?P<stray>\w?\[.{{0,20}})", re.IGNORECASE)


def matches(text: str) -> bool:
    """Whether it has a turn. Other formats have brackets too."""
    return bool(re.search(r"[br]\s{0,9}\[\s{0,9}([hv][a-z]{2}|resign)", text, re.IGNORECASE))


def has_header(text: str) -> bool:
    return bool(re.search(_HEADER, text))


def split(text: str) -> Iterator[str]:
    """Yield each game. One ends at a header that follows its moves, or that it already has."""
    start = 0
    keys = set[str]()
    moved = False
    for token in _TOKEN.finditer(text):
        if key := (token["key"] or "").lower():
            if moved or key in keys:
                yield text[start : token.start()]
                start = token.start()
                keys.clear()
            keys.add(key)
        moved = bool(token["seat"]) or (moved and not key)
    yield text[start:]


def read(text: str) -> Transcript:
    headers = {}
    moves: list[Move] = []
    for token in _TOKEN.finditer(text):
        if token["key"]:
            headers[token["key"].lower()] = re.sub(r'\\(["\\])', r"\1", token["value"])
            continue
        lines = "".join((token["lines"] or "").lower().split())
        if lines == "resign":
            break
        if not re.fullmatch("([hv][a-z]{2})+", lines):
            raise unreadable(len(moves) + 1, token[0], ";b[hbc]")
        for way, row, column in re.findall("(.)(.)(.)", lines):
            ends = (right_of if way == "h" else below)(_LETTERS.index(row), _LETTERS.index(column))
            moves.append(Move(way + row + column, ends, _SEATS.index(token["seat"].lower())))
    size = headers.get("size", "").strip()
    if size and not re.fullmatch("[0-9]+(x[0-9]+)?", size):
        raise InputError(f"Size must be the boxes on a side, not {shown(size)}.")
    board = f"{size}x{size}" if size.isdigit() else size or None
    return Transcript(moves, board, players=players_named(*map(headers.get, ("yellow", "red"))))


def _escaped(value: str) -> str:
    return re.sub(r'["\\]', r"\\\g<0>", " ".join(value.splitlines())[:_MAX_VALUE])


def write(position: Position, players: tuple[str, str]) -> str:
    board = position.board
    if board.rows != board.columns or board.triangular or board.rows >= len(_LETTERS):
        raise InputError(f"Little Golem's format holds square boards up to 25x25, not {board}.")

    def named(line: int) -> str:
        (row, column), (other_row, _) = ends_of(board, line)
        return "vh"[row == other_row] + _LETTERS[row] + _LETTERS[column]

    headers = {"Size": str(board.rows), "Yellow": players[0], "Red": players[1]}
    rows = [f'[{key} "{_escaped(text)}"]' for key, text in headers.items()]
    played = zip(position.history().to_play, position.moves, strict=False)
    turns = (
        f";{_SEATS[seat]}[{''.join(named(line) for _, line in turn)}]"
        for seat, turn in itertools.groupby(played, lambda move: move[0])
    )
    return "\n".join([*rows, "", "".join(turns), ""])
