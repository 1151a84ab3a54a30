"""A board as data: its dots, lines and cells, which bounds which, and the rules played on it."""

import functools
import re
from dataclasses import dataclass
from typing import Any, TypedDict, Unpack

import numpy as np

from doublecross.core.checks import shown
from doublecross.core.errors import InputError, one_of
from doublecross.core.types import Array

MAX_SIDE = 32
STARTS = ("empty", "swedish", "icelandic")

Dot = tuple[int, int]  # row, and place in the row
Line = tuple[Dot, Dot]


class Rules(TypedDict, total=False):
    """The keywords accepted wherever a board is."""

    misere: bool
    extra_turn: bool
    start: str


@dataclass(frozen=True, eq=False, repr=False)
class Board:
    """One variant of the game, with L lines, C cells and D dots. Made by `make_board`."""

    name: str
    rows: int  # of the rectangle round a shape
    columns: int
    misere: bool
    extra_turn: bool
    start: str
    dots: tuple[Dot, ...]
    dot_xy: Array  # [D, 2] where to draw each dot; a line is 1 long
    line_dots: Array  # [L, 2]
    cell_dots: Array  # [C, sides] in order around the cell
    cell_lines: Array  # [C, sides]
    line_cells: Array  # [L, 2] the cells on either side; the outside is cell C, and comes second
    start_drawn: Array  # [L] 1 for the lines drawn before play

    @property
    def line_count(self) -> int:
        return len(self.line_cells)

    @property
    def cell_count(self) -> int:
        return len(self.cell_lines)

    @functools.cached_property
    def move_count(self) -> int:
        """How many moves a game has, which is the lines that are open at the start."""
        return self.line_count - int(self.start_drawn.sum())

    @property
    def triangular(self) -> bool:
        """Whether the cells are triangles."""
        return self.name.startswith("tri")

    @property
    def rectangular(self) -> bool:
        """Whether it is a whole rectangle of square boxes."""
        return not self.triangular and self.cell_count == self.rows * self.columns

    @property
    def classic(self) -> bool:
        """Whether the theory of chains holds: boxes are wanted, and earn another move."""
        return self.extra_turn and not self.misere

    @property
    def rule_changes(self) -> list[str]:
        """How its rules differ from the classic ones, in the words of our files' names."""
        return ["misere"] * self.misere + ["no-extra-turn"] * (not self.extra_turn)

    @property
    def sign(self) -> int:
        """What a box is worth to its owner."""
        return -1 if self.misere else 1

    @property
    def rules(self) -> Rules:
        """Its rules, as keywords for `make_board`."""
        return Rules(misere=self.misere, extra_turn=self.extra_turn, start=self.start)

    @functools.cached_property
    def symmetries(self) -> Array:
        """[S, L] where each line goes under each turn and mirroring that fits the outline.

        The identity is first. They take no account of the start.
        """
        dots = self.dot_xy @ np.array([1, 1j])
        dots -= dots[self.cell_dots].mean()
        middles, centres = dots[self.line_dots].mean(1), dots[self.cell_dots].mean(1)
        turns = 3 if self.triangular else 4
        table = np.array(
            [
                np.abs(turn * lines[:, None] - middles).argmin(1)
                for lines, cells in ((middles, centres), (-middles.conj(), -centres.conj()))
                for turn in np.exp(2j * np.pi * np.arange(turns) / turns)
                if np.allclose(np.abs(turn * cells[:, None] - centres).min(1), 0)
            ]
        )
        table.flags.writeable = False
        return table

    @functools.cached_property
    def surroundings(self) -> Array:
        """[L, 2, 4] each cell beside a line, and then its other sides.

        A border line has its one cell twice, and a triangle has one of its sides twice.
        """
        cells = np.where(
            self.line_cells == self.cell_count, self.line_cells[:, :1], self.line_cells
        )
        sides = self.cell_lines[cells]
        others = sides[sides != np.arange(self.line_count)[:, None, None]].reshape(*cells.shape, -1)
        table = np.dstack([cells, others[..., [0, 1, -1]]]).astype(np.uint16, order="C")
        table.flags.writeable = False
        return table

    def plays_like(self, other: "Board") -> bool:
        """Whether a position is worth the same on both. Which start led to it does not matter."""
        ours = (self.name, self.misere, self.extra_turn)
        return self is other or ours == (other.name, other.misere, other.extra_turn)

    def __str__(self) -> str:
        changes = [
            "misère" * self.misere,
            "no extra turn" * (not self.extra_turn),
            f"{self.start.title()} start" * (self.start != "empty"),
        ]
        return ", ".join([self.name, *filter(None, changes)])

    def __repr__(self) -> str:
        return f"<Board {self}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return functools.partial(make_board, self.name, **self.rules), ()


def make_board(board: str | Board = "5x5", **rules: Unpack[Rules]) -> Board:
    """Return a board with its rules. Equal boards are one object.

    Args:
        board: A name like `5x5`, `6x6dots`, `tri4` or `shape-011-111`, or a `Board`.
        **rules: `misere=True` lets fewer boxes win. With `extra_turn=False`, the turn passes after
            every line. `start` is `empty`, `swedish` or `icelandic`.

    Raises:
        InputError: The name or a rule is unknown, or a side has more than 32 boxes.
    """
    for key in rules:
        if key not in Rules.__annotations__:
            raise TypeError(f"Unexpected keyword {key!r}. The rules: misere, extra_turn, start.")
    if isinstance(board, Board):
        if not rules:
            return board
        rules = board.rules | rules
        board = board.name
    misere, extra_turn = rules.get("misere", False), rules.get("extra_turn", True)
    for key, value in (("misere", misere), ("extra_turn", extra_turn)):
        if not np.isscalar(value) or value not in (True, False):
            raise InputError(f"{key} must be True or False, not {value!r}.")
    start = one_of("start", rules.get("start", "empty"), STARTS)
    return _build(*_parse(str(board)), bool(misere), bool(extra_turn), start)


