"""Opponents other than the learner itself: any named players, and its past selves."""

import copy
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
from doublecross.envs.chains import line_facts
from doublecross.envs.rules import WAIT, Games
from doublecross.train.config.keys import TrainConfig

SELF = -1  # in place of an opponent's number: the learner plays both seats
# The numbers below that are those of past selves who have left the pool, but have games to finish.
_MEMORY = 0.995  # how much of an opponent's record outlasts each game against it
_LEAST_PRIORITY = 0.01
Matchmaker = Callable[[Array], Any]  # from the learner's scores [K] to weights [K]


class Opponents(NamedTuple):
    """What a pool has besides the past selves."""

    players: Sequence[Player] = ()
    weights: Sequence[float | None] = ()  # for each, unless it is drawn as the past selves are
    matchmaker: Matchmaker | None = None


class Pool:
    """Named players, then up to `size` past selves; and the opponent in each of N games."""

    def __init__(self, config: TrainConfig, rng: np.random.Generator, named: Opponents) -> None:
        self.config = config
        self.rng = rng
        self.named = named
        self.players = list(named.players)
        self.leaving: dict[int, Player] = {}
        for player in self.players:
            player.rng = rng
        self.scores = np.full(len(self.players), 0.5)  # the learner's, against each
        self.table = np.zeros((0, 0))  # with `nash`: each one's score against each
        self.added = 0  # past selves, whether or not they were kept
        self.weights = np.zeros(0)  # [K] the shares of the pool's games, until the next update
        self.opponents = np.full(config.rollout.games, SELF)  # [N] their numbers
        self.seats = np.zeros(config.rollout.games, np.int8)  # [N] theirs
        self.states = np.zeros(config.rollout.games, np.int64)  # [N] from `Player.new_states`
        self._share_out(None)

    def begin_update(self, updates: int, network: nn.Module) -> None:
        """Take in a copy of the learner if one is due, and share out the next games."""
        pool = self.config.pool
        slot = self._slot() if pool.share and pool.size and updates % pool.every == 0 else None
        self.leaving = {k: player for k, player in self.leaving.items() if k in self.opponents}
        if slot is not None:
            if slot < len(self.players):
                number = min(self.leaving, default=SELF) - 1
                self.leaving[number] = self.players[slot]
                self.opponents[self.opponents == slot] = number
            self.players[slot : slot + 1] = [self._past_self(network)]
            self.scores = np.hstack([self.scores[:slot], 0.5, self.scores[slot + 1 :]])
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

    def _past_self(self, network: nn.Module, weights: Any = None) -> Player:
        heat = Q_SCALE if self.config.plays == "q_values" else 1
        sampling = Sampling(narrow=self.config.rollout.prune, temperature=heat)
        player = NetworkPlayer(self.config.variant, copy.deepcopy(network).eval(), sampling)
        player.rng = self.rng
        if weights:
            player.network.load_state_dict(weights)
        return player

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

    def begin(self, rows: Array) -> None:
        """Draw an opponent and its seat for each of these new games."""
        count, opponents = len(rows), np.full(len(rows), SELF)
        if len(self.weights):
            picks = self.rng.choice(len(self.weights), count, p=self.weights)
            opponents = np.where(self.rng.random(count) < self.config.pool.share, picks, SELF)
        for number, player in enumerate(self.named.players):
            theirs = rows[opponents == number]
            self.states[theirs] = player.new_states(len(theirs))
        self.opponents[rows], self.seats[rows] = opponents, self.rng.integers(2, size=count)

    @property
    def alone(self) -> Array:
        """[N] whether the learner has both seats."""
        return np.asarray(self.opponents == SELF)

    def learners_turn(self, games: Games, rows: Array) -> Array:
        """Whether the learner is to choose in each of `games`, which are these `rows` of the N."""
        theirs = ~self.alone[rows] & (games.to_play == self.seats[rows])
        if self.config.pool.opening_only:
            theirs[theirs] = line_facts(games.board, games.drawn[theirs]).safe.any(1)
        return np.asarray(~theirs)

    def choose(self, games: Games, rows: Array, theirs: Array, lines: Array) -> list[int]:
        """Overwrite `lines` where it is an opponent's turn. Return the games that it forfeits."""
        opponents, forfeited = self.opponents[rows], []
        for opponent in np.unique(opponents[theirs]):
            which = np.flatnonzero(theirs & (opponents == opponent))
            player = self.leaving.get(opponent) or self.players[opponent]
            player.set_states(self.states[rows[which]])
            chosen, faults = player.attempt(some := games.select(which))
            chosen = some.legal_lines(chosen, may_wait=bool(faults))
            lines[which] = np.where(chosen == WAIT, lines[which], chosen)
            forfeited += [which[game] for game in faults]
        return forfeited

    def record(self, rows: Array, margins: Array) -> None:
        """Note the learner's points from finished games, given seat 0's margins."""
        opponents = self.opponents[rows]
        for opponent in np.unique(opponents[opponents > SELF]):
            results = (np.sign(margins) * (2 * self.seats[rows] - 1))[opponents == opponent]
            kept, points = _MEMORY ** len(results), (1 + results) / 2
            self.scores[opponent] = kept * self.scores[opponent] + (1 - kept) * points.mean()

    def metrics(self) -> dict[str, float]:
        if not (self.players and self.config.pool.share):
            return {}
        names = [player.name for player in self.named.players]
        names += [f"past_self_{k + 1:02}" for k in range(len(self.players) - len(names))]
        return {
            "pool/size": len(self.players),
            "pool/effective_size": float(np.exp(entropy(self.weights))),
            "pool/score": float(self.weights @ self.scores),
        } | {f"pool_share/{name}": float(x) for name, x in zip(names, self.weights, strict=True)}

    def arrays(self) -> dict[str, Array]:
        return {name: getattr(self, name) for name in ("opponents", "seats", "states")}

    def state(self) -> dict[str, Any]:
        selves: Any = self.players[len(self.named.players) :]
        leaving: Any = self.leaving
        return {name: getattr(self, name) for name in ("scores", "table", "added")} | {
            "networks": [player.network.state_dict() for player in selves],
            "leaving": {number: player.network.state_dict() for number, player in leaving.items()},
        }

    def restore(self, state: dict[str, Any], network: nn.Module) -> None:
        self.players += [self._past_self(network, weights) for weights in state["networks"]]
        self.leaving = {k: self._past_self(network, x) for k, x in state["leaving"].items()}
        self.scores, self.table, self.added = state["scores"], state["table"], state["added"]


def _from_matchmaker(matchmaker: Matchmaker, scores: Array) -> Array:
    with blaming("The matchmaker failed"):
        weights = matchmaker(scores.copy())
    weights = as_array("The matchmaker's weights", weights, len(scores)).astype(float)
    if not (weights.min() >= 0 and 0 < weights.sum() < np.inf):
        raise InputError("The matchmaker's weights must be 0 or more, with one that is above 0.")
    return np.asarray(weights / weights.sum())
