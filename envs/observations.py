"""Observations: the whole position as the mover sees it, in three layouts, and the way back."""

import functools
import math
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces

from doublecross.core.checks import as_array, as_bits
from doublecross.core.errors import InputError, one_of
from doublecross.core.jit import inline, kernel, lean, unsigned
from doublecross.core.memory import copy_into
from doublecross.core.threads import standing_threads
from doublecross.core.types import Array
from doublecross.envs.board import Board
from doublecross.envs.chains import END_KINDS, HIGHER, LOWER, closes, is_safe, new_strings
from doublecross.envs.features import MAX_LENGTH, ROLES, SUMMARY, role, summarise
from doublecross.envs.rules import Games

Observation = dict[str, Array]
LAYOUTS = ("flat", "planes", "chains")
LINES, MINE, THEIRS, DOTS, SECOND_SEAT = range(5)  # the planes
# A line's chain features are its string's two ends as one-hots, and then these.
LENGTH, ROLE, SAFE, CLOSES, PER_LINE = range(2 * END_KINDS, 2 * END_KINDS + 5)
_SEATS = 2  # a flat observation ends with the seat, as one-hot


@inline
def show_flat(drawn: Array, boxes: Array, game: int, seat: int, row: Array) -> None:
    """Fill in a game's flat observation."""
    mine = drawn.shape[1]
    theirs = mine + boxes.shape[2]
    copy_into(drawn[game], row)
    copy_into(boxes[game, unsigned(seat)], row[mine:])
    copy_into(boxes[game, unsigned(1 - seat)], row[theirs:])
    row[-2], row[-1] = 1 - seat, seat


@lean
def _flat(drawn: Array, boxes: Array, seats: Array, out: Array) -> None:
    for game, seat in enumerate(seats):
        show_flat(drawn, boxes, game, seat, out[game])


@kernel
def _chain_features(
    drawn: Array, leads: Array, out: Array, line_cells: Array, cell_lines: Array
) -> None:
    """Fill in the end of each row, which is all 0."""
    s = new_strings(line_cells, cell_lines)
    first = out.shape[1] - SUMMARY - drawn.shape[1] * PER_LINE
    for game, lead in enumerate(leads):
        summarise(s, drawn[game], lead, out[game, -SUMMARY:])
        for line, k in enumerate(s.string_of):
            if k >= 0:
                row = out[game, first + line * PER_LINE :]
                row[s.kinds[k, LOWER]] = row[END_KINDS + s.kinds[k, HIGHER]] = 1
                row[LENGTH] = min(s.length[k], MAX_LENGTH) / MAX_LENGTH
                row[ROLE] = role(s, line) / (ROLES - 1)
                row[SAFE] = is_safe(s, line) and not closes(s, line)
                row[CLOSES] = closes(s, line) / 2


class Observer:
    """Turns games into observations of one layout."""

    def __init__(self, board: Board, layout: str = "flat", threads: int = 1) -> None:
        self.board = board
        self.threads = threads
        (self.flat_size,) = _shape(board, "flat")
        self.layout = one_of("observation", layout, LAYOUTS)
        if self.layout == "planes" and board.triangular:
            raise InputError(f"Planes need square boxes. On {board.name}, use observation='flat'.")

    def space(self) -> Any:
        shape = _shape(self.board, self.layout)
        chains = self.layout == "chains"
        box = spaces.Box(-1, 6, shape, np.float32) if chains else spaces.Box(0, 1, shape, np.int8)
        mask = spaces.Box(0, 1, (self.board.line_count,), np.int8)
        return spaces.Dict({"observation": box, "action_mask": mask})

    def __call__(self, games: Games, seats: Array | None = None) -> Observation:
        """Return new arrays that show each game from `seats`, by default the mover's."""
        seats = games.to_play if seats is None else seats
        flat = np.empty((len(games), self.flat_size), np.int8)
        _flat(games.drawn, games.boxes, seats, flat)
        return {"observation": self.lay_out(flat, games, seats), "action_mask": games.drawn ^ 1}

    def lay_out(self, flat: Array, games: Games, seats: Array) -> Array:
        """Return flat observations in this layout."""
        if self.layout == "flat":
            return flat
        board = self.board
        planes = self.layout == "planes"
        view = np.zeros((len(flat), *_shape(board, self.layout)), np.int8 if planes else np.float32)

        def fill(part: slice) -> None:
            if planes:
                constants = np.tile(np.arange(2, dtype=np.int8), (len(flat[part]), 1))
                np.hstack([flat[part], constants]).take(plane_sources(board), 1, view[part], "clip")
            else:
                view[part, : self.flat_size] = flat[part]
                leads = (games.score[part, 0] - games.score[part, 1]) * (1 - 2 * seats[part])
                tables = board.line_cells, board.cell_lines
                _chain_features(games.drawn[part], leads, view[part], *tables)

        each = max(1, math.ceil(len(flat) / self.threads))
        parts = [slice(first, first + each) for first in range(0, len(flat), each)]
        list((standing_threads().map if len(parts) > 1 else map)(fill, parts))
        return view


