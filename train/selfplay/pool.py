"""Opponents other than the learner itself: any named players, and its past selves."""

import copy
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from torch import nn

from doublecross.agents.network.player import NetworkPlayer
from doublecross.agents.player import Player
from doublecross.agents.sampling import Sampling
from doublecross.core.types import Array
from doublecross.train.config.keys import TrainConfig

SELF = -1  # in place of an opponent's number: the learner plays both seats
_MEMORY = 0.995  # how much of an opponent's record outlasts each game against it


class Pool:
    """Named players, then up to `size` past selves. Those that beat the learner are met most."""

    def __init__(
        self, config: TrainConfig, rng: np.random.Generator, named: Sequence[Player] = ()
    ) -> None:
        self.config = config
        self.rng = rng
        self.named = len(named)
        self.players = list(named)
        self.sources = {k: v for player in self.players for k, v in player.sources.items()}
        for player in self.players:
            player.rng = rng
        self.scores = np.full(len(self.players), 0.5)  # the learner's, against each

    def add(self, network: nn.Module) -> None:
        """Take in a copy of the learner. In a full pool it replaces the most beaten past self."""
        pool = self.config.pool
        named = self.named
        if not (pool.share and pool.size):
            return
        sampling = Sampling(narrow=self.config.rollout.prune, temperature=1)
        player = NetworkPlayer(self.config.variant, copy.deepcopy(network).eval(), sampling)
        player.rng = self.rng
        if len(self.players) < named + pool.size:
            self.players.append(player)
            self.scores = np.append(self.scores, 0.5)
        else:
            weakest = named + int(self.scores[named:].argmax())
            self.players[weakest] = player
            self.scores[weakest] = 0.5

    def draw(self, count: int) -> Array:
        """[count] an opponent for each new game."""
        if not self.players:
            return np.full(count, SELF)
        weights = (1 - self.scores) ** 2 + 0.01
        picks = self.rng.choice(len(weights), count, p=weights / weights.sum())
        return np.where(self.rng.random(count) < self.config.pool.share, picks, SELF)

    def record(self, opponents: Array, points: Array) -> None:
        """Note the learner's points from finished games."""
        for opponent in np.unique(opponents[opponents != SELF]):
            theirs = points[opponents == opponent]
            kept = _MEMORY ** len(theirs)
            self.scores[opponent] = kept * self.scores[opponent] + (1 - kept) * theirs.mean()

    def past_selves(self) -> list[nn.Module]:
        selves = self.players[self.named :]
        return [player.network for player in selves if isinstance(player, NetworkPlayer)]

    def state(self) -> dict[str, Any]:
        weights = [network.state_dict() for network in self.past_selves()]
        return {"scores": self.scores, "networks": weights, "sources": self.sources}

    def restore(self, state: dict[str, Any], network: nn.Module) -> None:
        for weights in state["networks"]:
            self.add(network)
            self.past_selves()[-1].load_state_dict(weights)
        self.scores = state["scores"]
        for name, digest in state["sources"].items():
            if self.sources.get(name) != digest:
                message = f"{name} has changed since this run last trained against it."
                warnings.warn(message, stacklevel=1)
