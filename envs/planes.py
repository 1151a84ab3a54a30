"""The planes that release 0.2.0 gave to a network that says `inputs = "planes"`.

They are kept for the networks that were trained on them. A new one takes the environment's planes,
which `observations.py` makes.
"""

from typing import Generic, NamedTuple, TypeVar

import numpy as np

from doublecross.core.checks import as_array
from doublecross.core.errors import InputError
from doublecross.core.types import Array
from doublecross.envs.board import Board, make_board
from doublecross.envs.observations import grid_places
from doublecross.envs.rules import Positions, as_positions

DRAWN, OPEN, DOTS, CLOSED, LEAD, PLANES = range(6)
_LEAD_SCALE = 4  # boxes

T = TypeVar("T")


class Planes(NamedTuple, Generic[T]):
    """N positions on a board of R rows and C columns, as NumPy arrays or as tensors."""

    planes: T  # [N, PLANES, 2R + 1, 2C + 1] float32
    places: T  # [L] int64, where each line is in a flattened plane
    mask: T  # [N, L] bool, the lines to choose among


def encode_planes(board: Board, positions: Positions, mask: Array | None = None) -> Planes[Array]:
    """Return the planes of some games. `mask` defaults to the open lines."""
    board = make_board(board)
    if board.triangular:
        raise InputError(f"A network on planes needs square boxes, so it cannot play {board.name}.")
    drawn, lead = as_positions(board, positions)
    lines, boxes = grid_places(board)
    planes = np.zeros((len(lead), PLANES, 2 * board.rows + 1, 2 * board.columns + 1), np.float32)
    planes[:, DRAWN, lines[:, 0], lines[:, 1]] = drawn
    planes[:, OPEN, lines[:, 0], lines[:, 1]] = 1 - drawn
    planes[:, DOTS, ::2, ::2] = 1
    planes[:, CLOSED, boxes[:, 0], boxes[:, 1]] = drawn[:, board.cell_lines].all(2)
    planes[:, LEAD] = np.tanh(lead / _LEAD_SCALE)[:, None, None]
    mask = drawn == 0 if mask is None else as_array("The mask", mask, *drawn.shape).astype(bool)
    return Planes(planes, lines @ np.array([planes.shape[3], 1], np.int64), mask)
