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
        return int(random.choice(np.flatnonzero(self.probabilities(observation)).tolist()))

    def probabilities(self, observation: dict[str, np.ndarray]) -> np.ndarray:
        """This method is optional. With it, `doublecross exploit` is exact."""
        is_open = observation["action_mask"]
        for sides in self.board.cell_lines:
            if is_open[sides].sum() == 1:
                return np.eye(len(is_open))[sides[is_open[sides].argmax()]]
        return is_open / is_open.sum()
