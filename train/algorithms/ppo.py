"""Masked PPO: sample the policy, and move it toward the lines that did better than expected."""

import torch
from torch import Tensor, nn

from doublecross.agents.search import Choice
from doublecross.train.algorithms.protocol import Figures, entropy, mean
from doublecross.train.config import TrainConfig
from doublecross.train.data import Look, Minibatch, Replay, SelfPlay


class PPO:
    def __init__(self, config: TrainConfig) -> None:
        self.config = config.ppo

    def choose(self, play: SelfPlay, network: nn.Module, look: Look) -> Choice:
        return look.sampled(play.rng)

    def new_replay(self, share: float) -> Replay:
        return Replay()

    def policy_loss(
        self, log_probs: Tensor, rows: Minibatch, progress: float
    ) -> tuple[Tensor, Figures]:
        ppo = self.config
        own = rows.own
        lines = rows.lines[:, None]
        before = rows.policy.gather(1, lines).clamp(min=1e-30).log()
        log_ratio = (log_probs.gather(1, lines) - before)[:, 0] * own
        ratio = log_ratio.exp()
        gains = rows.advantages * ~rows.best.any(1)  # the teacher knows better
        cautious = torch.min(ratio * gains, ratio.clamp(1 - ppo.clip, 1 + ppo.clip) * gains)
        figures = {
            "policy_loss": -mean(cautious, own),
            "entropy": entropy(log_probs, own),
            "approx_kl": mean(ratio - 1 - log_ratio, own),
            "clipfrac": mean((ratio - 1).abs() > ppo.clip, own),
        }
        bonus = ppo.entropy + progress * (ppo.final_entropy - ppo.entropy)
        return figures["policy_loss"] - bonus * figures["entropy"], figures
