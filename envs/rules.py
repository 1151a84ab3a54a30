"""The rules: one compiled kernel over a batch of games."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, NamedTuple, NoReturn, Self

import numpy as np
import psutil

from doublecross.core.errors import IllegalLineError, InputError
from doublecross.core.jit import kernel
from doublecross.core.types import Array
from doublecross.envs.board import Board
from doublecross.envs.notation import line_name

WAIT = -1  # in place of a line: this game sits the step out
_MEMORY = psutil.virtual_memory().total


class Positions(NamedTuple):
    """All that matters for choosing a line, in N games."""

    drawn: Array  # [N, L] int8
    lead: Array  # [N] int32, the mover's boxes less the opponent's

    @classmethod
    def join(cls, parts: Sequence["Positions"]) -> "Positions":
        return cls(
            np.concatenate([p.drawn for p in parts]), np.concatenate([p.lead for p in parts])
        )

    def select(self, games: Any) -> "Positions":
        return Positions(np.ascontiguousarray(self.drawn[games]), self.lead[games])

    @property
    def open_lines(self) -> Array:
        """[N] how many lines are still to be drawn."""
        return np.asarray(self.drawn.shape[1] - self.drawn.sum(1))


@kernel
def _first_illegal(lines: Array, drawn: Array, may_wait: bool) -> int:
    for game, line in enumerate(lines):
        if line == WAIT and may_wait:
            continue
        if not 0 <= line < drawn.shape[1] or drawn[game, line]:
            return game
    return -1


@kernel
def _draw(
    lines: Array,
    drawn: Array,
    boxes: Array,
    score: Array,
    to_play: Array,
    line_cells: Array,
    cell_lines: Array,
    extra_turn: bool,
) -> Array:
    outside, sides = cell_lines.shape
    closed = np.zeros(len(lines), np.int32)
    for game, line in enumerate(lines):
        if line == WAIT:
            continue
        mover = to_play[game]
        drawn[game, line] = 1
        for side in range(2):
            cell = line_cells[line, side]
            if cell != outside:
                whole = 1
                for k in range(sides):
                    whole &= drawn[game, cell_lines[cell, k]]
                boxes[game, mover, cell] = whole
                closed[game] += whole
        score[game, mover] += closed[game]
        to_play[game] = mover if extra_turn & (closed[game] > 0) else 1 - mover
    return closed


@dataclass(eq=False)
class Games:
    """The state of N games on one board. Seat 0 moves first."""

    board: Board
    drawn: Array  # [N, L] int8
    boxes: Array  # [N, 2, C] int8, 1 where the seat owns the cell
    score: Array  # [N, 2] int32
    to_play: Array  # [N] int8

    @classmethod
    def new(cls, board: Board, count: int) -> Self:
        if not isinstance(count, int | np.integer) or count < 1:
            raise InputError(f"The number of games must be 1 or more, not {count!r}.")
        if count * (board.line_count + 2 * board.cell_count) * 3 > _MEMORY:
            raise InputError(f"{count:,} games of {board.name} do not fit in memory. Use fewer.")
        return cls(
            board,
            drawn=np.tile(board.start_drawn, (count, 1)),
            boxes=np.zeros((count, 2, board.cell_count), np.int8),
            score=np.zeros((count, 2), np.int32),
            to_play=np.zeros(count, np.int8),
        )

    def __len__(self) -> int:
        return len(self.to_play)

    def draw(self, lines: Array, *, may_wait: bool = False) -> Array:
        """Draw one line in each game, and return how many boxes each closed.

        If any line is illegal, no game changes. With `may_wait`, `WAIT` skips a game.
        """
        if len(lines) != len(self):
            raise IllegalLineError(f"Expected {len(self)} lines, one a game, not {len(lines)}.")
        game = _first_illegal(lines, self.drawn, may_wait)
        if game >= 0:
            self.refuse(game, int(lines[game]))
        board = self.board
        state = (self.drawn, self.boxes, self.score, self.to_play)
        return _draw(lines, *state, board.line_cells, board.cell_lines, board.extra_turn)

    def refuse(self, game: int, line: int) -> NoReturn:
        """Raise the error that explains an illegal line."""
        where = f"Game {game}: " if len(self) > 1 else ""
        try:
            name = line_name(self.board, line)
        except IllegalLineError as error:
            raise IllegalLineError(f"{where}{error}") from None
        raise IllegalLineError(f"{where}Line {line} ({name}) is already drawn. Pick an open one.")

    def illegal(self, lines: Array) -> Array:
        """[N] whether `draw` would refuse each line."""
        on_board = (lines >= 0) & (lines < self.board.line_count)
        return np.asarray(~on_board | (self.drawn[np.arange(len(self)), lines * on_board] == 1))

    @property
    def over(self) -> Array:
        """[N] whether every line is drawn."""
        return np.asarray(self.score[:, 0] + self.score[:, 1] == self.board.cell_count)

    @property
    def margin(self) -> Array:
        """[N] how far seat 0 is ahead. Under misère, fewer boxes is ahead."""
        return np.asarray(self.board.sign * (self.score[:, 0] - self.score[:, 1]))

    @property
    def owners(self) -> Array:
        """[N, C] the seat that owns each cell, or -1."""
        return np.asarray(self.boxes[:, 0] + 2 * self.boxes[:, 1] - 1)

    def positions(self, games: Any = slice(None)) -> Positions:
        """Return a copy of what the movers see in some or all of the games."""
        lead = (self.score[games, 0] - self.score[games, 1]) * (1 - 2 * self.to_play[games])
        return Positions(self.drawn[games].copy(), lead.astype(np.int32))

    def arrays(self) -> dict[str, Array]:
        """Return the state itself, by field."""
        return {f.name: getattr(self, f.name) for f in fields(self) if f.name != "board"}

    def select(self, games: Any) -> "Games":
        """Return a copy of some of the games."""
        return Games(self.board, *(array[games].copy() for array in self.arrays().values()))

    def assign(self, games: Any, source: "Games") -> None:
        """Overwrite some of the games with as many others, or all with the same one."""
        for name, array in source.arrays().items():
            getattr(self, name)[games] = array
