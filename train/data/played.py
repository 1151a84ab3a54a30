"""The source that every run has: the decisions of its own games."""

from typing import Any

from torch import nn

from doublecross.train.algorithms.base import Algorithm
from doublecross.train.data.batch import Batch
from doublecross.train.data.source import Source
from doublecross.train.selfplay.trajectory import Trajectory


class Played(Source):
    """A row for each decision, with the algorithm's targets, and a draw from its replay."""

    def __init__(self, algorithm: Algorithm, share: float, *context: Any) -> None:
        super().__init__(*context)
        self.algorithm = algorithm
        self.replay = algorithm.new_replay(share)

    def rows(self, trajectory: Trajectory, network: nn.Module, progress: float) -> Batch:
        return self.replay.mix(trajectory.batch(self.algorithm.targets(trajectory)), self.rng)

    def state(self) -> Any:
        return self.replay.state()

    def restore(self, state: Any) -> None:
        self.replay.restore(state)
