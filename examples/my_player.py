"""A player of your own, as a Python class. From this folder:

doublecross tournament python:my_player.BoxTaker random
"""

import random

import numpy as np

from doublecross.envs import Board


class BoxTaker:
    """Takes a box when it can, and otherwise plays at random."""

    def __init__(self, board: Board) -> None:
        self.board = board

    def act(self, observation: dict[str, np.ndarray]) -> int:
        is_open = observation["action_mask"]
        for sides in self.board.cell_lines:
            if is_open[sides].sum() == 1:
                return int(sides[is_open[sides].argmax()])
        return int(random.choice(np.flatnonzero(is_open).tolist()))
