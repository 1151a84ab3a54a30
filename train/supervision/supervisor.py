"""The solver's supervision on one board: it labels a trajectory, and adds rows of its own."""

from dataclasses import replace

import numpy as np

from doublecross.agents.solver import Solver
from doublecross.core.stopwatch import Stopwatch
from doublecross.train.batch import Batch
from doublecross.train.config import TrainConfig
from doublecross.train.replay import Replay
from doublecross.train.selfplay.trajectory import Labels, Trajectory, as_rows
from doublecross.train.supervision.hard_examples import pick_hard_examples
from doublecross.train.supervision.labels import label
from doublecross.train.supervision.scripted import scripted_batch


class Supervisor:
    """Adds the solver's labels to one board's games, and brings further labelled positions."""

    def __init__(
        self, config: TrainConfig, solver: Solver, rng: np.random.Generator, watch: Stopwatch
    ) -> None:
        self.config = config
        self.solver = solver
        self.rng = rng
        self.watch = watch
        self.hard_examples = Replay(config.hard_examples.replay, config.hard_examples.reuse)

    def label(self, trajectory: Trajectory) -> Trajectory:
        """Return the trajectory with its small positions solved, and a few hard ones."""
        config = self.config
        with self.watch("labels"):
            strings = self.solver.sizes(trajectory.positions)
            limits = (strings <= config.supervision.strings) * config.supervision.margin
            if config.hard_examples.count:
                values = trajectory.recorded.get("values", np.zeros(len(strings))).ravel()
                limits[pick_hard_examples(config, strings, values, self.rng)] = 1  # only who wins
            labels = label(self.solver, trajectory.positions, as_rows(trajectory.mask), limits)
        return replace(trajectory, labels=Labels._make(map(trajectory.by_decision, labels)))

    def extend(self, batch: Batch, labelled: Trajectory) -> Batch:
        """Add hard examples, both the trajectory's and earlier ones, and scripted positions."""
        config = self.config
        if config.hard_examples.count:
            large = self.solver.sizes(labelled.positions) > config.supervision.strings
            if len(rows := np.flatnonzero(large & labelled.labels.solved.ravel())):
                labels = Labels._make(as_rows(column)[rows] for column in labelled.labels)
                new = labels.batch(labelled.positions.select(rows), as_rows(labelled.mask)[rows])
                batch += self.hard_examples.mix(new, self.rng)
        if config.scripted_positions.games:
            with self.watch("scripted_positions"):
                batch += scripted_batch(config, self.solver, self.rng)
        return batch
