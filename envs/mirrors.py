"""Telling which positions are mirror images of each other."""

import numpy as np

from doublecross.core.types import Array
from doublecross.envs.board import Board


def mirror_images(board: Board, drawn: Array) -> Array:
    """[N, S] the drawn lines under each symmetry, as the bits of a float64: so for up to 52 lines.

    Image `s` is `drawn[:, board.symmetries[s]]`. Mirror images share their lowest number.
    """
    return np.asarray(drawn @ 2.0 ** np.argsort(board.symmetries, 1).T)
