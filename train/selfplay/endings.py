"""How self-play's games end: at their last line, or sooner to save time."""

from collections.abc import Mapping
from enum import IntEnum

import numpy as np

from doublecross.core.types import Array
from doublecross.envs.rules import Games
from doublecross.train.config.boards import Solvers
from doublecross.train.config.keys import TrainConfig

_SURE = 0.9  # a value beyond this may end a game


class Ending(IntEnum):
    """How a game ended after a decision. These are the values of `Trajectory.endings`."""

    NONE = 0  # it went on
    LAST_LINE = 1
    RESIGNED = 2  # the network was sure of the result
    CUT_OFF = 3  # the solver gave the result
    FORFEIT = 4  # an opponent failed to move, and loses by every box


class EarlyEndings:
    """Which of N games the solver may cut off, and which may be resigned."""

    def __init__(self, config: TrainConfig, solvers: Solvers) -> None:
        self.config = config
        self.solvers = solvers
        self.cut_off, self.may_resign = np.zeros((2, config.rollout.games), bool)

    def begin(self, rows: Array, rng: np.random.Generator) -> None:
        if not self.config.rollout.whole_games:
            self.cut_off[rows] = rng.random(len(rows)) < self.config.solver.cutoff_share
            self.may_resign[rows] = rng.random(len(rows)) < self.config.rollout.resign_share

    def settle(self, games: Games, rows: Array) -> tuple[Array, Array]:
        """Return how each game has ended, and seat 0's margins, which the solver may foresee."""
        endings, margins = np.where(games.over, Ending.LAST_LINE, Ending.NONE), games.margin
        if len(early := np.flatnonzero(self.cut_off[rows] & ~games.over)):
            solver = self.solvers(games.board)
            early = early[solver.sizes(games.positions(early)) <= self.config.solver.cutoff_strings]
        if len(early):
            margins[early] = solver.margins(games.positions(early)) * (1 - 2 * games.to_play[early])
            endings[early] = Ending.CUT_OFF
        return endings, margins

    def resigned(self, rows: Array, recorded: Mapping[str, Array]) -> Array:
        """Whether each game may end on the estimates that the algorithm recorded."""
        if not {"values", "margins"} <= recorded.keys():
            return np.zeros(len(rows), bool)
        return np.asarray(self.may_resign[rows] & (np.abs(recorded["values"]) > _SURE))
