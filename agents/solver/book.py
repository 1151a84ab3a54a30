"""The opening book: exact results, and lines that keep them, where solving would take too long.

Its safetensors file has three arrays. Each of `keys` is a position: its drawn lines as bits, with
the mover's lead plus 16 above them. The lowest key stands for all of a position's images. `results`
has the mover's result, and `lines` the good lines after which the book goes on, as bits.
"""

import functools
import itertools
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import safetensors
import safetensors.numpy

from doublecross.agents.solver.margins import UNSOLVED
from doublecross.core.errors import InputError
from doublecross.core.files import check_version, write_atomically
from doublecross.core.types import Array, PathLike
from doublecross.envs.board import Board, make_board
from doublecross.envs.rules import Positions

VERSION = 1
SHIPPED = Path(__file__).with_name("book-4x4.safetensors")
BOARD = make_board("4x4")
_BITS = 1 << np.arange(BOARD.line_count)


@functools.cache
def _renamings() -> Array:
    """[R, L] the symmetries, with every exchange of a corner's two border lines."""
    on_border = BOARD.line_cells[:, 1] == BOARD.cell_count
    corners = [pair for lines in BOARD.cell_lines if len(pair := lines[on_border[lines]]) == 2]
    renamings = []
    for exchanged in itertools.product((False, True), repeat=len(corners)):
        lines = np.arange(BOARD.line_count)
        for pair in itertools.compress(corners, exchanged):
            lines[pair] = pair[::-1]
        renamings.append(BOARD.symmetries[:, lines])
    return np.concatenate(renamings)


def _image_keys(positions: Positions) -> Array:
    """[N, R] the key of each renaming."""
    lead = positions.lead.astype(np.int64) + BOARD.cell_count
    return np.asarray(positions.drawn @ _BITS[_renamings()].T | lead[:, None] << BOARD.line_count)


def keys_of(positions: Positions) -> Array:
    """[N] one key for all the images of each position."""
    return np.asarray(_image_keys(positions).min(1))


def positions_of(keys: Array) -> Positions:
    lead = (keys >> BOARD.line_count) - BOARD.cell_count
    return Positions(unpack_lines(keys), lead.astype(np.int32), BOARD)


def pack_lines(mask: Array) -> Array:
    return np.asarray(mask @ _BITS)


def unpack_lines(bits: Array) -> Array:
    return np.asarray(bits[:, None] & _BITS != 0, np.int8)


class Book(NamedTuple):
    """K positions, in the order of their keys."""

    keys: Array  # [K]
    results: Array  # [K] -1, 0 or 1, for the mover
    lines: Array  # [K] as bits: some that keep the result, and after which the book goes on

    def look_up(self, positions: Positions) -> tuple[Array, Array]:
        """Return the results [N], or `UNSOLVED`, and the book's lines [N, L]."""
        images = _image_keys(positions)
        keys = images.min(1)
        rows = np.searchsorted(self.keys, keys) % len(self.keys)
        found = self.keys[rows] == keys
        renamed = unpack_lines(self.lines[rows])[:, _renamings()]  # [N, R, L]
        lines = (renamed * (images == keys[:, None])[:, :, None]).any(1) & found[:, None]
        return np.where(found, self.results[rows].astype(np.int32), UNSOLVED), lines

    def save(self, path: PathLike) -> None:
        about = {"version": str(VERSION)}
        write_atomically(path, safetensors.numpy.save(self._asdict(), about))

    @classmethod
    def load(cls, path: PathLike) -> Self:
        try:
            with safetensors.safe_open(path, "numpy") as file:
                check_version((file.metadata() or {}).get("version"), VERSION, path)
                return cls._make(map(file.get_tensor, cls._fields))
        except (OSError, safetensors.SafetensorError) as error:
            raise InputError(f"The book {path} is damaged: {error}. Install again.") from None


@functools.cache
def _shipped() -> Book:
    return Book.load(SHIPPED)


def look_up(board: Board, positions: Positions) -> tuple[Array, Array]:
    """As `Book.look_up`, in the shipped book. It knows nothing of other boards."""
    if board.plays_like(BOARD):
        return _shipped().look_up(positions)
    return np.full(len(positions.lead), UNSOLVED), np.zeros(positions.drawn.shape, bool)