def _parse(text: str) -> tuple[str, int, int]:
    """Return a board's plain name, its rows and its columns."""
    plain = re.sub(r"\s", "", text).lower().replace("×", "x")
    if match := re.fullmatch(r"tri(\d{1,9})", plain):
        rows = columns = int(match[1])
    elif match := re.fullmatch(r"(\d{1,9})x(\d{1,9})(dots|boxes)?", plain):
        rows, columns = (int(side) - (match[3] == "dots") for side in match.group(1, 2))
    elif plain.startswith("shape"):
        rows, columns = _size_of_shape(plain, shown(text))
    else:
        raise InputError(
            f"Unknown board {shown(text)}. Write it like 5x5 (boxes), 6x6dots, tri4 or "
            "shape-011-111."
        )
    if not (1 <= rows <= MAX_SIDE and 1 <= columns <= MAX_SIDE):
        raise InputError(f"Board {shown(text)} is out of range: a side has 1 to {MAX_SIDE} boxes.")
    if plain.startswith("shape") and "0" in plain:
        return plain, rows, columns
    return f"tri{rows}" if plain.startswith("tri") else f"{rows}x{columns}", rows, columns


def _size_of_shape(plain: str, typed: str) -> tuple[int, int]:
    word, *rows = plain.split("-")
    if word != "shape" or set("".join(rows)) - {"0", "1"}:
        raise InputError(
            f"Unknown shape {typed}. Write 1 for a box and 0 for none, row by row, like "
            "shape-011-111."
        )
    if "1" not in plain:
        raise InputError(f"The shape {typed} has no box. Write 1 for each box.")
    if len(set(map(len, rows))) > 1:
        raise InputError(f"The rows of {typed} differ in length. Fill the short ones with 0.")
    return len(rows), len(rows[0])


def _squares(rows: list[str]) -> tuple[list[Line], list[list[Dot]]]:
    boxes = [(r, c) for r, row in enumerate(rows) for c, box in enumerate(row) if box == "1"]
    across = {((r + low, c), (r + low, c + 1)) for r, c in boxes for low in (0, 1)}
    down = {((r, c + right), (r + 1, c + right)) for r, c in boxes for right in (0, 1)}
    cells = [[(r, c), (r, c + 1), (r + 1, c + 1), (r + 1, c)] for r, c in boxes]
    return sorted(across) + sorted(down), cells


def _triangles(side: int) -> tuple[list[Line], list[list[Dot]]]:
    tips = [(r, c) for r in range(side) for c in range(r + 1)]
    across = [((r + 1, c), (r + 1, c + 1)) for r, c in tips]
    slanted = [((r, c), (r + 1, c + right)) for r, c in tips for right in (0, 1)]
    cells = []
    for r, c in tips:
        cells.append([(r, c), (r + 1, c + 1), (r + 1, c)])
        if c < r:
            cells.append([(r, c), (r, c + 1), (r + 1, c + 1)])
    return across + slanted, cells


@functools.cache
def _build(name: str, rows: int, columns: int, misere: bool, extra_turn: bool, start: str) -> Board:
    triangular = name.startswith("tri")
    outline = name.split("-")[1:] or ["1" * columns] * rows
    lines, cells = _triangles(rows) if triangular else _squares(outline)
    dots = sorted({dot for line in lines for dot in line})
    dot_number = {dot: number for number, dot in enumerate(dots)}
    line_number = {frozenset(line): number for number, line in enumerate(lines)}
    cell_lines = [
        [line_number[frozenset((dot, cell[corner - 1]))] for corner, dot in enumerate(cell)]
        for cell in cells
    ]

    outside = len(cells)
    line_cells = np.full((len(lines), 2), outside, np.int32)
    for cell, sides in enumerate(cell_lines):
        for line in sides:
            line_cells[line, int(line_cells[line, 0] != outside)] = cell

    start_drawn = np.zeros(len(lines), np.int8)
    if start != "empty":
        # A cell's sides begin with its left one, and end with its bottom one.
        sides_drawn = np.array(cell_lines)[:, slice(None) if start == "swedish" else [0, -1]]
        start_drawn[sides_drawn] = line_cells[sides_drawn, 1] == outside
    if start_drawn.all():
        raise InputError(f"A Swedish start leaves no line to draw on {name}. Use a larger board.")
    if start_drawn[cell_lines].all(1).any():
        raise InputError(f"A Swedish start would close a box of {name} that touches no other.")

    xy = [(c + (rows - r) / 2, r * 0.75**0.5) if triangular else (c, r) for r, c in dots]
    tables = {
        "dot_xy": np.array(xy, float),
        "line_dots": np.array([[dot_number[dot] for dot in line] for line in lines], np.int32),
        "cell_dots": np.array([[dot_number[dot] for dot in cell] for cell in cells], np.int32),
        "cell_lines": np.array(cell_lines, np.int32),
        "line_cells": line_cells,
        "start_drawn": start_drawn,
    }
    for table in tables.values():
        table.flags.writeable = False
    return Board(name, rows, columns, misere, extra_turn, start, tuple(dots), **tables)
