"""How lines are chosen in training, and how a batch changes a network."""

from collections.abc import Callable

from doublecross.train.algorithms.alphazero import AlphaZero
from doublecross.train.algorithms.learner import Learner
from doublecross.train.algorithms.ppo import PPO
from doublecross.train.algorithms.protocol import Algorithm
from doublecross.train.config import TrainConfig

ALGORITHMS: dict[str, Callable[[TrainConfig], Algorithm]] = {"ppo": PPO, "alphazero": AlphaZero}

__all__ = ["ALGORITHMS", "Algorithm", "Learner"]
