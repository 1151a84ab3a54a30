"""Boards as people type them, and as we and OpenSpiel print them."""

import re
from typing import NamedTuple

import numpy as np

from doublecross.core.checks import shown
from doublecross.core.errors import InputError
from doublecross.core.types import Array
from doublecross.envs.board import Board, make_board

MAX_CHARACTERS = 100_000
# One board has one kind of dot. Only where none of the earlier kinds fits is an `o` a dot.
_DOTS = ("+┌┬┐├┼┤└┴┘╭╮╰╯╔╦╗╠╬╣╚╩╝┏┳┓┣╋┫┗┻┛", "*", ".·•●○", "oO")
_ACROSS = "-=–—_─━═"
_DOWN = "|#¦│┃║/\\"
_NOTHING = re.compile(
    r"[+-][0-9]+|\([0-9]\)|[╴╶╵╷]"
)  # our values, and OpenSpiel's stubs, on open lines
_FOOTER = re.compile(r"(.+) ([0-9]{1,4}) : ([0-9]{1,4}) (.+), (.+) to play")


class TypedBoard(NamedTuple):
    board: Board
    drawn: Array  # [L]
    marks: list[str]  # [C] each cell's letter or digit, or ""
    names: tuple[str, str] | None  # these three come from the line under our own diagram
    score: tuple[int, int] | None
    to_play: int | None


def _dot_rows(rows: list[str]) -> dict[int, list[int]]:
    """Return the columns of the dots, for each row of text that has them."""
    for dots in _DOTS:
        # A row of dots may have its number before it, and a column's letter after.
        pattern = rf" *([0-9]+ +)?([{dots}][{dots}{re.escape(_ACROSS)} ]*)([a-z]{{1,2}}|[0-9]+)?"
        matches = {y: re.fullmatch(pattern, row) for y, row in enumerate(rows)}
        found = {
            y: [x for x in range(*match.span(2)) if rows[y][x] in dots]
            for y, match in matches.items()
            if match
        }
        if len(found) > 1:
            return found
    return {}


def _rows(text: str) -> list[str]:
    return [row.expandtabs().rstrip() for row in text.removeprefix("\ufeff").splitlines()]


def _plain(rows: list[str]) -> list[str]:
    return [_NOTHING.sub(lambda match: " " * len(match[0]), row).rstrip() for row in rows]


def matches(text: str) -> bool:
    return bool(_dot_rows(_plain(_rows(text[:MAX_CHARACTERS]))))


def _board_of(counts: list[int]) -> Board:
    if counts == list(range(1, len(counts) + 1)):
        return make_board(f"tri{len(counts) - 1}")
    for number, count in enumerate(counts, 1):
        if count != counts[0]:
            raise InputError(f"Row {number} has {count} dots, but the first has {counts[0]}.")
    return make_board(f"{len(counts) - 1}x{counts[0] - 1}")


def read_board(text: str) -> TypedBoard:
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"A typed board has at most {MAX_CHARACTERS:,} characters.")
    rows = _rows(text)
    plain = _plain(rows)
    if not (dot_rows := _dot_rows(plain)):
        raise InputError(
            "A position is OpenSpiel's string of 0 and 1, a typed board, or a file of either. "
            "A typed board has rows of dots (+ . o *), with - and | for the lines."
        )
    board = _board_of([len(columns) for columns in dot_rows.values()])
    places = np.array([(x, y) for y, columns in dot_rows.items() for x in columns])
    ends = places[board.line_dots]  # [L, 2, 2]
    drawn = np.zeros(board.line_count, np.int8)
    for line, ((x, y), (x2, y2)) in enumerate(ends):
        drawn[line] = y == y2 and any(stroke in _ACROSS for stroke in plain[y][x:x2])

    # Between the rows of dots, a stroke belongs to the nearest line, and a mark to its cell.
    marks = [""] * board.cell_count
    corners = places[board.cell_dots]
    for y in set(range(min(dot_rows), max(dot_rows))) - set(dot_rows):
        lines = np.flatnonzero((ends[:, 0, 1] < y) & (y < ends[:, 1, 1]))
        line_xs = np.array([np.interp(y, ends[line, :, 1], ends[line, :, 0]) for line in lines])
        cells = np.flatnonzero((corners[..., 1].min(1) < y) & (y < corners[..., 1].max(1)))
        for x, character in enumerate(plain[y]):
            gaps = np.abs(line_xs - x)
            if character in _DOWN and gaps.min() < max(1, np.diff(line_xs).min() / 2):
                drawn[lines[gaps.argmin()]] = 1
            elif character.isalnum() and line_xs[0] < x < line_xs[-1]:
                cell = cells[np.searchsorted(line_xs, x) - 1]
                marks[cell] = marks[cell] or character.upper()
            elif not character.isspace():
                raise InputError(
                    f"In line {y + 1} of the board, {shown(character)} at column {x + 1} is not a "
                    "line between two dots, nor an owner in a box. Line it up with the dots."
                )

    footer = next(filter(None, (_FOOTER.fullmatch(row.strip()[:999]) for row in rows)), None)
    if not footer:
        return TypedBoard(board, drawn, marks, None, None, None)
    names = footer[1], footer[4]
    to_play = names.index(footer[5]) if names.count(footer[5]) == 1 else None
    return TypedBoard(board, drawn, marks, names, (int(footer[2]), int(footer[3])), to_play)
