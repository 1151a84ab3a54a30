"""A position as plain text."""

from collections.abc import Mapping, Sequence

import numpy as np

from doublecross.envs.board import make_board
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
    board = position.board
    labels = labels or {}
    scale = np.array([8, 4 / 0.75**0.5] if board.triangular else [6 if labels else 4, 2])
    whole = board if board.triangular else make_board(f"{board.rows}x{board.columns}")
    dots, all_dots = (
        np.rint(b.dot_xy * scale).astype(int) + np.array([5, 1]) for b in (board, whole)
    )
    width, height = all_dots.max(0) + np.array([4, 1])
    grid = [[" "] * width for _ in range(height)]

    def write(x: float, y: float, text: str) -> None:
        left = round(x) - len(text) // 2
        grid[round(y)][left : left + len(text)] = text

    for line, ((x, y), (x2, y2)) in enumerate(dots[board.line_dots].tolist()):
        if position.drawn[line]:
            last = [line] == position.moves[-1:]
            stroke = "-=" if y == y2 else "|#" if x == x2 else "/#" if x2 < x else "\\#"
            steps = max(abs(x2 - x), y2 - y)
            for k in range(1, steps):
                write(x + (x2 - x) * k / steps, y + (y2 - y) * k / steps, stroke[last])
        elif line in labels:
            write((x + x2) / 2, (y + y2) / 2, labels[line])
    for (row, column), (x, y) in zip(whole.dots, all_dots.tolist(), strict=True):
        write(x, y, "+")
        write(1, y, f"{row + 1:>2}")
        if board.triangular and row == column:
            write(x + 2, y, column_name(column))
        elif row == 0:
            write(x, 0, column_name(column))
    owners = dict(zip(map(tuple, dots[board.cell_dots].mean(1)), position.owners, strict=True))
    for x, y in all_dots[whole.cell_dots].mean(1):
        if (x, y) not in owners:
            write(x, y, 3 * NO_BOX)
        elif owners[x, y] >= 0:
            write(x, y, initials(names)[owners[x, y]])
    rows = ["".join(row).rstrip() for row in grid]
    return "\n".join([*rows, footer or caption(position, names)]).lstrip("\n")
