"""AlphaZero, in its Gumbel form: search every decision, and teach the policy what was found."""

import functools
import math

import numpy as np
from torch import Tensor, nn

from doublecross.agents.network.player import predict
from doublecross.agents.search import Choice, Forest, gumbel_search
from doublecross.train.algorithms.protocol import Figures, entropy, mean
from doublecross.train.config import TrainConfig
from doublecross.train.data import Look, Minibatch, Replay, SelfPlay


class AlphaZero:
    def __init__(self, config: TrainConfig) -> None:
        self.config = config.alphazero

    def choose(self, play: SelfPlay, network: nn.Module, look: Look) -> Choice:
        """Search the games that the teacher will not solve anyway, and sample in the others."""
        ours = self.config
        solving = play.config.solver
        choice = look.sampled(play.rng)
        taught = solving.teacher_size if solving.teacher_weight else -1
        rows = np.flatnonzero(play.solver.sizes(look.positions) > taught)
        if not len(rows):
            return choice
        forest = Forest(
            play.games.select(rows),
            functools.partial(predict, network, play.board),
            play.solver,
            leaves=len(rows) * ours.visits,
            leaf_size=ours.leaf_size,
            narrow=play.config.rollout.narrow,
        )
        found = gumbel_search(forest, ours.visits, ours.candidates, ours.trust, play.rng)
        for column, better in zip(choice, found, strict=True):
            column[rows] = better
        return choice

    def new_replay(self, share: float) -> Replay:
        return Replay(math.ceil(share * self.config.replay), self.config.reuse)

    def policy_loss(
        self, log_probs: Tensor, rows: Minibatch, progress: float
    ) -> tuple[Tensor, Figures]:
        searched = rows.own & ~rows.solved
        loss = -mean((rows.policy * log_probs).sum(1) * searched, rows.own)
        figures = {"policy_loss": loss, "entropy": entropy(log_probs, rows.own)}
        return self.config.policy_weight * loss, figures
