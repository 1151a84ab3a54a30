"""The solver as a teacher: exact targets for the policy and the value in small positions."""

from typing import NamedTuple

import numpy as np

from doublecross.agents.solver import UNSOLVED, Solver
from doublecross.core.types import Array
from doublecross.envs.rules import Positions
from doublecross.train.config import SolverConfig

_MARGIN_SHARE = 0.4  # of a value target; the rest is who wins


class Lessons(NamedTuple):
    """What the solver says of N positions. No line is marked where all are as good as any."""

    solved: Array  # [N] whether the position was small enough
    values: Array  # [N] from -1 to 1, for the mover
    best: Array  # [N, L] the lines with the best margin, counted up to `teacher_margin`
    sound: Array  # [N, L] the lines that keep the result


def teach(solver: Solver, config: SolverConfig, positions: Positions, mask: Array) -> Lessons:
    """Solve each line in `mask`, in the positions of at most `teacher_size`."""
    margins = np.full(mask.shape, UNSOLVED)
    limit = config.teacher_margin
    if config.teacher_weight:
        small = np.flatnonzero(solver.sizes(positions) <= config.teacher_size)
        margins[small] = solver.line_margins(positions.select(small), mask[small], clip=limit)
    known = margins != UNSOLVED
    top = margins.max(1)
    best = margins == top[:, None]
    sound = np.sign(margins) == np.sign(top)[:, None]
    taught = known & (known & ~best).any(1, keepdims=True)
    values = np.sign(top) + _MARGIN_SHARE * (top / limit - np.sign(top))
    return Lessons(known.any(1), values.astype(np.float32), best & taught, sound & taught)
