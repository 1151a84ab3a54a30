"""Tiny runs, and the trainer's parts put together as a run would."""

import signal

import numpy as np
import pytest
import torch

from doublecross.agents.checkpoints import checkpoints
from doublecross.agents.network import Network
from doublecross.agents.network.weights import read_weights
from doublecross.envs.features import ROLES, TOKENS
from doublecross.train import train
from doublecross.train.algorithms.table import BUILT_IN
from doublecross.train.loop import Trainer
from doublecross.train.run.card import card_for
from doublecross.train.run.record import RunRecord
from doublecross.train.run.setup import Setup

TINY = [
    *("steps=6000", "threads=2", "rollout.games=32", "solver.megabytes=1", "report.games=0"),
    *("network={width: 16, rounds: 2, hidden: 16}", "optim.minibatch=128", "checkpoints.seconds=0"),
    *("pool={share: 0.3, size: 2, every: 3, players: [careless]}", "scripted_positions.games=8"),
    *("supervision.margin=3", "device=cpu"),  # only there does a run repeat bit for bit
]


BRIEF = ["steps=1", "rollout.games=10", "report.games=0"]
PLAIN = {"minutes": 5, "boards": [], "starts": {"share": 0}}  # PPO from the empty board
OWN = [key for key in TINY if not key.startswith("network")]  # for a network of a user's own
TORCHRUN = (
    "-m",
    "torch.distributed.run",
    "--nproc-per-node=2",
    "--standalone",
    "--local-addr=127.0.0.1",
)


def ending(run):
    """The last checkpoint's steps, weights, optimisers and games, as bytes."""
    weights = read_weights(checkpoints(run)[-1])
    tensors = {**weights.network, **weights.state}
    return weights.header.steps, {name: t.numpy().tobytes() for name, t in tensors.items()}


def interrupted(run, *more, **options):
    def press_ctrl_c(status):
        if status.updates == 7:
            signal.raise_signal(signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        train("quick", run, [*TINY, *more], on_progress=press_ctrl_c, **options)
    return run


class Table(torch.nn.Module):
    """A logit for each token and role: about the least that a user's network can be."""

    def __init__(self, fails_after=10**9):
        super().__init__()
        self.logits = torch.nn.Parameter(torch.zeros(TOKENS, ROLES))
        self.value = torch.nn.Parameter(torch.zeros(1))
        self.fails_after = fails_after

    def forward(self, x):
        self.fails_after -= self.training
        value = self.value.expand(len(x.mask)) * (1 if self.fails_after > 0 else np.nan)
        return self.logits[x.tokens].flatten()[x.slots], value


def trainer(config, network=None):
    return Trainer(Setup(config, network or Network(), BUILT_IN[config.algorithm]))


def experience(config):
    """The main board's."""
    return trainer(config).collectors[0].boards[0]


def learns_from(config):
    return card_for(config, config.algorithm, RunRecord())["learns_from"]


def learner(config, network):
    return trainer(config, network).learner
