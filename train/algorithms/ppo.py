"""PPO with action masks: sample the policy, and move it toward the lines that beat expectations.

The methods are those of Schulman and others, "Proximal policy optimization algorithms" (2017) and
"High-dimensional continuous control using generalized advantage estimation" (2016).
"""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

from doublecross.core.types import Array
from doublecross.train.algorithms.base import Algorithm, Metrics, entropy
from doublecross.train.algorithms.critic import critic_loss, returns_and_advantages
from doublecross.train.config.keys import TrainConfig
from doublecross.train.data.minibatch import Decisions
from doublecross.train.selfplay.trajectory import Trajectory


class PPO(Algorithm):
    """Masked PPO. It samples the policy, and learns from generalised advantage estimates."""

    built_in = "ppo"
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
        """The clipped objective, an entropy bonus that changes over the run, and the critic."""
        ppo = self.config
        log_probs = batch.outputs.logits.log_softmax(1)
        lines = batch.lines[:, None]
        before = batch.policy.gather(1, lines).clamp(min=1e-30).log()
        log_ratio = (log_probs.gather(1, lines) - before)[:, 0]
        ratio = log_ratio.exp()
        clipped = ratio.clamp(1 - ppo.clip, 1 + ppo.clip)
        critic, metrics = critic_loss(self, batch)
        metrics |= {
            "policy_loss": -torch.min(ratio * batch.advantages, clipped * batch.advantages).mean(),
            "entropy": entropy(log_probs),
            "approx_kl": (ratio - 1 - log_ratio).mean(),
            "clipfrac": (ratio != clipped).float().mean(),
        }
        bonus = ppo.entropy + progress * (ppo.final_entropy - ppo.entropy)
        return metrics["policy_loss"] - bonus * metrics["entropy"] + critic, metrics
