"""The trainer's parts, put together as a run would."""

from doublecross.core.ranks import Ranks
from doublecross.train.actor import Actor
from doublecross.train.algorithms import ALGORITHMS, Learner


def actor(config):
    return Actor(config, ALGORITHMS[config.algorithm](config), 0, 1)


def self_play(config):
    return actor(config).plays[0]


def learner(config, network):
    return Learner(config, ALGORITHMS[config.algorithm](config), network, Ranks())
