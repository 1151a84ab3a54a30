"""A stretch of self-play as it was recorded, and the batch that it makes."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from doublecross.agents.network import Outputs
from doublecross.agents.sampling import sample, softmax
from doublecross.agents.search import Choice
from doublecross.core.types import Array
from doublecross.envs.rules import Positions
from doublecross.train.data.batch import Batch
from doublecross.train.data.returns import advantages
from doublecross.train.data.teacher import LEAST, MOST, Lessons, boxes_left


class Look(NamedTuple):
    """What the network makes of N games."""

    positions: Positions
    movers: Array  # [N]
    mask: Array  # [N, L] the lines on offer
    outputs: Outputs[Array]

    def sampled(self, rng: np.random.Generator) -> Choice:
        """Draw each game's line from the network's policy. The arrays are the caller's own."""
        logits, values, _ = self.outputs
        return Choice(sample(rng, logits), softmax(logits), values.copy())


class Decision(NamedTuple):
    """A line chosen in each of N games, and what followed until the next choice."""

    look: Look
    choice: Choice
    own: Array  # [N] whether the learner chose, and not an opponent from the pool
    steps: int  # lines drawn, the forced ones too
    boxes: Array  # [N] how much seat 0's margin grew
    results: Array  # [N] seat 0's, where the game ended
    ended: Array  # [N]


@dataclass(frozen=True)
class Rollout:
    """T decisions in each of N games. Its T × N rows run decision by decision."""

    decisions: list[Decision]
    last: Look  # at where the games then stood: its values stand in for the rest of them

    @cached_property
    def positions(self) -> Positions:
        return Positions.join([decision.look.positions for decision in self.decisions])

    @cached_property
    def mask(self) -> Array:
        return np.concatenate([decision.look.mask for decision in self.decisions])

    @cached_property
    def values(self) -> Array:
        """The network's, without any search."""
        return np.concatenate([decision.look.outputs.values for decision in self.decisions])

    def batch(self, lessons: Lessons, gae_lambda: float, box_reward: float) -> Batch:
        """Return the rows with their targets. What the solver knows replaces the guesses first."""
        decisions = self.decisions
        lines, policy, values = map(
            np.concatenate, zip(*(d.choice for d in decisions), strict=True)
        )
        values = np.where(lessons.solved, lessons.results, values)
        result_gains = self._advantages(
            [d.results for d in decisions],
            np.append(values, self.last.outputs.values),
            lessons.solved,
            gae_lambda,
        )

        least, most = lessons.to_come[:, LEAST], lessons.to_come[:, MOST]
        to_come = np.concatenate([_margin_to_come(d.look) for d in decisions]).clip(least, most)
        box_gains = self._advantages(
            [d.boxes for d in decisions],
            np.append(to_come, _margin_to_come(self.last)),
            least == most,
            gae_lambda,
        )

        returns = np.where(lessons.solved, values, values + result_gains)
        margins = (to_come + box_gains).clip(least, most)
        lessons = lessons._replace(results=returns, to_come=np.stack([margins, margins], 1))
        return replace(
            Batch.of_lessons(self.positions, self.mask, lessons),
            steps=sum(d.steps for d in decisions),
            own=np.concatenate([d.own for d in decisions]),
            lines=lines,
            policy=policy.astype(np.float32),
            values=self.values,
            advantages=result_gains + np.float32(box_reward) * box_gains,
        ).with_unit_advantages()

    def _advantages(self, rewards: list[Array], values: Array, exact: Array, lam: float) -> Array:
        """[T × N] from `values` for the rows and the last look, and which rows' are exact."""
        movers = np.stack([*(d.look.movers for d in self.decisions), self.last.movers])
        ended = np.stack([d.ended for d in self.decisions])
        exact = np.append(exact, np.zeros(movers.shape[1], bool)).reshape(movers.shape)
        values = values.reshape(movers.shape)
        return advantages(np.stack(rewards), values, movers, ended, exact, lam).ravel()


def _margin_to_come(look: Look) -> Array:
    assert look.positions.board
    return np.asarray(look.outputs.margins * boxes_left(look.positions.board, look.positions.drawn))
