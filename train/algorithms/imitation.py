"""Imitation: the policy learns the recorded moves, and the two values the games' outcomes."""

from torch import Tensor, nn

from doublecross.train.algorithms.base import Algorithm, Metrics
from doublecross.train.config.keys import TrainConfig
from doublecross.train.data.minibatch import Decisions


class Imitation(Algorithm):
    """It plays no games, so its rows have the targets that `train/data/recorded.py` gives them."""

    built_in = "imitation"

    def __init__(self, config: TrainConfig) -> None:
        self.config = config.imitation

    def loss(self, network: nn.Module, batch: Decisions, progress: float) -> tuple[Tensor, Metrics]:
        logits, values, margins = batch.outputs
        metrics = {
            "policy_loss": -(batch.policy * logits.log_softmax(1)).sum(1).mean(),
            "value_loss": (batch.decided * (values - batch.returns) ** 2).mean(),
            "margin_loss": (batch.finished * (margins - batch.margin_returns) ** 2).mean(),
            "accuracy": (batch.policy.gather(1, logits.argmax(1, keepdim=True)) > 0).float().mean(),
        }
        critic = self.config.value_weight * metrics["value_loss"]
        critic = critic + self.config.margin_weight * metrics["margin_loss"]
        return metrics["policy_loss"] + critic, metrics
