"""A table from a spreadsheet or from pandas: a header, and then a row for each move."""

import csv
import io
import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

from doublecross.core.errors import InputError
from doublecross.envs.records import heading
from doublecross.envs.records.heading import DOT, NAME
from doublecross.envs.records.transcript import MAX_MOVES, Transcript

_DELIMITERS = ",;\t"
_FOR_LINES = ("line", "action", "edge")
_FOR_ORDER = ("move", "ply", "step")
_SKIPPED = re.compile(r"\s*+(#(?!\S*[,;\t])|$)")  # a blank row or a comment, but no cell like #N/A
_MOVE = re.compile(rf"[0-9]{{1,9}}|{DOT}|{NAME.pattern}")


class Table(NamedTuple):
    above: list[str]  # the rows of the heading
    header: list[str]
    rows: list[list[str]]

    def columns(self) -> list[tuple[str, list[str]]]:
        cells = itertools.zip_longest(self.header, *self.rows, fillvalue="")
        return [(name, column) for name, *column in cells]


def _cells(lines: list[str], delimiter: str) -> Iterator[list[str]]:
    try:
        for row in csv.reader(lines, delimiter=delimiter, skipinitialspace=True):
            if any(cells := [cell.strip() for cell in row]):
                yield cells
    except csv.Error as error:
        raise InputError(f"It cannot be read as a table: {error}.") from None


def _table(text: str) -> Table | None:
    """The header is the last row before one that has a move or its number in a cell."""
    lines = [line for line in text.lower().splitlines() if not _SKIPPED.match(line)]
    for k, (line, following) in enumerate(itertools.pairwise(lines[: heading.MAX_ROWS])):
        delimiter = max(_DELIMITERS, key=line.count)
        header, first = (next(_cells([x[:9999]], delimiter), [""]) for x in (line, following))
        if NAME.search(line) or (header[0] and any(map(str.isdigit, header))):
            return None
        if any(map(_MOVE.fullmatch, first)):
            rows = list(_cells([x + "\n" for x in lines[k + 1 :]], delimiter))
            several = len(header) > 1 or '"' in following
            return Table(lines[:k], header, rows) if several and len(first) <= len(header) else None
    return None


def matches(text: str) -> bool:
    """A list that has several named lines in a row is no table, whatever stands above it."""
    if not (table := _table(text)):
        return False
    named = [cells for _, cells in table.columns() if any(map(NAME.search, cells))]
    one_each = len(named) == 1 and all(map(NAME.fullmatch, named[0]))
    known = {*_FOR_LINES, "from"} & {*table.header} or _is_the_move(table)
    return bool(known or one_each or not named)


def _counts(cells: list[str]) -> bool:
    return cells in ([str(first + k) for k in range(len(cells))] for first in (0, 1))


def _is_the_move(table: Table) -> bool:
    """Whether a column called `move` has the lines, and not their numbering."""
    return "move" in table.header and not _counts(dict(table.columns())["move"])


def _lines(table: Table) -> list[str]:
    columns = dict(table.columns())
    for name in filter(columns.__contains__, _FOR_LINES):
        for order in (columns[x] for x in _FOR_ORDER if x in columns):
            numbers = [int(cell) for cell in order if re.fullmatch("[0-9]{1,9}", cell)]
            if numbers != sorted(numbers):
                raise InputError("Its rows are not in the order of their moves. Sort them.")
        return columns[name]
    if {"from", "to"} <= columns.keys():
        return [*map("-".join, zip(columns["from"], columns["to"], strict=True))]
    rest = [cells for name, cells in table.columns() if name and not _counts(cells)]
    found = [cells for cells in rest if any(map(NAME.fullmatch, cells))]
    if _is_the_move(table) and found in ([], [columns["move"]]):
        return columns["move"]
    found = found or [cells for cells in rest if any(map(str.isdigit, cells))]
    if len(found) != 1:
        raise InputError("It is unclear which column has the moves. Put line at the head of it.")
    return found[0]


def split(text: str) -> Iterator[str]:
    """Yield a table for each game, if a column called `game` tells several apart."""
    if not (table := _table(text)) or "game" not in table.header:
        yield text
        return
    games: dict[str, list[list[str]]] = {}
    for game, row in zip(dict(table.columns())["game"], table.rows, strict=True):
        games.setdefault(game, []).append(row)
    for rows in games.values():
        csv.writer(one := io.StringIO()).writerows([table.header, *rows])
        yield "\n".join([*table.above, one.getvalue()])


def read(text: str) -> Transcript:
    if not (table := _table(text)):
        raise InputError("A table has a header, such as move,line, and then a row for each move.")
    if any(any(row[len(table.header) :]) for row in table.rows):
        raise InputError("A row has more cells than the header. Put any remark in quotes.")
    about = ("board", "misere", "extra_turn", "start")
    stated = [f"{name}: {x}" for name, xs in table.columns() if name in about for x in {*xs} if x]
    return heading.transcript([*table.above, *stated], _lines(table)[: MAX_MOVES + 1])
