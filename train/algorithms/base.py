"""What an algorithm is: how it acts, its targets, its loss, its replay and its saved state."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from scipy.special import softmax
from torch import Tensor, nn
from torch.optim import Optimizer

from doublecross.agents.network import Outputs
from doublecross.agents.player import weighted_lines
from doublecross.agents.sampling import Plays
from doublecross.core.types import Array
from doublecross.envs.rules import Positions
from doublecross.train.data.minibatch import Decisions
from doublecross.train.data.replay import Replay
from doublecross.train.selfplay.trajectory import Look, Trajectory, estimate

Metrics = dict[str, Tensor]


class Algorithm:
    """A learning rule. A subclass writes `targets` and `loss`, and whatever else it must change.

    Its constructor gets the config's `algorithm_arguments`, and any of these that it names:
    `config`, `network` (the one in training) and `solvers` (a function from a board to its solver).
    """

    progress = 0.0  # how far the run has come, from 0 to 1. The trainer keeps it up to date.
    # Whether `act` and `targets` may run in another thread during the gradient steps. That is
    # faster, and is safe if they read nothing that `loss` changes.
    thread_safe = False
    # How its network plays in evaluations, and once it is loaded or exported: by its `best` logit,
    # by `sampling` its policy, or by the best of its `q_values`. The config key comes before this.
    plays: Plays = "best"
    # The weights of the two heads' errors, on the solved positions that supervision adds.
    value_weight = 1.0
    margin_weight = 1.0

    def act(
        self, network: nn.Module, positions: Positions, mask: Array, rng: np.random.Generator
    ) -> tuple[Array, dict[str, Array]]:
        """Return a line within `mask` [N, L] for each of N games, and arrays [N, ...] to record.

        This default samples the policy. It records that, the values, and the margins in boxes.
        Take all randomness from `rng` or from torch, and the run will resume exactly.
        """
        return _sampled(estimate(network, [(positions, mask)])[0], rng)

    def act_on_boards(
        self, network: nn.Module, looks: Sequence[Look], rngs: Sequence[np.random.Generator]
    ) -> list[tuple[Array, dict[str, Array]]]:
        """`act` on each board. The default `act` needs only one pass of the network for all."""
        if type(self).act is Algorithm.act:
            return list(map(_sampled, estimate(network, looks), rngs))
        return [self.act(network, *look, rng) for look, rng in zip(looks, rngs, strict=True)]

    def targets(self, trajectory: Trajectory) -> Mapping[str, Array]:
        """Return what `loss` will need, as named arrays [T, N, ...]: a row for each decision."""
        raise NotImplementedError("An algorithm needs a method targets(self, trajectory).")

    def loss(self, network: nn.Module, batch: Decisions, progress: float) -> tuple[Tensor, Metrics]:
        """Return the loss on a minibatch, and scalars for the curves, which go under `losses/`."""
        raise NotImplementedError(
            "An algorithm needs a method loss(self, network, batch, progress)."
        )

    def new_replay(self, share: float) -> Replay:
        """Return the buffer for a board with this share of the games. This one keeps nothing."""
        return Replay()

    def optimisers(self, network: nn.Module) -> list[Optimizer] | None:
        """Return your own optimisers, or None for ours. They may move other modules' weights too.

        The trainer still clips and averages the gradients, and follows `optim.schedule`.
        """
        return None

    def after_update(self, network: nn.Module) -> None:
        """Called once an update's gradient steps are done, such as to move a target network."""

    def state_dict(self) -> dict[str, Any]:
        """Return what resuming needs: tensors, arrays, numbers and text, in dicts and lists.

        The network, the optimisers and the replay buffers are saved already.
        """
        return {}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        """Take back what `state_dict` returned."""


def _sampled(outputs: Outputs[Array], rng: np.random.Generator) -> tuple[Array, dict[str, Array]]:
    policy = softmax(outputs.logits, 1)
    recorded = {"policy": policy, "values": outputs.values, "margins": outputs.margins}
    return weighted_lines(rng, policy), recorded


def entropy(log_probs: Tensor) -> Tensor:
    """The mean entropy of B policies [B, L]."""
    return -(log_probs.softmax(1) * log_probs).sum(1).mean()
