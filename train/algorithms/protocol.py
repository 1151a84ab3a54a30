"""What an algorithm decides. The games, the teacher, the values and the optimisers are shared."""

from typing import Protocol

from torch import Tensor, nn

from doublecross.agents.search import Choice
from doublecross.train.data import Look, Minibatch, Replay, SelfPlay

Figures = dict[str, Tensor]


class Algorithm(Protocol):
    def choose(self, play: SelfPlay, network: nn.Module, look: Look) -> Choice:
        """Pick a line in each game."""

    def new_replay(self, share: float) -> Replay:
        """Return what keeps the decisions on a board that has this share of the games."""

    def policy_loss(
        self, log_probs: Tensor, rows: Minibatch, progress: float
    ) -> tuple[Tensor, Figures]:
        """Return what the learner's own decisions teach its policy, and figures for the curves."""


def mean(x: Tensor, where: Tensor) -> Tensor:
    return (x * where).sum() / where.sum().clamp(min=1)


def entropy(log_probs: Tensor, where: Tensor) -> Tensor:
    return -mean((log_probs.exp() * log_probs).sum(1), where)
