"""A position as plain text."""

import functools
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from doublecross.envs.board import Board, make_board
from doublecross.envs.notation import column_name
from doublecross.envs.render.view import View

NAMES = ("A", "B")
NO_BOX = ":"


def initials(names: Sequence[str]) -> tuple[str, str]:
    """Return a letter for each seat: the players' own if they differ, and otherwise A and B."""
    first, second = (name.strip()[:1].upper() for name in names)
    return (first, second) if first.isalnum() and second.isalnum() and first != second else NAMES


def caption(position: View, names: Sequence[str] = NAMES) -> str:
    """Return the score, and whose turn it is or who won."""
    a, b = position.score
    winner = position.winner
    if not position.over:
        status = f"{names[position.to_play]} to play"
    else:
        status = "a draw" if winner is None else f"{names[winner]} wins"
    return f"{names[0]} {a} : {b} {names[1]}, {status}"


def diagram(
    position: View,
    labels: Mapping[int, str] | None = None,
    names: Sequence[str] = NAMES,
    footer: str | None = None,
) -> str:
    """Draw the board. The last line is doubled, and `labels` are written on open lines.

    A shape is drawn on its rectangle, with the missing boxes shaded.
    `footer` replaces the score under it.
    """
    labels = labels or {}
    blank, strokes, middles, centres = _layout(position.board, bool(labels))
    grid = [list(row) for row in blank]
    for line, drawn in enumerate(position.drawn.tolist()):
        if drawn:
            kinds, places = strokes[line]
            stroke = kinds[[line] == position.moves[-1:]]
            for x, y in places:
                grid[y][x] = stroke
        elif line in labels:
            _write(grid, *middles[line], labels[line])
    marks = initials(names)
    for centre, owner in zip(centres, position.owners.tolist(), strict=True):
        if owner >= 0:
            _write(grid, *centre, marks[owner])
    rows = ["".join(row).rstrip() for row in grid]
    return "\n".join([*rows, footer or caption(position, names)]).lstrip("\n")


def _write(grid: list[list[str]], x: float, y: float, text: str) -> None:
    left = round(x) - len(text) // 2
    grid[round(y)][left : left + len(text)] = text


class _Layout(NamedTuple):
    blank: list[list[str]]  # the dots, their names and any missing boxes
    strokes: list[tuple[str, list[list[int]]]]  # each line's two characters, and their places
    middles: list[tuple[float, float]]  # of the lines
    centres: list[tuple[float, float]]  # of the cells


@functools.lru_cache(maxsize=16)
def _layout(board: Board, wide: bool) -> _Layout:
    scale = np.array([8, 4 / 0.75**0.5] if board.triangular else [6 if wide else 4, 2])
    whole = board if board.triangular else make_board(f"{board.rows}x{board.columns}")
    dots, all_dots = (
        np.rint(b.dot_xy * scale).astype(int) + np.array([5, 1]) for b in (board, whole)
    )
    width, height = all_dots.max(0) + np.array([4, 1])
    grid = [[" "] * width for _ in range(height)]
    for (row, column), (x, y) in zip(whole.dots, all_dots.tolist(), strict=True):
        _write(grid, x, y, "+")
        _write(grid, 1, y, f"{row + 1:>2}")
        if board.triangular and row == column:
            _write(grid, x + 2, y, column_name(column))
        elif row == 0:
            _write(grid, x, 0, column_name(column))
    centres = [(x, y) for x, y in dots[board.cell_dots].mean(1).tolist()]
    for x, y in {(x, y) for x, y in all_dots[whole.cell_dots].mean(1).tolist()} - {*centres}:
        _write(grid, x, y, 3 * NO_BOX)
    strokes, middles = [], []
    for (x, y), (x2, y2) in dots[board.line_dots].tolist():
        kinds = "-=" if y == y2 else "|#" if x == x2 else "/#" if x2 < x else "\\#"
        along = np.linspace((x, y), (x2, y2), max(abs(x2 - x), y2 - y) + 1)[1:-1]
        strokes.append((kinds, np.rint(along).astype(int).tolist()))
        middles.append(((x + x2) / 2, (y + y2) / 2))
    return _Layout(grid, strokes, middles, centres)