def one_of_batch(observations: Observation, game: int) -> Observation:
    return {key: batch[game] for key, batch in observations.items()}


def first_of(observations: Observation) -> Observation:
    """Return the observation of a batch of one game."""
    return one_of_batch(observations, 0)


def _shape(board: Board, layout: str) -> tuple[int, ...]:
    if layout == "planes":
        return 2 * board.rows + 1, 2 * board.columns + 1, SECOND_SEAT + 1
    extra = board.line_count * PER_LINE + SUMMARY if layout == "chains" else 0
    return (board.line_count + 2 * board.cell_count + _SEATS + extra,)


def grid_places(board: Board) -> tuple[Array, Array]:
    """Return the row and column in the planes of each line [L, 2] and of each box [C, 2]."""
    dots = np.array(board.dots)
    return dots[board.line_dots].sum(1), dots[board.cell_dots].sum(1) // 2


def _plane_places(board: Board) -> tuple[Array, Array, Array]:
    """The row, column and plane of each line, then of each box as mine, then as theirs."""
    lines, cells = grid_places(board)
    rows, columns = np.concatenate([lines, cells, cells]).T
    return (
        rows,
        columns,
        np.repeat([LINES, MINE, THEIRS], [board.line_count, board.cell_count, board.cell_count]),
    )


@functools.cache
def plane_sources(board: Board) -> Array:
    """Where each entry of the planes is in a flat observation that has a 0 and a 1 appended."""
    (zero,) = _shape(board, "flat")
    sources = np.full(_shape(board, "planes"), zero)
    sources[_plane_places(board)] = np.arange(zero - _SEATS)
    sources[::2, ::2, DOTS] = zero + 1
    sources[..., SECOND_SEAT] = zero - 1
    return sources


class Decoded(NamedTuple):
    """What an observation says."""

    games: Games
    allowed: Array  # [N, L] int8, the action mask
    batched: bool


def decode(board: Board, observation: Any) -> Decoded:
    """Read an observation of any layout, or a batch. Refuse what no game could have shown."""
    try:
        view = np.asarray(observation["observation"])
        mask = np.asarray(observation["action_mask"])
    except (KeyError, IndexError, TypeError, ValueError, RuntimeError):
        raise InputError(
            "An observation is a dict of two arrays, 'observation' and 'action_mask'."
        ) from None
    batched = mask.ndim == 2
    if not batched:
        view, mask = view[None], mask[None]
    layouts = {_shape(board, layout): layout for layout in LAYOUTS}
    if board.triangular:
        del layouts[_shape(board, "planes")]
    if mask.shape[1:] != (board.line_count,) or view.shape[1:] not in layouts:
        raise InputError(f"This observation is not of {board.name}. Give the player its board.")
    view = as_array("The observation", view, len(mask), *view.shape[1:])
    games = _read(board, view)

    allowed = as_bits("The action mask", mask, *mask.shape)
    if not allowed.any(1).all():
        raise InputError("The action mask is empty: the game is over, or it is the other's turn.")
    if (allowed & games.drawn).any():
        raise InputError("The action mask allows a line that the observation shows as drawn.")
    return Decoded(games, allowed, batched)


def _read(board: Board, view: Array) -> Games:
    size = board.line_count + 2 * board.cell_count
    if view.ndim == 2:
        flat = as_bits("The observation", view[:, : size + _SEATS], None, None)
        seats = flat[:, -1]
        marked = flat[:, -2] != seats
    else:
        planes = as_bits("The observation", view, *view.shape)
        flat = planes[:, *_plane_places(board)]
        seats = planes[:, 0, 0, SECOND_SEAT]
        marked = planes[:, 0, 0, DOTS]
    drawn = flat[:, : board.line_count]
    boxes = flat[:, board.line_count : size].reshape(-1, 2, board.cell_count)
    closed = drawn[:, board.cell_lines].all(2)
    if not marked.all() or (boxes.sum(1) != closed).any():
        raise InputError(
            f"This observation is no position on {board.name}: its boxes or seat do not fit its "
            "lines. Give the player its board, and the observation as the environment made it."
        )
    boxes = np.where(seats[:, None, None], boxes[:, ::-1], boxes)
    return Games(board, drawn, boxes, boxes.sum(2), seats)
