"""Boards as people type them, and as we and OpenSpiel print them."""

import re
from typing import NamedTuple

import numpy as np

from doublecross.core.checks import shown
from doublecross.core.errors import InputError
from doublecross.core.types import Array
from doublecross.envs.board import Board, make_board
from doublecross.envs.notation import line_names
from doublecross.envs.render.text import NO_BOX

MAX_CHARACTERS = 100_000
_MAX_ROWS = 1000
# One board has one kind of dot. Only where none of the earlier kinds fits is an `o` a dot.
_DOTS = ("+┌┬┐├┼┤└┴┘╭╮╰╯╔╦╗╠╬╣╚╩╝┏┳┓┣╋┫┗┻┛", "*", ".·•●○", "oO")
_ACROSS = "-=–—_─━═"
_DOWN = "|#¦│┃║/\\"
_OPEN, _UNOWNED = ":", "*"  # in Kaggle's diagrams: an upright line that is not drawn, and a box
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
        # A row of dots may have its number before it, and a column's letter or a note after.
        line = f"[{re.escape(_ACROSS)} {'.' * ('+' in dots)}]"  # Kaggle's open line is a full stop
        dot = f"[{dots}]" + r"(?!\w)" * dots.isalpha()  # an `o` in a word is a letter
        pattern = re.compile(rf" *+(?>(?:[0-9]++ ++)?)({dot}(?>(?:{line}*+{dot})*))(.*)")
        found, lone = {}, {}
        for y, row in enumerate(rows):
            if match := pattern.fullmatch(row):
                columns = [x for x in range(*match.span(1)) if row[x] in dots]
                bare = re.fullmatch(rf"{line}*+([a-z]{{1,2}}|[0-9]+)?", match[2])
                if bare or (len(columns) > 1 and np.diff(columns).min() > 1):
                    found[y] = columns
                elif len(columns) == 1 and not found:
                    lone = {y: columns}  # a triangle's top, or a bullet
        if [len(columns) for columns in found.values()] == [*range(2, 2 + len(found))] and len(
            found
        ) > 1:
            found = lone | found
        if len(found) > 1:
            _refuse_lost_rows(rows, found, dots)
            return found
    return {}


def _refuse_lost_rows(rows: list[str], found: dict[int, list[int]], dots: str) -> None:
    """A row above or below the board that looks like a part of it would leave a smaller board."""
    for y, row in enumerate(rows):
        if y < min(found) or y > max(found):
            columns = found[min(found) if y < min(found) else max(found)]
            has_dots = sum(row[x : x + 1] in [*dots] for x in columns) > max(1, len(columns) / 2)
            if (has_dots and dots[0] * 2 not in row) or re.fullmatch(r"[ |│]++", row):
                raise InputError(
                    f"Line {y + 1} looks like a part of the board, but does not fit it. Start each "
                    "row of dots with its first dot, and put any note after it."
                )


def _rows(text: str) -> list[str]:
    return [row.expandtabs().rstrip() for row in text.removeprefix("\ufeff").splitlines()]


def _plain(rows: list[str]) -> list[str]:
    return [_NOTHING.sub(lambda match: " " * len(match[0]), row).rstrip() for row in rows]


def matches(text: str) -> bool:
    return bool(_dot_rows(_plain(_rows(text[:MAX_CHARACTERS])[:_MAX_ROWS])))


def _board_of(counts: list[int]) -> Board:
    if counts == list(range(1, len(counts) + 1)):
        return make_board(f"tri{len(counts) - 1}")
    for number, count in enumerate(counts, 1):
        if count != counts[0]:
            raise InputError(f"Row {number} has {count} dots, but the first has {counts[0]}.")
    return make_board(f"{len(counts) - 1}x{counts[0] - 1}")


def read_board(text: str) -> TypedBoard:
    if len(text) > MAX_CHARACTERS or len(rows := _rows(text)) > _MAX_ROWS:
        raise InputError(
            f"A typed board has at most {MAX_CHARACTERS:,} characters, in {_MAX_ROWS:,} rows."
        )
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
            if (
                character.isspace()
                or character == _UNOWNED
                or (character == _OPEN and x in line_xs)
            ):
                continue
            if x > line_xs[-1] + (character != "#") and character not in _DOWN.replace("#", ""):
                break  # a note beside the board
            gaps = np.abs(line_xs - x)
            if character in _DOWN and gaps.min() < max(1, np.diff(line_xs).min() / 2):
                drawn[lines[gaps.argmin()]] = 1
            elif (character.isalnum() or character == NO_BOX) and line_xs[0] < x < line_xs[-1]:
                cell = cells[np.searchsorted(line_xs, x) - 1]
                marks[cell] = marks[cell] or character.upper()
            else:
                raise InputError(
                    f"In line {y + 1} of the board, {shown(character)} at column {x + 1} is not a "
                    "line between two dots, nor an owner in a box. Line it up with the dots."
                )
    if NO_BOX in marks and not board.triangular:
        board, drawn, marks = _as_shape(board, drawn, marks)

    footers = [row.strip()[:999] for row in rows if row.endswith(" to play")]
    footer = _FOOTER.fullmatch(footers[-1]) if footers else None
    if not footer:
        return TypedBoard(board, drawn, marks, None, None, None)
    names = footer[1], footer[4]
    to_play = names.index(footer[5]) if names.count(footer[5]) == 1 else None
    return TypedBoard(board, drawn, marks, names, (int(footer[2]), int(footer[3])), to_play)


def _as_shape(whole: Board, drawn: Array, marks: list[str]) -> tuple[Board, Array, list[str]]:
    """Leave out a rectangle's shaded boxes."""
    rows = np.where(np.array(marks) == NO_BOX, "0", "1").reshape(whole.rows, whole.columns)
    shape = make_board("-".join(["shape", *map("".join, rows)]))
    kept = np.isin(line_names(whole), line_names(shape))
    if len(stray := np.flatnonzero(drawn & ~kept)):
        raise InputError(f"{line_names(whole)[stray[0]]} is drawn, but it is the side of no box.")
    return shape, drawn[kept], [mark for mark in marks if mark != NO_BOX]
