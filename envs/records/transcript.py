"""What a reader makes of a file: the game as it is stated there, not yet held to the rules."""

import functools
import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from doublecross.core.checks import shown
from doublecross.core.errors import IllegalLineError, InputError
from doublecross.envs.board import Board, Dot, Line
from doublecross.envs.notation import line_number
from doublecross.envs.position import Position
from doublecross.envs.render.text import NAMES

NUMBER = r"([0-9]{1,9})"  # a pattern for what `int` can be trusted with
MAX_MOVES = 2200  # more than any board has lines, so a reader need never look further


class Move(NamedTuple):
    text: str  # as the file has it
    ends: Line | None = None  # where there are none, the text is our own name or number
    seat: int | None = None


@dataclass
class Transcript:
    """All but the moves may go unstated."""

    moves: Sequence[Move]
    board: str | None = None
    usual_board: str = "5x5"  # if neither the file nor the user says
    players: tuple[str, str] = NAMES
    score: tuple[int, int] | None = None
    winner: int | None = None
    early_end: str = ""  # what the loser did, if an unfinished game can have a winner
    rules: dict[str, Any] = field(default_factory=dict)

    def replay(self, board: Board) -> Position:
        """Play the moves, and refuse the first statement that the rules contradict."""
        position = Position(board)
        for number, move in enumerate(self.moves, 1):
            try:
                line = _line_of(board, move)
                if move.seat not in (None, position.to_play) and not position.drawn[line]:
                    mover = ("first", "second")[position.to_play]
                    raise InputError(f"It is the {mover} player's turn. Is a move missing?")
                position.draw(line)
            except InputError as error:
                raise type(error)(f"Move {number}, {shown(move.text)}: {error}") from None
        after = f"After move {len(position.moves)} the score is {_as_text(position.score)}"
        if self.score not in (None, position.score):
            raise InputError(f"{after}, but the file says {_as_text(self.score or ())}.")
        if position.over and self.winner not in (None, position.winner):
            raise InputError(f"{after}, but the file names the wrong winner.")
        return position

    def forfeit(self, position: Position) -> str | None:
        if position.over or self.winner is None or not self.early_end:
            return None
        return f"{self.players[1 - self.winner]} {self.early_end}"


def _as_text(score: Sequence[int]) -> str:
    return ":".join(map(str, score))


def right_of(row: int, column: int) -> Line:
    return (row, column), (row, column + 1)


def below(row: int, column: int) -> Line:
    return (row, column), (row + 1, column)


def ends_of(board: Board, line: int) -> Line:
    """A line's dots, the upper or left one first."""
    first, second = board.line_dots[line]
    return board.dots[first], board.dots[second]


@functools.cache
def _by_ends(board: Board) -> dict[frozenset[Dot], int]:
    return {frozenset(ends_of(board, line)): line for line in range(board.line_count)}


def _line_of(board: Board, move: Move) -> int:
    if move.ends is None:
        return line_number(board, move.text)
    if (line := _by_ends(board).get(frozenset(move.ends))) is None:
        raise IllegalLineError(f"That is no line on {board.name}.")
    return line


def extent(dots: Iterable[Dot]) -> tuple[int, int]:
    """The rows and columns of boxes that it takes to hold these dots."""
    rows, columns = zip((1, 1), *dots, strict=True)
    return max(rows), max(columns)


def filled(rows: int, columns: int, moves: int) -> str | None:
    """That board's name, if so many moves make a whole game on it. One box is no game."""
    whole = rows * columns > 1 and moves == 2 * rows * columns + rows + columns
    return f"{rows}x{columns}" if whole else None


def lower_keys(fields: Any) -> dict[str, Any]:
    """A JSON object with its keys in lower case. Anything else has no keys."""
    return {k.strip().lower(): v for k, v in fields.items()} if isinstance(fields, dict) else {}


def players_named(first: object, second: object) -> tuple[str, str]:
    return plain_text(first or NAMES[0]), plain_text(second or NAMES[1])


def plain_text(value: object) -> str:
    """JSON can spell half of a surrogate pair, which no page or file can hold. It becomes `?`."""
    return str(value).encode(errors="replace").decode()


def rows_of(text: str) -> Iterator[str]:
    """Yield a file's lines of text, without blank ones or comments from `#` on."""
    for match in re.finditer(r"(?>(?:\s++|#[^\r\n]*+)*)([^#\r\n]*+)", text):
        if match[1]:
            yield match[1].rstrip()


def first_rows(text: str, most: int = MAX_MOVES) -> tuple[str, list[str]]:
    """Return the first row, and enough of the others to show that there are over `most`."""
    rows = rows_of(text)
    return next(rows, ""), list(itertools.islice(rows, most + 1))


def unreadable(number: int, text: object, example: str) -> InputError:
    return InputError(f"Move {number}, {shown(text)}: A move is written like {example}.")
