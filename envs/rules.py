"""The rules: one compiled kernel over a batch of games."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, NoReturn, Self

import numpy as np

from doublecross.core.checks import MEMORY, as_bits, as_integers, as_whole, shown, whole
from doublecross.core.errors import IllegalLineError, InputError
from doublecross.core.jit import inline, kernel, lean, unsigned
from doublecross.core.types import Array
from doublecross.envs.board import Board, make_board
from doublecross.envs.notation import line_name

WAIT = -1  # in place of a line: this game sits the step out
_MAX_LEAD = 10_000  # ten times any board's boxes, and well within the solver's bounds


class _Columns(NamedTuple):
    drawn: Array  # [N, L] int8
    lead: Array  # [N] int32, the mover's boxes less the opponent's


class Positions(_Columns):
    """All that matters for choosing a line, in N games. It unpacks as `drawn, lead`."""

    board: Board | None = None  # where they come from, if that is known
    # The environment's observations show these too. They are known if they come from `Games`.
    boxes: Array | None = None  # [N, 2, C]
    to_play: Array | None = None  # [N]

    def __new__(
        cls,
        drawn: Array,
        lead: Array,
        board: Board | None = None,
        boxes: Array | None = None,
        to_play: Array | None = None,
    ) -> Self:
        positions = super().__new__(cls, drawn, lead)
        positions.board, positions.boxes, positions.to_play = board, boxes, to_play
        return positions

    def arrays(self) -> dict[str, Array]:
        """Return those of `drawn`, `lead`, `boxes` and `to_play` that are known, by name."""
        known = self._asdict() | {"boxes": self.boxes, "to_play": self.to_play}
        return {name: array for name, array in known.items() if array is not None}

    @classmethod
    def join(cls, parts: Sequence["Positions"]) -> "Positions":
        each = [part.arrays() for part in parts]
        shared = set.intersection(*map(set, each))
        joined = {name: np.concatenate([arrays[name] for arrays in each]) for name in shared}
        return cls(board=parts[0].board, **joined)

    def select(self, games: Any) -> "Positions":
        chosen = {name: np.ascontiguousarray(x[games]) for name, x in self.arrays().items()}
        return Positions(board=self.board, **chosen)

    @property
    def boxes_left(self) -> Array:
        """[N] the boxes that nobody has yet."""
        assert self.board
        return np.asarray(
            self.board.cell_count - self.drawn[:, self.board.cell_lines].all(2).sum(1)
        )

    @property
    def open_lines(self) -> Array:
        """[N] how many lines are still to be drawn."""
        return np.asarray(self.drawn.shape[1] - self.drawn.sum(1))


def as_drawn(board: Board, drawn: Any) -> Array:
    """[N, L] the drawn lines of some games on this board, fit for a kernel."""
    return as_bits(f"The array of lines drawn on {board.name}", drawn, None, board.line_count)


def as_positions(board: Board, positions: Any) -> Positions:
    """Return positions on this board, fit for a kernel."""
    if not isinstance(positions, _Columns):
        raise InputError(f"Expected a batch from games.positions(), not {shown(positions)}.")
    if (theirs := getattr(positions, "board", None)) and not board.plays_like(theirs):
        raise InputError(f"These positions are on {theirs}, not on {board}. Use one board.")
    drawn = as_drawn(board, positions.drawn)
    return Positions(drawn, as_integers("The lead", positions.lead, _MAX_LEAD, len(drawn)), board)


class State(NamedTuple):
    """`Games` and their board, as kernels take them."""

    drawn: Array
    boxes: Array
    score: Array
    to_play: Array
    surroundings: Array
    extra_turn: bool


@inline
def is_open(drawn: Array, game: int, line: int) -> bool:
    return bool(0 <= line < drawn.shape[1] and not drawn[game, unsigned(line)])


@inline
def draw_line(s: State, game: int, line: int) -> int:
    """Draw an open line, and return how many boxes it closed."""
    line = unsigned(line)
    mover = unsigned(s.to_play[game])
    drawn = s.drawn[game]
    drawn[line] = 1
    around = s.surroundings[line]
    closed = 0
    for side in range(2):  # a border line looks at its cell twice, which is quicker than a branch
        whole = drawn[around[side, 1]] & drawn[around[side, 2]] & drawn[around[side, 3]]
        s.boxes[game, mover, around[side, 0]] = whole
        closed += whole * (side == 0 or around[0, 0] != around[1, 0])
    s.score[game, mover] += closed
    s.to_play[game] = mover ^ (not s.extra_turn & (closed > 0))
    return closed


@lean
def _first_illegal(lines: Array, drawn: Array, playing: Array | None) -> int:
    for game, line in enumerate(lines):
        if (playing is None or playing[game]) and not is_open(drawn, game, line):
            return game
    return -1


@kernel
def _draw(lines: Array, *state: Any) -> Array:
    closed = np.zeros(len(lines), np.int32)
    for game, line in enumerate(lines):
        if line != WAIT:
            closed[game] = draw_line(State(*state), game, line)
    return closed


@dataclass(eq=False)
class Games:
    """The state of N games on one board. Seat 0 moves first."""

    board: Board
    drawn: Array  # [N, L] int8
    boxes: Array  # [N, 2, C] int8, 1 where the seat owns the cell
    score: Array  # [N, 2] int32
    to_play: Array  # [N] int8

    def __post_init__(self) -> None:
        board = self.board = make_board(self.board)
        self.drawn = as_drawn(board, self.drawn)
        count = len(self.drawn)
        self.boxes = as_bits("The array of boxes", self.boxes, count, 2, board.cell_count)
        self.score = as_integers("The score", self.score, board.cell_count, count, 2)
        self.to_play = as_bits("The array of movers", self.to_play, count)

    @classmethod
    def new(cls, board: Board, count: int) -> Self:
        board = make_board(board)
        count = as_whole("The number of games", count, 1)
        if count * (board.line_count + 2 * board.cell_count) * 3 > MEMORY:
            raise InputError(f"{count:,} games of {board.name} do not fit in memory. Use fewer.")
        return cls(
            board,
            drawn=np.tile(board.start_drawn, (count, 1)),
            boxes=np.zeros((count, 2, board.cell_count), np.int8),
            score=np.zeros((count, 2), np.int32),
            to_play=np.zeros(count, np.int8),
        )

    @classmethod
    def after(cls, board: Board, moves: Array) -> Self:
        """Return the games that some moves [N, M] lead to, in which `WAIT` stands for none."""
        games = cls.new(board, len(moves))
        for lines in moves.T[(moves != WAIT).any(0)]:
            games.draw(lines, may_wait=True)
        return games

    @classmethod
    def of(cls, positions: Positions) -> Self:
        """Return the games that these positions were taken from."""
        boxes, to_play = positions.boxes, positions.to_play
        if positions.board is None or boxes is None or to_play is None:
            raise InputError("These positions do not say who has each box. Use games.positions().")
        return cls(positions.board, positions.drawn, boxes, boxes.sum(2), to_play)

    def __len__(self) -> int:
        return len(self.to_play)

    def draw(self, lines: Array, *, may_wait: bool = False) -> Array:
        """Draw one line in each game, and return how many boxes each closed.

        If any line is illegal, no game changes. With `may_wait`, `WAIT` skips a game.
        """
        return _draw(self.legal_lines(lines, may_wait=may_wait), *self.state)

    @property
    def state(self) -> tuple[Any, ...]:
        """The fields of a `State`. Numba is slow to take a named tuple, so a kernel makes it."""
        board = self.board
        tables = board.surroundings, board.extra_turn
        return self.drawn, self.boxes, self.score, self.to_play, *tables

    def as_lines(self, lines: Any) -> Array:
        """[N] int64, from one whole number for each game. They may be off the board."""
        try:
            array = np.asarray(lines)
        except (ValueError, TypeError, RuntimeError) as error:
            raise IllegalLineError(f"Expected an array of lines: {error}") from None
        if array.shape != (len(self),):
            raise IllegalLineError(
                f"Expected one line for each of {len(self)} games, not shape {array.shape}."
            )
        if array.dtype.kind not in "iu":
            for game, line in enumerate(array.tolist()):
                if (number := whole(line)) is None or abs(number) >> 63:
                    self.refuse(game, line)
        return np.ascontiguousarray(array, np.int64)

    def legal_lines(self, lines: Any, *, may_wait: bool = False) -> Array:
        """[N] int64, from one open line for each game."""
        numbers = self.as_lines(lines)
        self.check_lines(numbers, numbers != WAIT if may_wait else None)
        return numbers

    def check_lines(self, lines: Array, playing: Array | None) -> None:
        """Refuse what `as_lines` gave, unless each game, or each `playing`, has an open line."""
        if (game := _first_illegal(lines, self.drawn, playing)) >= 0:
            self.refuse(game, int(lines[game]))

    def refuse(self, game: int, line: int) -> NoReturn:
        """Raise the error that explains an illegal line."""
        where = f"Game {game}: " if len(self) > 1 else ""
        try:
            name = line_name(self.board, line)
        except IllegalLineError as error:
            raise IllegalLineError(f"{where}{error}") from None
        if whole(line) is None:
            raise IllegalLineError(f"{where}Give the number of the line {name}, not its name.")
        raise IllegalLineError(f"{where}Line {line} ({name}) is already drawn. Pick an open one.")

    def illegal(self, lines: Array) -> Array:
        """[N] whether `draw` would refuse each line."""
        lines = self.as_lines(lines)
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
        drawn, boxes, to_play = (x[games].copy() for x in (self.drawn, self.boxes, self.to_play))
        return Positions(drawn, lead.astype(np.int32), self.board, boxes, to_play)

    def arrays(self) -> dict[str, Array]:
        """Return the state itself, by field."""
        return {name: getattr(self, name) for name in ("drawn", "boxes", "score", "to_play")}

    def select(self, games: Any) -> "Games":
        """Return a copy of some of the games."""
        chosen = copy.copy(self)  # unlike a new object, this is not checked again
        for name, array in self.arrays().items():
            setattr(chosen, name, array[games].copy())
        if chosen.to_play.ndim != 1:
            raise InputError(f"Select games by a list, a slice or a mask, not {shown(games)}.")
        return chosen

    def assign(self, games: Any, source: "Games") -> None:
        """Overwrite some of the games with as many others, or all with the same one."""
        if not self.board.plays_like(source.board):
            raise InputError(f"Games on {source.board} cannot join a batch on {self.board}.")
        for name, array in source.arrays().items():
            getattr(self, name)[games] = array
