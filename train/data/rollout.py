"""A stretch of self-play as it was recorded, and the batch that it makes."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from doublecross.core.types import Array
from doublecross.envs.rules import Positions
from doublecross.train.data.batch import Batch
from doublecross.train.data.returns import advantages
from doublecross.train.data.teacher import Lessons


class Look(NamedTuple):
    """What the network makes of N games."""

    positions: Positions
    movers: Array  # [N]
    mask: Array  # [N, L] the lines on offer
    logits: Array  # [N, L]
    values: Array  # [N] for the movers


class Decision(NamedTuple):
    """A line chosen in each of N games, and what followed until the next choice."""

    look: Look
    lines: Array  # [N]
    own: Array  # [N] whether the learner chose, and not an opponent from the pool
    steps: int  # lines drawn, the forced ones too
    rewards: Array  # [N] seat 0's
    ended: Array  # [N]

    def log_probs(self) -> Array:
        """[N] of the chosen lines."""
        logits = self.look.logits - self.look.logits.max(1, keepdims=True)
        chosen = logits[np.arange(len(logits)), self.lines]
        return np.asarray(chosen - np.log(np.exp(logits).sum(1)))


@dataclass(frozen=True)
class Rollout:
    """T decisions in each of N games. Its T × N rows run decision by decision."""

    decisions: list[Decision]
    last: Look  # at where the games then stood: its values stand in for the rest of them

    @property
    def positions(self) -> Positions:
        return Positions.join([decision.look.positions for decision in self.decisions])

    @property
    def mask(self) -> Array:
        return np.concatenate([decision.look.mask for decision in self.decisions])

    def advantages_and_returns(self, gae_lambda: float) -> tuple[Array, Array]:
        looks = [*(decision.look for decision in self.decisions), self.last]
        values = np.stack([look.values for look in looks])
        gains = advantages(
            rewards=np.stack([decision.rewards for decision in self.decisions]),
            values=values,
            movers=np.stack([look.movers for look in looks]),
            ended=np.stack([decision.ended for decision in self.decisions]),
            lam=gae_lambda,
        )
        return gains.ravel(), (gains + values[:-1]).ravel()

    def batch(self, lessons: Lessons, gae_lambda: float) -> Batch:
        """Return the rows with their targets. A known result replaces the noisy guess at it."""
        gains, returns = self.advantages_and_returns(gae_lambda)
        drawn, lead = self.positions
        return Batch(
            steps=sum(decision.steps for decision in self.decisions),
            drawn=drawn,
            lead=lead,
            mask=self.mask,
            lines=np.concatenate([decision.lines for decision in self.decisions]),
            log_probs=np.concatenate([decision.log_probs() for decision in self.decisions]),
            values=np.concatenate([decision.look.values for decision in self.decisions]),
            advantages=gains,
            returns=np.where(lessons.solved, lessons.values, returns),
            own=np.concatenate([decision.own for decision in self.decisions]),
            best=lessons.best,
            sound=lessons.sound,
        )
