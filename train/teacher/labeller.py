"""Labels: the solver's exact answers for the small positions of the learner's own games."""

from dataclasses import replace

from doublecross.agents.solver import Solver
from doublecross.core.types import Array
from doublecross.train.data.source import Source
from doublecross.train.selfplay.trajectory import Labels, Trajectory, as_rows
from doublecross.train.supervision.labels import label


class Labeller(Source):
    def label(self, trajectory: Trajectory) -> Trajectory:
        supervision = self.config.supervision
        with self.watch("labels"):
            small = self.solver.sizes(trajectory.positions) <= supervision.strings
            return with_labels(trajectory, self.solver, small * supervision.margin)


def with_labels(trajectory: Trajectory, solver: Solver, limits: Array) -> Trajectory:
    """Solve the decisions that have a limit [T × N] on their margin. The rest keep their labels."""
    (rows,) = limits.nonzero()
    mask = as_rows(trajectory.mask)[rows]
    found = label(solver, trajectory.positions.select(rows), mask, limits[rows])
    labels = Labels._make(column.copy() for column in trajectory.labels)
    for column, new in zip(labels, found, strict=True):
        as_rows(column)[rows] = new
    return replace(trajectory, labels=labels)
