"""What one update learns from."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from torch import Tensor

from doublecross.core.types import Array
from doublecross.envs.rules import Positions
from doublecross.train.data.teacher import Lessons


@dataclass(frozen=True)
class Batch:
    """B positions: the decisions of a rollout, and then any drills."""

    steps: int  # lines drawn, the forced ones too
    drawn: Array  # [B, L]
    lead: Array  # [B]
    mask: Array  # [B, L] the lines that were on offer
    lines: Array  # [B]
    log_probs: Array  # [B]
    advantages: Array  # [B]
    returns: Array  # [B]
    own: Array  # [B] whether the learner chose: not an opponent from the pool, and not in a drill
    best: Array  # [B, L] the solver's best lines; none where it has nothing to teach
    sound: Array | None = None  # [B, L] the lines that keep the result; None for just the best
    drills: int = 0  # how many of the last rows are drills

    @property
    def decisions(self) -> int:
        """How many of the first rows were played."""
        return len(self.lines) - self.drills

    @classmethod
    def of_drills(cls, positions: Positions, mask: Array, lessons: Lessons) -> "Batch":
        """Positions where nobody chose, so that only the teacher's targets count."""
        count = len(mask)
        zeros, own = np.zeros(count, np.float32), np.zeros(count, bool)
        targets = zeros, lessons.values, own, lessons.best, lessons.sound
        return cls(0, *positions, mask, mask.argmax(1), zeros, *targets, drills=count)

    def followed_by(self, drills: "Batch") -> "Batch":
        """Join the rows, and add up the counts."""
        pairs = zip(vars(self).values(), vars(drills).values(), strict=True)
        fields: Any = [a + b if np.isscalar(a) else np.concatenate([a, b]) for a, b in pairs]
        return Batch(*fields)

    @classmethod
    def restore(cls, state: dict[str, Any]) -> "Batch":
        fields: Any = {k: v.numpy() if isinstance(v, Tensor) else v for k, v in state.items()}
        return cls(**fields)
