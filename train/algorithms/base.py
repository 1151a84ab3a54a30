"""What an algorithm is: how it acts, its targets, its loss, its replay and its saved state."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy.special import softmax
from torch import Tensor, nn
from torch.optim import Optimizer

from doublecross.agents.player import weighted_lines
from doublecross.agents.sampling import Plays, within
from doublecross.core.types import Array
from doublecross.envs.rules import Positions
from doublecross.train.data.minibatch import Decisions
from doublecross.train.data.replay import Replay
from doublecross.train.selfplay.trajectory import Trajectory, estimate

Metrics = dict[str, Tensor]


class Algorithm:
    """A learning rule. A subclass writes `targets` and `loss`, and whatever else it must change.

    Its constructor gets the config's `algorithm_arguments`, and any of these that it names:
    `config`, `network` (the one in training) and `solvers` (a function from a board to its solver).
    """

    built_in: str | None = None  # the algorithm of ours whose defaults it gets
    progress = 0.0  # how far the run has come, from 0 to 1. The trainer keeps it up to date.
    updates = 0  # how many it has made, likewise
    # Whether `act` and `targets` may run in another thread during the gradient steps. That is
    # faster, and is safe if they read nothing that `loss` changes.
    thread_safe = False
    # Whether it needs each game from its start to its last line, with the results and the owners.
    whole_games = False
    # How its network plays in evaluations, and once it is loaded or exported: by its `best` logit,
    # by `sampling` its policy, or by the best of its `q_values`. The config key comes before this.
    plays: Plays = "best"
    # The weights of the two heads' errors, on the solved positions that supervision adds.
    value_weight = 1.0
    margin_weight = 1.0

    def __init_subclass__(cls, **options: Any) -> None:
        """A class that adds a method is `thread_safe` only if it says so itself."""
        super().__init_subclass__(**options)
        promised = next(kind for kind in cls.__mro__ if "thread_safe" in vars(kind)).__mro__
        added = (x for kind in cls.__mro__ if kind not in promised for x in vars(kind).values())
        if any(callable(x) or isinstance(x, property | classmethod) for x in added):
            cls.thread_safe = False

    def act(
        self, network: nn.Module, positions: Positions, mask: Array, rng: np.random.Generator
    ) -> tuple[Array, dict[str, Array]]:
        """Return a line within `mask` [N, L] for each of N games, and arrays [N, ...] to record.

        This default samples the policy. It records that, the values, and the margins in boxes.
        Take all randomness from `rng` or from torch, and the run will resume exactly.
        """
        logits, values, margins = estimate(network, positions, mask)
        policy = softmax(within(mask, logits), 1)
        return weighted_lines(rng, policy), {"policy": policy, "values": values, "margins": margins}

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


def entropy(log_probs: Tensor) -> Tensor:
    """The mean entropy of B policies [B, L]."""
    return -(log_probs.softmax(1) * log_probs).sum(1).mean()
