"""Hard examples: a few positions too large to label as a rule, and solved all the same."""

from typing import Any

import numpy as np
from torch import nn

from doublecross.core.types import Array
from doublecross.train.config.keys import TrainConfig
from doublecross.train.data.batch import Batch
from doublecross.train.data.replay import Replay
from doublecross.train.data.source import Source
from doublecross.train.selfplay.trajectory import Labels, Trajectory, as_rows
from doublecross.train.teacher.labeller import with_labels

_THRIFT = 0.8  # each string makes a position dearer to solve, and this much less likely
_LEAST_DOUBT = 0.05


class HardExamples(Source):
    """The solver says only who wins them. They are dear, so they are kept and used again."""

    def __init__(self, *context: Any) -> None:
        super().__init__(*context)
        self.replay = Replay(self.config.hard_examples.replay, self.config.hard_examples.reuse)

    def label(self, trajectory: Trajectory) -> Trajectory:
        with self.watch("labels"):
            strings = self.solver.sizes(trajectory.positions)
            values = trajectory.recorded.get("values", np.zeros(len(strings))).ravel()
            self._picked = np.sort(pick_hard_examples(self.config, strings, values, self.rng))
            limits = np.bincount(self._picked, minlength=len(strings))
            return with_labels(trajectory, self.solver, limits)

    def rows(self, trajectory: Trajectory, network: nn.Module, progress: float) -> Batch:
        rows = self._picked
        labels = Labels._make(as_rows(column)[rows] for column in trajectory.labels)
        new = labels.batch(trajectory.positions.select(rows), as_rows(trajectory.mask)[rows])
        return self.replay.mix(new, self.rng)

    def state(self) -> Any:
        return self.replay.state()

    def restore(self, state: Any) -> None:
        self.replay.restore(state)


def pick_hard_examples(
    config: TrainConfig, strings: Array, values: Array, rng: np.random.Generator
) -> Array:
    """Return the rows to solve, favouring those whose result the network is least sure of."""
    hard = config.hard_examples
    rows = np.flatnonzero((config.supervision.strings < strings) & (strings <= hard.largest))
    if len(rows) <= hard.count:
        return rows
    doubt = np.maximum(1 - values[rows] ** 2, _LEAST_DOUBT)
    weights = doubt * _THRIFT ** strings[rows]
    return rng.choice(rows, hard.count, replace=False, p=weights / weights.sum())
