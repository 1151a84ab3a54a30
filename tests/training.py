"""The trainer's parts, put together as a run would."""

from doublecross.agents.network import Network
from doublecross.train.algorithms import ALGORITHMS
from doublecross.train.loop import Trainer
from doublecross.train.run import Setup


def trainer(config, network=None):
    return Trainer(Setup(config, network or Network(), ALGORITHMS[config.algorithm]))


def experience(config):
    return trainer(config).boards[0]


def learner(config, network):
    return trainer(config, network).learner
