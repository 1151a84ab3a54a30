"""AlphaZero, in its Gumbel form: search every decision, and teach the policy what was found."""

import functools
import math
from collections.abc import Mapping

import numpy as np
from torch import Tensor, nn

from doublecross.agents.network.player import predict
from doublecross.agents.search import BatchedMCTS, gumbel_search
from doublecross.core.types import Array
from doublecross.envs.rules import Games, Positions
from doublecross.train.algorithms.base import Algorithm, Metrics, entropy
from doublecross.train.algorithms.critic import critic_loss, returns_and_advantages
from doublecross.train.config.boards import Solvers, for_board, lazy_solvers
from doublecross.train.config.keys import TrainConfig
from doublecross.train.data.minibatch import Decisions
from doublecross.train.data.replay import Replay
from doublecross.train.selfplay.trajectory import Trajectory


class AlphaZero(Algorithm):
    """It acts by Gumbel search, and learns the search's policy and values from a replay buffer."""

    built_in = "alphazero"
    thread_safe = True

    def __init__(self, config: TrainConfig, solvers: Solvers | None = None) -> None:
        self.config = config.alphazero
        self.prune = config.rollout.prune
        self.solvers = solvers or lazy_solvers(config)
        self.supervision = {name: for_board(config, name).supervision for name in config.shares}
        self.value_weight = config.alphazero.value_weight
        self.margin_weight = config.alphazero.margin_weight

    def act(
        self, network: nn.Module, positions: Positions, mask: Array, rng: np.random.Generator
    ) -> tuple[Array, dict[str, Array]]:
        """Search the games that the solver will not label anyway, and sample in the others."""
        ours = self.config
        lines, recorded = super().act(network, positions, mask, rng)
        values = recorded["search_values"] = recorded["values"].copy()
        games = Games.of(positions)
        board = games.board
        rows = np.arange(len(games))
        if (supervision := self.supervision[board.name]).weight:
            rows = rows[self.solvers(board).sizes(positions) > supervision.strings]
        if len(rows):
            mcts = BatchedMCTS(
                games.select(rows),
                functools.partial(predict, network, board),
                self.solvers(board) if ours.leaf_strings else None,
                leaves=len(rows) * ours.visits,
                leaf_size=ours.leaf_strings,
                prune=self.prune,
            )
            found = gumbel_search(mcts, ours.visits, ours.candidates, ours.value_scale, rng)
            lines[rows], recorded["policy"][rows], values[rows] = found
        return lines, recorded

    def targets(self, trajectory: Trajectory) -> Mapping[str, Array]:
        """The search's policy, and TD(lambda) returns over the search's values."""
        recorded = trajectory.recorded
        returns, margin_returns, *_ = returns_and_advantages(
            trajectory, recorded["search_values"], gamma=1, lam=self.config.gae_lambda
        )
        return {
            # A solved position's policy is left to the solver's supervision.
            "policy": recorded["policy"] * ~trajectory.labels.solved[:, :, None],
            "values": recorded["values"],
            "returns": returns,
            "margin_returns": margin_returns,
        }

    def new_replay(self, share: float) -> Replay:
        return Replay(math.ceil(share * self.config.replay), self.config.reuse)

    def loss(self, network: nn.Module, batch: Decisions, progress: float) -> tuple[Tensor, Metrics]:
        """The cross-entropy with the search's policy, and the critic."""
        log_probs = batch.outputs.logits.log_softmax(1)
        policy_loss = -(batch.policy * log_probs).sum(1).mean()
        critic, metrics = critic_loss(self, batch)
        metrics |= {"policy_loss": policy_loss, "entropy": entropy(log_probs)}
        return self.config.policy_weight * policy_loss + critic, metrics
