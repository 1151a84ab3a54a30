"""The first half of an update: playing on every board, and working out the targets."""

import copy
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from torch import nn

from doublecross.core.stopwatch import Stopwatch
from doublecross.envs.board import Board
from doublecross.train.algorithms.base import Algorithm
from doublecross.train.config.boards import Solvers, for_board
from doublecross.train.data.batch import Batch
from doublecross.train.data.recorded import Recorded
from doublecross.train.run.process import seed_torch
from doublecross.train.run.setup import Setup, load_opponents
from doublecross.train.selfplay.endings import Ending
from doublecross.train.selfplay.games import SelfPlay
from doublecross.train.selfplay.pool import Pool
from doublecross.train.supervision.teacher import Teacher


class Collected(NamedTuple):
    batches: dict[Board, Batch]  # the main board's first
    metrics: dict[str, float]
    seconds: dict[str, float]  # by phase

    @classmethod
    def join(cls, parts: Sequence["Collected"]) -> "Collected":
        """The first collector's metrics and times stand for all."""
        boards = parts[0].batches
        return cls({b: Batch.join([x.batches[b] for x in parts]) for b in boards}, *parts[0][1:])


class Collector:
    """It holds some of one rank's games and random numbers. `actor` is the network that plays."""

    def __init__(
        self, setup: Setup, number: int, algorithm: Algorithm, actor: nn.Module, solvers: Solvers
    ) -> None:
        config = self.config = setup.config
        self.algorithm = algorithm
        self.actor = actor
        self.watch = Stopwatch()
        first = number * len(config.shares)
        self.rngs = [
            np.random.default_rng([config.seed, setup.ranks.rank, first + k])
            for k in range(len(config.shares))
        ]
        self.recorded = Recorded(config, self.rngs[0]) if config.data else None
        self.boards = [
            Experience(setup, name, algorithm, rng, solvers, self.watch)
            for name, rng in zip(config.shares, self.rngs, strict=True)
            if not self.recorded
        ]

    def begin(self, updates: int, progress: float) -> None:
        self.algorithm.progress, self.algorithm.updates = progress, updates
        # No checkpoint holds torch's random numbers, so they are seeded from ours.
        seed_torch(copy.deepcopy(self.rngs[0]))
        for each in self.boards:
            each.pool.begin_update(updates, self.actor)
            each.self_play.updates = updates

    def new_seed(self) -> int:
        return int(self.rngs[0].integers(1 << 63))

    def collect(self, progress: float) -> Collected:
        if self.recorded:
            return Collected(
                {self.config.variant: self.recorded.batch()}, self.recorded.validate(self.actor), {}
            )
        self.watch.seconds.clear()
        batches = {each.board: each.batch(self.actor, progress) for each in self.boards}
        # The pool's curves are those of the first board that has one.
        metrics = {k: x for each in reversed(self.boards) for k, x in each.metrics().items()}
        selected = {board: batch.only_selected() for board, batch in batches.items()}
        return Collected(selected, metrics | explained_variance(batches), dict(self.watch.seconds))

    def state(self) -> list[dict[str, Any]]:
        plays = [each.state() for each in self.boards] or [{}]
        for play, rng in zip(plays, self.rngs, strict=True):
            play["rng"] = rng.bit_generator.state
        return plays

    def restore(self, plays: list[dict[str, Any]]) -> None:
        for rng, play in zip(self.rngs, plays, strict=True):
            rng.bit_generator.state = play["rng"]
        for each, play in zip(self.boards, plays, strict=False):
            each.restore(play, self.actor)


class Experience:
    """What an algorithm has to learn from on one board: its games, its replay and any teacher."""

    def __init__(
        self,
        setup: Setup,
        board: str,
        algorithm: Algorithm,
        rng: np.random.Generator,
        solvers: Solvers,
        watch: Stopwatch,
    ) -> None:
        config = for_board(setup.config, board)
        self.board = config.variant
        self.algorithm = algorithm
        self.pool = Pool(config, rng, load_opponents(setup.config, setup.given, board))
        self.self_play = SelfPlay(config, self.pool, solvers, watch)
        self.replay = algorithm.new_replay(setup.config.shares[board] / config.rollout.collectors)
        self.teacher = Teacher(config, rng, solvers, watch)
        self.resigned = 0.0  # the share of the latest games to end

    def batch(self, network: nn.Module, progress: float) -> Batch:
        trajectory = self.self_play.play(self.algorithm.act, network, progress)
        trajectory = self.teacher.label(trajectory)
        own = self.replay.mix(trajectory.batch(self.algorithm.targets(trajectory)), self.pool.rng)
        ended = trajectory.endings[trajectory.endings > 0]
        self.resigned = float(np.mean(ended == Ending.RESIGNED)) if len(ended) else self.resigned
        return Batch.join([own, *self.teacher.rows(network, progress)])

    def metrics(self) -> dict[str, float]:
        return self.pool.metrics() | self.teacher.metrics() | {"charts/resigned": self.resigned}

    def state(self) -> dict[str, Any]:
        return self.self_play.state() | self.teacher.state() | {"replay": self.replay.state()}

    def restore(self, state: dict[str, Any], network: nn.Module) -> None:
        self.self_play.restore(state, network)
        self.teacher.restore(state)
        self.replay.restore(state["replay"])


def explained_variance(batches: Mapping[Board, Batch]) -> dict[str, float]:
    """How much of the returns' variance the values explained, on the main board and by board."""
    shares = {}
    for board, batch in batches.items():
        if batch.own.any() and {"returns", "values"} <= batch.columns().keys():
            returns = batch.returns[batch.own]
            unexplained = (returns - batch.values[batch.own]).var() / (returns.var() + 1e-8)
            shares[board] = float(1 - unexplained)
    main = next(iter(batches))
    metrics = {"losses/explained_variance": shares[main]} if main in shares else {}
    if len(batches) > 1:
        metrics |= {f"explained_variance_by_board/{b.name}": share for b, share in shares.items()}
    return metrics
