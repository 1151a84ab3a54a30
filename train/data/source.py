"""The one interface of whatever gives the learner rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from torch import nn

from doublecross.agents.solver import Solver
from doublecross.core.stopwatch import Stopwatch
from doublecross.train.config.boards import Solvers
from doublecross.train.config.keys import TrainConfig
from doublecross.train.data.batch import Batch
from doublecross.train.selfplay.trajectory import Trajectory


@dataclass(eq=False)
class Source:
    """Something to learn from on one board. `config` has that board's share of the work.

    For each update, every source may first add to the labels of the games that were just played,
    and then gives its rows. Take all randomness from `rng`, and the run will resume exactly.
    """

    config: TrainConfig
    rng: np.random.Generator
    solvers: Solvers
    watch: Stopwatch

    @property
    def solver(self) -> Solver:
        return self.solvers(self.config.variant)

    def label(self, trajectory: Trajectory) -> Trajectory:
        return trajectory

    def rows(self, trajectory: Trajectory, network: nn.Module, progress: float) -> Batch | None:
        return None

    def metrics(self) -> dict[str, float]:
        """Return points for the run's curves, by their tags."""
        return {}

    def state(self) -> Any:
        """Return what resuming needs."""

    def restore(self, state: Any) -> None:
        """Take back what `state` returned."""
