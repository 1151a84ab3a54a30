"""One game with its history, for people and for searches. It is the batch kernel with N = 1."""

import copy
import re
from collections.abc import Iterator
from typing import Self, Unpack

import numpy as np

from doublecross.core.errors import IllegalLineError, InputError
from doublecross.core.types import Array
from doublecross.envs.board import Board, Rules, make_board
from doublecross.envs.notation import LineLike, Moves, line_number, listed_moves
from doublecross.envs.render import drawing
from doublecross.envs.rules import Games


class Position:
    """One game. It can be copied, pickled, played on and taken back.

    Args:
        board: The board, or its name.
        moves: The lines drawn so far, by number or by name, in a list or in one text.
        **rules: `misere`, `extra_turn` and `start`, as for `make_board`.

    Raises:
        IllegalLineError: One of the moves cannot be drawn.
    """

    def __init__(
        self, board: str | Board = "5x5", moves: Moves = (), **rules: Unpack[Rules]
    ) -> None:
        self.board = make_board(board, **rules)
        self.games = Games.new(self.board, 1)
        self.moves: list[int] = []
        self._line = np.zeros(1, np.int64)
        for number, line in enumerate(listed_moves(moves), 1):
            try:
                self.draw(line)
            except IllegalLineError as error:
                raise IllegalLineError(f"Move {number}: {error}") from None

    def draw(self, line: LineLike) -> int:
        """Draw a line, by number or by name, and return how many boxes it closed."""
        self._line[0] = number = line_number(self.board, line)
        closed = self.games.draw(self._line)
        self.moves.append(number)
        return int(closed[0])

    def undo(self) -> int:
        """Take back the last line, and return it."""
        if not self.moves:
            raise InputError("There is no move to take back.")
        self.games = Position(self.board, self.moves[:-1]).games
        return self.moves.pop()

    def copy(self) -> Self:
        """Return a game that can be played on without changing this one."""
        return copy.deepcopy(self)

    @property
    def drawn(self) -> Array:
        """[L] 1 for each drawn line."""
        return np.asarray(self.games.drawn[0])

    @property
    def owners(self) -> Array:
        """[C] the seat that owns each cell, or -1."""
        return np.asarray(self.games.owners[0])

    @property
    def legal(self) -> list[int]:
        """The open lines."""
        return [int(line) for line in np.flatnonzero(self.drawn == 0)]

    @property
    def to_play(self) -> int:
        """The seat that is to move, 0 or 1."""
        return int(self.games.to_play[0])

    @property
    def score(self) -> tuple[int, int]:
        """The boxes of seat 0 and of seat 1."""
        first, second = self.games.score[0].tolist()
        return first, second

    @property
    def over(self) -> bool:
        """Whether every line is drawn."""
        return sum(self.score) == self.board.cell_count

    @property
    def winner(self) -> int | None:
        """The seat that won; None for a draw or an unfinished game."""
        margin = self.games.margin[0]
        return int(margin < 0) if self.over and margin else None

    def stages(self) -> Iterator[Self]:
        """Replay the game. This yields one object, at the start and again after each move."""
        replay = type(self)(self.board)
        yield replay
        for line in self.moves:
            replay.draw(line)
            yield replay

    def history(self) -> Games:
        """Return a batch whose game k is this one after k moves, from 0 to all of them."""
        history = Games.new(self.board, len(self.moves) + 1)
        for number, stage in enumerate(self.stages()):
            history.assign([number], stage.games)
        return history

    def to_string(self) -> str:
        """Return OpenSpiel's position string: a 0 or a 1 for each line."""
        return "".join(map(str, self.drawn))

    @classmethod
    def from_string(cls, text: str, board: str | Board = "5x5", **rules: Unpack[Rules]) -> Self:
        """Read OpenSpiel's position string.

        It records neither turn nor owners, so its lines are played in order of number. Once a box
        is closed, the score and the mover need not be those of the game. `Snapshot` takes them.
        """
        position = cls(board, **rules)
        bits = re.sub(r"\s", "", str(text))
        count = position.board.line_count
        if len(bits) != count or set(bits) - {"0", "1"}:
            raise InputError(f"A position string for {position.board} is {count} digits, 0 or 1.")
        for line, (bit, at_start) in enumerate(zip(bits, position.board.start_drawn, strict=True)):
            if bit == "0" and at_start:
                raise InputError(f"Line {line} is open in the string, but drawn at this start.")
            if bit == "1" and not at_start:
                position.draw(line)
        return position

    def __repr__(self) -> str:
        return f"<Position on {self.board} after {self.moves}>"

    def _repr_svg_(self) -> str:
        return drawing.svg(self)
