"""Names of lines. A dot is a column letter and a row number from the top; `a1-b1` joins two."""

import functools
import re
from collections.abc import Iterable
from typing import Any

import numpy as np

from doublecross.core.checks import shown, whole
from doublecross.core.errors import IllegalLineError, InputError
from doublecross.envs.board import Board, make_board

LineLike = int | np.integer[Any] | str
Moves = str | Iterable[LineLike]
DASHES = r"\-–—−\u2010\u2011\u2012"  # for a class in a pattern
_MAX_TEXT = 1 << 20
_NUMBERING = re.compile(r"\b[0-9]{1,9}(\.++|[):])(?![0-9])")
_LIKE_A_LINE = re.compile(
    rf"\s*+(?:-?[0-9]++|(?:[a-z]{{1,2}}[0-9]{{1,9}}[\s{DASHES}]*+){{2}})\s*+", re.I
)


def column_name(column: int) -> str:
    """Return `a` to `z`, then `aa` and onward."""
    return "a" * (column // 26) + chr(ord("a") + column % 26)


def column_number(name: str) -> int:
    return 26 * (len(name) - 1) + ord(name[-1]) - ord("a")


def _dot_names(board: Board, line: int) -> list[str]:
    dots = (board.dots[dot] for dot in board.line_dots[line])
    return [f"{column_name(column)}{row + 1}" for row, column in dots]


@functools.cache
def line_names(board: Board) -> tuple[str, ...]:
    return tuple("-".join(_dot_names(board, line)) for line in range(board.line_count))


def line_name(board: str | Board, line: LineLike) -> str:
    """Return a line's name, such as `a1-b1`.

    Args:
        board: The board, or its name.
        line: The line, by number or by name.

    Raises:
        InputError: The board has no such line.
    """
    board = make_board(board)
    return line_names(board)[line_number(board, line)]


@functools.cache
def _numbers(board: Board) -> dict[str, int]:
    ends = [_dot_names(board, line) for line in range(board.line_count)]
    return {name: line for line, (a, b) in enumerate(ends) for name in (a + b, b + a, f"{a}-{b}")}


def line_number(board: str | Board, line: LineLike) -> int:
    """Return a line's number, which is its action.

    Args:
        board: The board, or its name.
        line: The line, by number or by name.

    Raises:
        InputError: The board has no such line.
    """
    board = board if isinstance(board, Board) else make_board(board)
    if isinstance(line, str) and (known := _numbers(board).get(line)) is not None:
        return known
    if isinstance(line, str) and re.fullmatch(r"\s*[0-9]{1,9}\s*", line):
        number: int | None = int(line)
    elif isinstance(line, str):
        number = _numbers(board).get(re.sub(rf"[\s{DASHES}]", "", line.lower()))
    else:
        number = whole(line)
    if number is None or not 0 <= number < board.line_count:
        raise IllegalLineError(
            f"There is no line {shown(line)} on {board.name}. Give a whole number from 0 to "
            f"{board.line_count - 1}, or two neighbouring dots, such as {line_name(board, 0)}."
        )
    return number


def action_line(board: Board, action: Any) -> int:
    """Return the line that an agent's action asks for, or `line_count` if that is off the board.

    An action that is neither a whole number nor a name is a fault in the caller, and is refused.
    """
    try:
        return line_number(board, action)
    except IllegalLineError:
        if _LIKE_A_LINE.fullmatch(action) if isinstance(action, str) else whole(action) is not None:
            return board.line_count
        raise


def split_moves(text: str) -> list[str]:
    """Return the words of a text of moves. Spaces round a dash, and numbering, do not count."""
    if len(text) > _MAX_TEXT:
        raise InputError(f"A text of moves has at most {_MAX_TEXT:,} characters.")
    tight = re.sub(rf" ?([{DASHES}]) ?", r"\1", " ".join(text.split()))
    return re.findall(r"[^ ,;\[\]]+", _NUMBERING.sub(" ", tight))


def listed_moves(moves: Moves) -> Iterable[LineLike]:
    """Return several lines one by one. They may be one text, such as `3, 17, a1-b1`."""
    if isinstance(moves, str):
        return split_moves(moves)
    if not np.iterable(moves) or isinstance(moves, bytes):
        raise InputError(f"Moves are a list of lines, or a text of them, not {shown(moves)}.")
    return moves
