"""What one update learns from, on one board."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from torch import Tensor

from doublecross.core.types import Array
from doublecross.envs.rules import Positions
from doublecross.train.data.teacher import Lessons, boxes_left


@dataclass(frozen=True)
class Batch:
    """B positions, with their targets."""

    steps: int  # lines drawn to make it, the forced ones too
    drawn: Array  # [B, L]
    lead: Array  # [B]
    mask: Array  # [B, L] the lines that were on offer
    own: Array  # [B] whether the learner chose: not an opponent from the pool, and not in a drill
    lines: Array  # [B] that were chosen
    policy: Array  # [B, L] that chose them: the network's, or a search's
    values: Array  # [B] as the network judged them while it played
    advantages: Array  # [B]
    returns: Array  # [B] the result's target
    margins: Array  # [B, 2] the margin's target: bounds, as shares of the boxes left
    solved: Array  # [B] whether the return is exact
    best: Array  # [B, L] the solver's best lines; none where it has nothing to teach
    sound: Array  # [B, L] the lines that keep the result

    def __len__(self) -> int:
        return len(self.lead)

    @classmethod
    def of_lessons(cls, positions: Positions, mask: Array, lessons: Lessons) -> "Batch":
        """Positions where nobody chose, so that only the teacher's targets count."""
        assert positions.board
        zeros = np.zeros(len(mask), np.float32)
        left = boxes_left(positions.board, positions.drawn)
        return cls(
            steps=0,
            drawn=positions.drawn,
            lead=positions.lead,
            mask=mask,
            own=np.zeros(len(mask), bool),
            lines=mask.argmax(1),
            policy=np.zeros(mask.shape, np.float32),
            values=zeros,
            advantages=zeros,
            returns=lessons.results.astype(np.float32),
            margins=(lessons.to_come / left[:, None]).astype(np.float32),
            solved=lessons.solved,
            best=lessons.best,
            sound=lessons.sound,
        )

    def columns(self) -> dict[str, Array]:
        return {name: column for name, column in vars(self).items() if name != "steps"}

    def select(self, rows: Any) -> "Batch":
        """Return some of the rows. They count as no steps."""
        return Batch(steps=0, **{name: column[rows] for name, column in self.columns().items()})

    def __add__(self, other: "Batch") -> "Batch":
        ours, theirs = self.columns(), other.columns()
        joined = {name: np.concatenate([ours[name], theirs[name]]) for name in ours}
        return Batch(steps=self.steps + other.steps, **joined)

    def with_unit_advantages(self) -> "Batch":
        """Centre and scale the advantages, so that no board outweighs another by its margins."""
        gains = self.advantages[self.own]
        if not len(gains):
            return self
        return replace(self, advantages=(self.advantages - gains.mean()) / (gains.std() + 1e-6))

    @classmethod
    def restore(cls, state: dict[str, Any]) -> "Batch":
        fields: Any = {k: v.numpy() if isinstance(v, Tensor) else v for k, v in state.items()}
        return cls(**fields) if "policy" in fields else _from_version_1(fields)


def _from_version_1(fields: dict[str, Any]) -> Batch:
    """It had no margins, only the chosen line's probability, and its drills in the last rows."""
    count, line_count = fields["mask"].shape
    chosen = fields["lines"][:, None] == np.arange(line_count)
    drills = np.arange(count) >= count - fields.pop("drills", 0)
    fields["policy"] = chosen * np.exp(fields.pop("log_probs"))[:, None]
    fields["margins"] = np.tile(np.array([-1, 1], np.float32), (count, 1))
    fields["solved"] = drills | fields["best"].any(1)
    fields.setdefault("values", fields["returns"] - fields["advantages"])
    if fields.get("sound") is None:
        fields["sound"] = fields["best"]
    return Batch(**fields).with_unit_advantages()
