"""One rank's self-play on all of a run's boards, a batch ahead of the learner if need be."""

from typing import Any

import numpy as np
from torch import nn

from doublecross.core.stopwatch import Stopwatch
from doublecross.envs.board import Board
from doublecross.train.algorithms import Algorithm
from doublecross.train.boards import for_board
from doublecross.train.config import TrainConfig
from doublecross.train.data import Batch, SelfPlay


class Actor:
    """The main board comes first, here and in the batches."""

    def __init__(self, config: TrainConfig, algorithm: Algorithm, rank: int, threads: int) -> None:
        self.watch = Stopwatch()
        self.plays = [
            SelfPlay(
                for_board(config, name),
                algorithm.choose,
                algorithm.new_replay(share),
                np.random.default_rng([config.seed, rank, number]),
                threads,
                self.watch,
            )
            for number, (name, share) in enumerate(config.shares.items())
        ]
        self.rng = self.plays[0].rng
        self.ahead: dict[Board, Batch] = {}  # played, and not yet learnt from

    def collect(self, network: nn.Module, progress: float) -> dict[Board, Batch]:
        return {play.board: play.collect(network, progress) for play in self.plays}

    def add_to_pools(self, network: nn.Module) -> None:
        for play in self.plays:
            play.pool.add(network)

    def state(self) -> dict[str, Any]:
        ahead = [vars(batch) for batch in self.ahead.values()]
        return {"plays": [play.state() for play in self.plays], "ahead": ahead}

    def restore(self, state: dict[str, Any], network: nn.Module) -> None:
        if "play" in state:  # version 1 had one board
            batch = state["next_batch"]
            state = {"plays": [state["play"]], "ahead": [batch] if batch else []}
        for play, theirs in zip(self.plays, state["plays"], strict=True):
            play.restore(theirs, network)
        ahead = zip(self.plays, state["ahead"], strict=False)
        self.ahead = {play.board: Batch.restore(batch) for play, batch in ahead}
