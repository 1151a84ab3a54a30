"""PPO with action masks: sample the policy, and move it toward the lines that beat expectations.

The methods are those of Schulman and others, "Proximal policy optimization algorithms" (2017) and
"High-dimensional continuous control using generalized advantage estimation" (2016). Two things are
added.

Exploration: a line that the policy has all but ruled out is never sampled, so it is never found to
be good. A share of the lines is therefore drawn at random. The policy learns from those as from its
own, which gives an unlikely line a full gradient. The critic weighs them as V-trace does (Espeholt
and others, "IMPALA", 2018), and so still values the policy itself.

Advantage filtering: routine decisions teach little, so those with the smallest advantages are left
out of the update.
"""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import kl_div

from doublecross.agents.player import random_lines
from doublecross.core.types import Array
from doublecross.envs.rules import Positions
from doublecross.train.algorithms.base import Algorithm, Metrics, entropy
from doublecross.train.algorithms.critic import critic_loss, returns_and_advantages
from doublecross.train.config.keys import TrainConfig
from doublecross.train.data.minibatch import Decisions
from doublecross.train.selfplay.trajectory import Trajectory

_RULED_OUT = 7e-4  # to push a line's probability lower than this would only bury it


class PPO(Algorithm):
    """Masked PPO. It samples the policy, and learns from generalised advantage estimates."""

    built_in = "ppo"
    thread_safe = True

    def __init__(self, config: TrainConfig) -> None:
        self.config = config.ppo
        self.box_reward = config.rollout.box_reward
        self.value_weight = config.ppo.value_weight
        self.margin_weight = config.ppo.margin_weight

    def _faded(self, progress: float) -> float:
        """How far the start has faded, from 0 toward 1."""
        half = self.config.half_life
        return self.updates / (self.updates + half) if half else progress

    def _exploration(self) -> float:
        return self.config.exploration * (1 - self._faded(self.progress))

    def act(
        self, network: nn.Module, positions: Positions, mask: Array, rng: np.random.Generator
    ) -> tuple[Array, dict[str, Array]]:
        """Sample the policy, or else explore: draw any line on offer."""
        lines, recorded = super().act(network, positions, mask, rng)
        if chance := self._exploration():
            explores = rng.random(len(lines)) < chance
            lines[explores] = random_lines(rng, mask[explores])
        return lines, recorded

    def targets(self, trajectory: Trajectory) -> Mapping[str, Array]:
        ppo, chance = self.config, self._exploration()
        recorded = trajectory.recorded
        # How likely each line was under the policy, and under the way that it was drawn.
        policy = np.take_along_axis(recorded["policy"], trajectory.lines[..., None], 2)[..., 0]
        behaviour = (1 - chance) * policy + chance / trajectory.mask.sum(2)
        weights = np.divide(policy, behaviour, np.ones(policy.shape), where=policy < behaviour)
        returns, margin_returns, for_result, for_boxes = returns_and_advantages(
            trajectory, recorded["values"], ppo.gamma, ppo.gae_lambda, weights
        )
        advantages, least = for_result + self.box_reward * for_boxes, 0
        if len(own := advantages[trajectory.own]):  # so that no board outweighs another
            # Random lines are mostly bad, so their mean is no baseline for the others.
            advantages = (advantages - (0 if chance else own.mean())) / (own.std() + 1e-6)
            if chance:
                advantages = np.where(policy < _RULED_OUT, advantages.clip(min=0), advantages)
            if share := ppo.advantage_filter * self._faded(self.progress):
                least = np.quantile(abs(advantages[trajectory.own]), share)
        return {
            "selected": abs(advantages) >= least,
            "lines": trajectory.lines,
            "policy": recorded["policy"],
            "values": recorded["values"],
            # Where the solver has named the best lines, its supervision knows better.
            "advantages": advantages * ~trajectory.labels.best.any(2),
            "returns": returns,
            "margin_returns": margin_returns,
        }

    def loss(self, network: nn.Module, batch: Decisions, progress: float) -> tuple[Tensor, Metrics]:
        """The clipped objective, an entropy bonus that fades, and the critic."""
        ppo = self.config
        log_probs = batch.outputs.logits.log_softmax(1)
        lines = batch.lines[:, None]
        before = batch.policy.gather(1, lines).clamp(min=1e-30).log()
        ratio = (log_probs.gather(1, lines) - before)[:, 0].exp()
        clipped = ratio.clamp(1 - ppo.clip, 1 + ppo.clip)
        critic, metrics = critic_loss(self, batch)
        metrics |= {
            "policy_loss": -torch.min(ratio * batch.advantages, clipped * batch.advantages).mean(),
            "entropy": entropy(log_probs),
            # Over all the lines, since the random ones would swamp an estimate from those drawn.
            "approx_kl": kl_div(log_probs.detach(), batch.policy, reduction="batchmean"),
            "clipfrac": (ratio != clipped).float().mean(),
        }
        bonus = ppo.entropy + self._faded(progress) * (ppo.final_entropy - ppo.entropy)
        return metrics["policy_loss"] - bonus * metrics["entropy"] + critic, metrics
