"""Algorithms written for release 0.2.0, which have `choose`, `new_replay` and `policy_loss`."""

from collections.abc import Mapping
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np
from torch import Tensor, nn

from doublecross.agents.network import Outputs
from doublecross.agents.sampling import sample, softmax
from doublecross.agents.search import Choice
from doublecross.core.types import Array
from doublecross.envs.rules import Games, Positions
from doublecross.train.algorithms.base import Algorithm, Metrics
from doublecross.train.algorithms.ppo import PPO
from doublecross.train.boards import Solvers, for_board
from doublecross.train.config import TrainConfig
from doublecross.train.minibatch import Decisions
from doublecross.train.replay import Replay
from doublecross.train.selfplay import Trajectory, estimate


class Look(NamedTuple):
    """What the network makes of N games."""

    positions: Positions
    movers: Array  # [N]
    mask: Array  # [N, L] the lines on offer
    outputs: Outputs[Array]

    def sampled(self, rng: np.random.Generator) -> Choice:
        """Draw each game's line from the network's policy."""
        logits, values, _ = self.outputs
        return Choice(sample(rng, logits), softmax(logits), values.copy())


def is_released(algorithm: Any) -> bool:
    """Whether it has a `choose` of its own."""
    choose = getattr(algorithm, "choose", None)
    return choose is not None and getattr(choose, "__func__", None) is not Algorithm.choose


class ReleasedAlgorithm(PPO):
    """Gives such an algorithm the targets and the value losses that all of them then shared."""

    def __init__(self, theirs: Any, config: TrainConfig, solvers: Solvers) -> None:
        super().__init__(config)
        self.theirs = theirs
        self.solvers = solvers
        self.configs = {name: for_board(config, name) for name in config.shares}

    def act(
        self, network: nn.Module, positions: Positions, mask: Array, rng: np.random.Generator
    ) -> tuple[Array, dict[str, Array]]:
        games = Games.of(positions)
        board = games.board
        config, solver = self.configs[board.name], self.solvers(board)
        play = SimpleNamespace(config=config, board=board, games=games, rng=rng, solver=solver)
        outputs = estimate(network, positions, mask)
        as_shares = outputs._replace(margins=outputs.margins / positions.boxes_left)
        look = Look(positions, games.to_play, mask, as_shares)
        lines, policy, values = self.theirs.choose(play, network, look)
        return lines, {"policy": policy, "values": values, "margins": outputs.margins}

    def targets(self, trajectory: Trajectory) -> Mapping[str, Array]:
        targets = super().targets(trajectory)
        return {**targets, "margins": np.stack([targets["margin_returns"]] * 2, 2)}

    def new_replay(self, share: float) -> Replay:
        return self.theirs.new_replay(share)  # type: ignore[no-any-return]

    def policy_loss(
        self, log_probs: Tensor, rows: Decisions, progress: float
    ) -> tuple[Tensor, Metrics]:
        return self.theirs.policy_loss(log_probs, rows, progress)  # type: ignore[no-any-return]
