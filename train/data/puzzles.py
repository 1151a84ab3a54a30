"""Puzzles: a few positions too large for the teacher, solved all the same and kept for replay."""

import numpy as np

from doublecross.core.types import Array
from doublecross.train.config import TrainConfig

_THRIFT = 0.8  # each size costs more to solve than the last, and is picked this much less often
_LEAST_DOUBT = 0.05


def pick_puzzles(
    config: TrainConfig, sizes: Array, values: Array, rng: np.random.Generator
) -> Array:
    """Return the rows to solve, favouring those whose result the network is least sure of."""
    rows = np.flatnonzero((config.solver.teacher_size < sizes) & (sizes <= config.puzzles.largest))
    if len(rows) <= config.puzzles.count:
        return rows
    doubt = np.maximum(1 - values[rows] ** 2, _LEAST_DOUBT)
    weights = doubt * _THRIFT ** sizes[rows]
    return rng.choice(rows, config.puzzles.count, replace=False, p=weights / weights.sum())
