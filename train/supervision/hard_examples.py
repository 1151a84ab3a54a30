"""Hard examples: a few positions too large to label as a rule, and solved all the same."""

import numpy as np

from doublecross.core.types import Array
from doublecross.train.config import TrainConfig

_THRIFT = 0.8  # each string makes a position dearer to solve, and this much less likely
_LEAST_DOUBT = 0.05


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
