"""Opponents other than the learner itself: any named players, and its past selves."""

import copy
import warnings
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import entropy
from torch import nn

from doublecross.agents.network.player import NetworkPlayer
from doublecross.agents.player import Player
from doublecross.agents.sampling import Q_SCALE, Sampling
from doublecross.arena.crossplay import nash
from doublecross.arena.match import play_match
from doublecross.core.checks import as_array
from doublecross.core.errors import InputError
from doublecross.core.plugins import blaming
from doublecross.core.types import Array
from doublecross.train.config.keys import TrainConfig

SELF = -1  # in place of an opponent's number: the learner plays both seats
_MEMORY = 0.995  # how much of an opponent's record outlasts each game against it
_LEAST_PRIORITY = 0.01
Matchmaker = Callable[[Array], Any]  # from the learner's scores [K] to weights [K]


class Opponents(NamedTuple):
    """What a pool has besides the past selves."""

    players: Sequence[Player] = ()
    weights: Sequence[float | None] = ()  # for each, unless it is drawn as the past selves are
    matchmaker: Matchmaker | None = None


class Pool:
    """Named players, then up to `size` past selves."""

    def __init__(self, config: TrainConfig, rng: np.random.Generator, named: Opponents) -> None:
        self.config = config
        self.rng = rng
        self.named = named
        self.players = list(named.players)
        self.sources = {k: v for player in self.players for k, v in player.sources.items()}
        for player in self.players:
            player.rng = rng
        self.scores = np.full(len(self.players), 0.5)  # the learner's, against each
        self.table = np.zeros((0, 0))  # with `nash`: each one's score against each
        self.added = 0  # past selves, whether or not they were kept
        self.weights = np.zeros(0)  # [K] the shares of the pool's games, until the next update
        self._share_out(None)

    def begin_update(self, updates: int, network: nn.Module) -> None:
        """Take in a copy of the learner if one is due, and share out the next games."""
        pool = self.config.pool
        slot = self._slot() if pool.share and pool.size and updates % pool.every == 0 else None
        if slot is not None:
            self._put(slot, network)
        self._share_out(slot)

    def _share_out(self, replaced: int | None) -> None:
        if self.config.pool.sampling == "nash":
            self._measure(replaced)
        self.weights = self._shares() if self.players else self.weights

    def _slot(self) -> int | None:
        """Where a new past self goes."""
        first, size = len(self.named.players), self.config.pool.size
        self.added += 1
        if len(self.players) < first + size:
            return len(self.players)
        if self.config.pool.sampling == "uniform":  # reservoir sampling
            return first + drawn if (drawn := int(self.rng.integers(self.added))) < size else None
        return first + int(np.lexsort((-self.scores[first:], self._shares()[first:].round(6)))[0])

    def _put(self, slot: int, network: nn.Module) -> None:
        heat = Q_SCALE if self.config.plays == "q_values" else 1
        sampling = Sampling(narrow=self.config.rollout.prune, temperature=heat)
        player = NetworkPlayer(self.config.variant, copy.deepcopy(network).eval(), sampling)
        player.rng = self.rng
        self.players[slot : slot + 1] = [player]
        self.scores = np.hstack([self.scores[:slot], 0.5, self.scores[slot + 1 :]])

    def _measure(self, replaced: int | None) -> None:
        """Play each new member against every other, from the empty board."""
        count, known = len(self.players), len(self.table)
        self.table = np.pad(self.table, (0, count - known), constant_values=0.5)
        for new in sorted({*range(known, count), *([] if replaced is None else [replaced])}):
            for other in set(range(max(known, new))) - {new}:
                match = play_match(self.players[new], self.players[other], self.config.pool.games)
                self.table[new, other] = score = match.points.mean()
                self.table[other, new] = 1 - score

    def _shares(self) -> Array:
        if self.named.matchmaker:
            return _from_matchmaker(self.named.matchmaker, self.scores)
        weights = np.full(len(self.players), np.nan)
        weights[: len(self.named.weights)] = np.array(self.named.weights, float)
        if (free := np.isnan(weights)).any():
            drawn = np.ones(free.sum())
            if self.config.pool.sampling == "prioritised":
                drawn = (1 - self.scores[free]) ** 2 + _LEAST_PRIORITY
            elif self.config.pool.sampling == "nash":
                drawn = nash(self.table[free][:, free])
            weights[free] = drawn / drawn.sum()
        return np.asarray(weights / weights.sum())

    def draw(self, count: int) -> tuple[Array, Array]:
        """Return an opponent [count] for each new game, and the lot that it draws for that."""
        opponents, lots = np.full(count, SELF), np.zeros(count, np.int64)
        if len(self.weights):
            picks = self.rng.choice(len(self.weights), count, p=self.weights)
            opponents = np.where(self.rng.random(count) < self.config.pool.share, picks, SELF)
        for number, player in enumerate(self.named.players):
            lots[opponents == number] = player.draw_lots(int((opponents == number).sum()))
        return opponents, lots

    def record(self, opponents: Array, points: Array) -> None:
        """Note the learner's points from finished games."""
        for opponent in np.unique(opponents[opponents != SELF]):
            theirs = points[opponents == opponent]
            kept = _MEMORY ** len(theirs)
            self.scores[opponent] = kept * self.scores[opponent] + (1 - kept) * theirs.mean()

    def metrics(self) -> dict[str, float]:
        if not self.players:
            return {}
        names = [player.name for player in self.named.players]
        names += [f"past_self_{k + 1:02}" for k in range(len(self.players) - len(names))]
        return {
            "pool/size": len(self.players),
            "pool/effective_size": float(np.exp(entropy(self.weights))),
            "pool/score": float(self.weights @ self.scores),
        } | {f"pool_share/{name}": float(x) for name, x in zip(names, self.weights, strict=True)}

    def past_selves(self) -> list[nn.Module]:
        selves = self.players[len(self.named.players) :]
        return [player.network for player in selves if isinstance(player, NetworkPlayer)]

    def state(self) -> dict[str, Any]:
        networks = [network.state_dict() for network in self.past_selves()]
        own = {name: getattr(self, name) for name in ("scores", "table", "added", "sources")}
        return own | {"networks": networks}

    def restore(self, state: dict[str, Any], network: nn.Module) -> None:
        for weights in state["networks"]:
            self._put(len(self.players), network)
            self.past_selves()[-1].load_state_dict(weights)
        self.scores, self.table, self.added = state["scores"], state["table"], state["added"]
        for name, digest in state["sources"].items():
            if self.sources.get(name) != digest:
                message = f"{name} has changed since this run last trained against it."
                warnings.warn(message, stacklevel=1)


def _from_matchmaker(matchmaker: Matchmaker, scores: Array) -> Array:
    with blaming("The matchmaker failed"):
        weights = matchmaker(scores.copy())
    weights = as_array("The matchmaker's weights", weights, len(scores)).astype(float)
    if not (weights.min() >= 0 and 0 < weights.sum() < np.inf):
        raise InputError("The matchmaker's weights must be 0 or more, with one that is above 0.")
    return np.asarray(weights / weights.sum())
