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
    values: Array  # [B] as the network judged them while it played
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
        zeros = np.zeros(count, np.float32)
        return cls(
            steps=0,
            drawn=positions.drawn,
            lead=positions.lead,
            mask=mask,
            lines=mask.argmax(1),
            log_probs=zeros,
            values=zeros,
            advantages=zeros,
            returns=lessons.values,
            own=np.zeros(count, bool),
            best=lessons.best,
            sound=lessons.sound,
            drills=count,
        )

    def followed_by(self, drills: "Batch") -> "Batch":
        """Join the rows, and add up the counts."""
        joined: dict[str, Any] = {}
        for name, ours in vars(self).items():
            theirs = getattr(drills, name)
            joined[name] = ours + theirs if np.isscalar(ours) else np.concatenate([ours, theirs])
        return Batch(**joined)

    @classmethod
    def restore(cls, state: dict[str, Any]) -> "Batch":
        fields: Any = {k: v.numpy() if isinstance(v, Tensor) else v for k, v in state.items()}
        fields.setdefault("values", fields["returns"] - fields["advantages"])  # not in 0.1.0
        return cls(**fields)
