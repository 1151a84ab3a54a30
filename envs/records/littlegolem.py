"""Little Golem's text: headers like `[Size "5"]`, then turns like `;b[hbc]`. It may hold many.

It is SGF underneath, so editors add properties such as the comment `C[...]`, and branches in round
brackets. The game is the first branch at each fork.
"""

import itertools
import re
import string
from collections.abc import Iterator

from doublecross.core.checks import shown
from doublecross.core.errors import InputError
from doublecross.envs.position import Position
from doublecross.envs.records.transcript import (
    MAX_MOVES,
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
_TOKEN = re.compile(
    rf"""[\s;]*+(?: {_HEADER}
    | (?P<seat>[br])\s{{0,9}}\[(?P<lines>[^\[\];]*+)\]
    | (?P<property>[a-z]{{1,9}}+)(?P<values>(?>(?:\[(?>(?:\\.|[^\\\]]++)*)\])+))
    | (?P<bracket>[()])
    | [0-9]{{1,9}}\.++ | [01]-[01] | 1/2-1/2 | \* | \#[^\r\n]*+  # numbering, a result or a comment
    | (?P<stray>.{{1,20}}) | \Z )""",
    re.IGNORECASE | re.VERBOSE | re.DOTALL,
)
_LINES = re.compile(r"(?:[hv][a-z]{2})+")
_SETUP = ("ab", "aw", "ar", "ae", "w", "b", "r")  # properties that would change the position
_AS_HEADER = {"sz": "size", "pb": "yellow", "pr": "red", "pw": "red"}
_MAX_TOKENS = 100_000  # in one game


def matches(text: str) -> bool:
    """Whether it has a turn. Other formats have brackets too."""
    return bool(re.search(r"[br]\s{0,9}\[\s{0,9}([hv][a-z]{2}|resign)", text, re.IGNORECASE))


def has_header(text: str) -> bool:
    return bool(re.match(rf"\s*+{_HEADER}|\s*+\(\s*+;", text))


def split(text: str) -> Iterator[str]:
    """Yield each game. One ends with its tree, or at a header that is repeated or follows moves."""
    start = depth = count = 0
    keys = set[str]()
    moved = is_tree = False
    for token in _TOKEN.finditer(text):
        key = (token["key"] or "").lower()
        opens = token["bracket"] == "("
        if (key and (moved or key in keys)) or (opens and is_tree and not depth):
            yield text[start : token.start()]
            start, depth, count, keys, moved, is_tree = token.start(), 0, 0, set(), False, False
        if token["stray"] or (count := count + 1) > _MAX_TOKENS:
            break  # which `read` refuses
        keys.add(key)
        is_tree |= opens and not (moved or depth)
        depth += opens - (token["bracket"] == ")")
        moved |= bool(token["seat"])
    yield text[start:]


def read(text: str) -> Transcript:
    headers = {}
    moves: list[Move] = []
    ended = False  # at a resignation, or where the first branch closes
    before = winner = None
    for count, token in enumerate(_TOKEN.finditer(text)):
        name = (token["property"] or "").lower()
        lines = "".join((token["lines"] or "").lower().split())
        hides_moves = (
            name != "c" and _LINES.fullmatch((token["values"] or "").strip("[]")) and len(name) == 1
        )
        if token["stray"] or name in _SETUP or hides_moves or (token["seat"] and before == ")"):
            raise unreadable(len(moves) + 1, token[0].strip()[:40], ";b[hbc]")
        if count > _MAX_TOKENS:
            raise InputError(f"A game has at most {_MAX_TOKENS:,} turns, headers and comments.")
        if token["key"]:
            headers[token["key"].lower()] = re.sub(r'\\(["\\])', r"\1", token["value"])
        elif name in _AS_HEADER:
            headers[_AS_HEADER[name]] = re.sub(r"\\(.)", r"\1", token["values"][1:-1])
        before = token["bracket"]
        if lines == "resign" and not ended:
            winner = 1 - _SEATS.index(token["seat"].lower())
        ended |= before == ")" or lines == "resign" or len(moves) > MAX_MOVES
        if token["seat"] and not ended:
            if not _LINES.fullmatch(lines):
                raise unreadable(len(moves) + 1, token[0].strip(), ";b[hbc]")
            moves += _turn(lines[: 3 * (MAX_MOVES + 1)], _SEATS.index(token["seat"].lower()))
    size = headers.get("size", "").strip()
    if size and not re.fullmatch("[0-9]+(x[0-9]+)?", size):
        raise InputError(f"Size must be the boxes on a side, not {shown(size)}.")
    board = f"{size}x{size}" if size.isdigit() else size or None
    players = players_named(*map(headers.get, ("yellow", "red")))
    return Transcript(moves, board, players=players, winner=winner, early_end="resigned")


def _turn(lines: str, seat: int) -> Iterator[Move]:
    for way, row, column in re.findall("(.)(.)(.)", lines):
        ends = (right_of if way == "h" else below)(_LETTERS.index(row), _LETTERS.index(column))
        yield Move(way + row + column, ends, seat)


def _escaped(value: str) -> str:
    return re.sub(r'["\\]', r"\\\g<0>", " ".join(value.splitlines())[:_MAX_VALUE])


def write(position: Position, players: tuple[str, str]) -> str:
    board = position.board
    if board.rows != board.columns or not board.rectangular or board.rows >= len(_LETTERS):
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
