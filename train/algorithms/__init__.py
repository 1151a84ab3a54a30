"""The learning rules, each in a file of its own, and the gradient descent that they share."""

from doublecross.train.algorithms.alphazero import AlphaZero
from doublecross.train.algorithms.base import Algorithm
from doublecross.train.algorithms.custom import ALGORITHMS
from doublecross.train.algorithms.learner import Learner
from doublecross.train.algorithms.ppo import PPO

__all__ = ["ALGORITHMS", "PPO", "Algorithm", "AlphaZero", "Learner"]
