"""How a batch changes a network."""

from doublecross.train.algorithms.ppo import Learner

__all__ = ["Learner"]
