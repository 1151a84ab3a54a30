"""A table from a spreadsheet or from pandas: a header, and then a row for each move."""

import csv
import io
import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

from doublecross.core.checks import shown
from doublecross.core.errors import InputError
from doublecross.envs.records import heading
from doublecross.envs.records.heading import DOT, NAME
from doublecross.envs.records.transcript import MAX_MOVES, Transcript

_DELIMITERS = ",;\t"
_FOR_LINES = ("line", "action", "edge")
_NUMBERED = r"(?:#|no|nr|num|number|id|index)"
_FOR_ORDER = re.compile(rf"(?:move|ply|step) ?{_NUMBERED}?|{_NUMBERED}|n|order")
_FOR_GAMES = re.compile(rf"(?:game|match|episode) ?(?:{_NUMBERED}|name)?")
_FOR_SWITCHES = re.compile(r"mis[eèé]re|extra ?(?:turn|move)")
_FOR_RULES = re.compile(r"board|size|grid|rows|columns|cols|width|height|start|rules|variant")
_YES = ("true", "yes", "y", "on", "x", "1", "1.0")
_NO = ("false", "no", "n", "off", "0", "0.0")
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
            header = [re.sub(r"[ _.-]+", " ", heading.plain(name)).strip() for name in header]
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
        return columns[name]
    if {"from", "to"} <= columns.keys():
        return [*map("-".join, zip(columns["from"], columns["to"], strict=True))]
    unnumbered = (x for x in table.columns() if x[0] and not _FOR_GAMES.fullmatch(x[0]))
    rest = [cells for _, cells in unnumbered if not _counts(cells)]
    found = [cells for cells in rest if any(map(NAME.fullmatch, cells))]
    if _is_the_move(table) and found in ([], [columns["move"]]):
        return columns["move"]
    found = found or [cells for cells in rest if any(map(str.isdigit, cells))]
    if len(found) != 1:
        raise InputError("It is unclear which column has the moves. Put line at the head of it.")
    return found[0]


def _check_order(table: Table, lines: list[str]) -> None:
    """Refuse numbers that count the moves in another order than the rows', or that skip one."""
    alone = not any(map(_FOR_GAMES.fullmatch, table.header))
    for place, (name, cells) in enumerate(table.columns()):
        numbers = [int(x[1]) for cell in cells if (x := re.fullmatch(r"(\d{1,9})(?:\.0?)?", cell))]
        whole = len(numbers) == sum(map(bool, cells))  # no cell says something like #N/A
        distinct = len({*numbers}) == len(cells) > 2
        if cells == lines or not (_FOR_ORDER.fullmatch(name) or (distinct and not place)):
            continue
        if numbers != sorted(numbers):
            raise InputError("Its rows are not in the order of their moves. Sort them.")
        # Any other numbers may run on from one game to the next.
        if name.startswith(("move", "ply")) or (alone and (not name or _FOR_ORDER.fullmatch(name))):
            for before, number in itertools.pairwise([0, *numbers] if whole else []):
                if number > before + 1:
                    raise InputError(f"Its moves skip number {before + 1}. Is a row missing?")


def _stated(table: Table) -> Iterator[str]:
    """Yield what the columns say of the board and the rules, as rows of a heading."""
    for name, cells in table.columns():
        for cell in sorted({*cells} - {""}):
            if switch := _FOR_SWITCHES.search(name):
                if cell not in (*_YES, *_NO):
                    raise InputError(
                        f"Its column {shown(name)} has {shown(cell)}. Write yes or no."
                    )
                denied = name.startswith(("no ", "without "))
                yield f"{switch[0]}: {(cell in _YES) != denied}"
            elif rule := _FOR_RULES.search(name):
                yield f"{rule[0]}: {cell}"


def split(text: str) -> Iterator[str]:
    """Yield a table for each game, if a column like `game` tells several apart."""
    table = _table(text)
    columns = [x for name, x in table.columns() if _FOR_GAMES.fullmatch(name)] if table else []
    if not (table and columns):
        yield text
        return
    # Cells that were merged are exported with the value in the first alone.
    filled: list[Iterator[str]] = [
        itertools.accumulate(cells, lambda above, cell: cell or above) for cells in columns
    ]
    games: dict[object, list[list[str]]] = {}
    for game, row in zip(zip(*filled, strict=True), table.rows, strict=True):
        games.setdefault(game, []).append(row)
    for rows in games.values():
        csv.writer(one := io.StringIO()).writerows([table.header, *rows])
        yield "\n".join([*table.above, one.getvalue()])


def read(text: str) -> Transcript:
    if not (table := _table(text)):
        raise InputError("A table has a header, such as move,line, and then a row for each move.")
    if any(any(row[len(table.header) :]) for row in table.rows):
        raise InputError("A row has more cells than the header. Put any remark in quotes.")
    _check_order(table, lines := _lines(table))
    return heading.transcript([*table.above, *_stated(table)], lines[: MAX_MOVES + 1])
