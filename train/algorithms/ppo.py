"""PPO with action masks: sample the policy, and move it toward the lines that beat expectations.

The methods are those of Schulman and others, "Proximal policy optimization algorithms" (2017) and
"High-dimensional continuous control using generalized advantage estimation" (2016).
"""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import mse_loss

from doublecross.core.types import Array
from doublecross.train.algorithms.base import Algorithm, Metrics, entropy
from doublecross.train.config import TrainConfig
from doublecross.train.minibatch import Decisions
from doublecross.train.selfplay import Trajectory


class PPO(Algorithm):
    """Masked PPO. It samples the policy, and learns from generalised advantage estimates."""

    thread_safe = True

    def __init__(self, config: TrainConfig) -> None:
        self.config = config.ppo
        self.box_reward = config.rollout.box_reward
        self.value_weight = config.ppo.value_weight
        self.margin_weight = config.ppo.margin_weight

    def targets(self, trajectory: Trajectory) -> Mapping[str, Array]:
        ppo = self.config
        recorded = trajectory.recorded
        returns, margin_returns, for_result, for_boxes = returns_and_advantages(
            trajectory, recorded["values"], ppo.gamma, ppo.gae_lambda
        )
        advantages = for_result + self.box_reward * for_boxes
        if len(own := advantages[trajectory.own]):  # so that no board outweighs another
            advantages = (advantages - own.mean()) / (own.std() + 1e-6)
        return {
            "lines": trajectory.lines,
            "policy": recorded["policy"],
            "values": recorded["values"],
            # Where the solver has named the best lines, its supervision knows better.
            "advantages": advantages * ~trajectory.labels.best.any(2),
            "returns": returns,
            "margin_returns": margin_returns,
        }

    def loss(self, network: nn.Module, batch: Decisions, progress: float) -> tuple[Tensor, Metrics]:
        logits, values, margins = batch.outputs
        actor, metrics = self.policy_loss(logits.log_softmax(1), batch, progress)
        value_loss = mse_loss(values, batch.returns)
        margin_loss = mse_loss(margins, batch.margin_returns)
        # By its share, a decision weighs as much with the critic as each solved position does.
        critic = batch.share * (self.value_weight * value_loss + self.margin_weight * margin_loss)
        return actor + critic, metrics | {"value_loss": value_loss, "margin_loss": margin_loss}

    def policy_loss(
        self, log_probs: Tensor, rows: Decisions, progress: float
    ) -> tuple[Tensor, Metrics]:
        """The clipped objective, with an entropy bonus that changes linearly over the run."""
        ppo = self.config
        lines = rows.lines[:, None]
        before = rows.policy.gather(1, lines).clamp(min=1e-30).log()
        log_ratio = (log_probs.gather(1, lines) - before)[:, 0]
        ratio = log_ratio.exp()
        clipped = ratio.clamp(1 - ppo.clip, 1 + ppo.clip)
        metrics = {
            "policy_loss": -torch.min(ratio * rows.advantages, clipped * rows.advantages).mean(),
            "entropy": entropy(log_probs),
            "approx_kl": (ratio - 1 - log_ratio).mean(),
            "clipfrac": (ratio != clipped).float().mean(),
        }
        bonus = ppo.entropy + progress * (ppo.final_entropy - ppo.entropy)
        return metrics["policy_loss"] - bonus * metrics["entropy"], metrics


def gae(
    rewards: Array, values: Array, last_values: Array, discounts: Array, lam: float, exact: Array
) -> Array:
    """[T, N] generalised advantages, each for the player who decided.

    `discounts` [T, N] are gamma times `Trajectory.next_signs`, so a value changes sign only when
    the mover changes. Where a value is `exact`, what happened afterwards is only noise, and the
    earlier decisions get none of it.
    """
    advantages = np.zeros(values.shape, np.float32)
    next_values, next_advantages = last_values, np.zeros_like(last_values)
    for t in reversed(range(len(rewards))):
        td_errors = rewards[t] + discounts[t] * next_values - values[t]
        advantages[t] = td_errors + lam * discounts[t] * next_advantages
        next_values, next_advantages = values[t], advantages[t] * ~exact[t]
    return advantages


def returns_and_advantages(
    trajectory: Trajectory, values: Array, gamma: float, lam: float
) -> tuple[Array, Array, Array, Array]:
    """Return the targets of the two heads, and the advantages in result and in boxes. All [T, N].

    Whatever the solver has proven replaces the estimates first. The margin's target is a share of
    the boxes left.
    """
    solved, results, least, most, *_ = trajectory.labels
    last = trajectory.last
    discounts = gamma * trajectory.next_signs

    values = np.where(solved, results, values)
    for_result = gae(trajectory.rewards, values, last.values, discounts, lam, solved)
    returns = np.where(solved, values, values + for_result)

    margins = trajectory.recorded["margins"].clip(least, most)
    for_boxes = gae(trajectory.boxes, margins, last.margins, discounts, lam, least == most)
    margin_returns = (margins + for_boxes).clip(least, most) / trajectory.boxes_left
    return returns, margin_returns, for_result, for_boxes
