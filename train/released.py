"""`doublecross.train.data` as release 0.2.0 had it, on top of today's trainer.

Nothing in the package uses this module. `root/moved.py` leads the old imports here.
"""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np
from torch import Tensor, nn

from doublecross.agents.search import Choice
from doublecross.core.stopwatch import Stopwatch
from doublecross.core.types import Array
from doublecross.envs.rules import Positions
from doublecross.train import batch
from doublecross.train.algorithms.released import Look, ReleasedAlgorithm
from doublecross.train.boards import lazy_solvers
from doublecross.train.config import TrainConfig
from doublecross.train.loop import Experience
from doublecross.train.minibatch import minibatches
from doublecross.train.replay import Replay
from doublecross.train.run.migrations import current_columns
from doublecross.train.selfplay import Trajectory

__all__ = ["Batch", "Look", "Minibatch", "Replay", "SelfPlay", "minibatches"]


@dataclass(frozen=True)
class Batch(batch.Batch):
    """A batch with the fixed columns that every algorithm then had."""

    steps: int
    drawn: Array
    lead: Array
    mask: Array
    own: Array
    lines: Array
    policy: Array
    values: Array
    advantages: Array
    returns: Array
    margins: Array
    solved: Array
    best: Array
    sound: Array

    def columns(self) -> dict[str, Array]:
        return super().columns() | current_columns(super().columns())

    def select(self, rows: Any) -> "Batch":
        return self.restore(vars(super().select(rows)))

    def __add__(self, other: batch.Batch) -> "Batch":
        return self.restore(vars(super().__add__(other)))

    def with_unit_advantages(self) -> "Batch":
        own = self.advantages[self.own] if self.own.any() else np.array([-1, 1], np.float32)
        return replace(self, advantages=(self.advantages - own.mean()) / (own.std() + 1e-6))

    @classmethod
    def of_lessons(cls, positions: Positions, mask: Array, lessons: Any) -> "Batch":
        zeros = np.zeros(len(mask), np.float32)
        played = zeros > 0, mask.argmax(1), np.zeros(mask.shape, np.float32), zeros, zeros
        targets = lessons.results, lessons.to_come / positions.boxes_left[:, None]
        labels = lessons.solved, lessons.best, lessons.sound
        return cls(0, *positions, mask, *played, *(x.astype(np.float32) for x in targets), *labels)  # type: ignore[call-arg]

    @classmethod
    def restore(cls, state: dict[str, Any]) -> "Batch":
        columns: Any = {field.name: np.asarray(state[field.name]) for field in fields(cls)}
        return cls(**columns | {"steps": state["steps"]})


class Minibatch(NamedTuple):
    """The attributes that a minibatch then had, and still has for such a `Batch`."""

    features: Any
    own: Tensor
    lines: Tensor
    policy: Tensor
    advantages: Tensor
    returns: Tensor
    margins: Tensor
    solved: Tensor
    best: Tensor
    sound: Tensor


class SelfPlay:
    """One board's games, whose lines `choose` picks, with the solver's supervision."""

    def __init__(
        self,
        config: TrainConfig,
        choose: Callable[[Any, nn.Module, Look], Choice],
        replay: Replay,
        rng: np.random.Generator,
        threads: int,
        watch: Stopwatch,
    ) -> None:
        solvers = lazy_solvers(config, threads)
        theirs = SimpleNamespace(choose=choose, new_replay=lambda _: replay)
        algorithm = ReleasedAlgorithm(theirs, config, solvers)
        self._experience = Experience(config, algorithm, 1, rng, solvers, watch)
        vars(self).update(vars(self._experience.self_play), solver=solvers(config.variant))

    def collect(self, network: nn.Module, progress: float) -> Batch:
        new = self._experience.collect(network, progress)
        returns = np.where(new.own, new.returns, new.solver_results)
        margins = np.where(new.own[:, None], new.margins, new.solver_margins)
        return Batch.restore(vars(new) | {"returns": returns, "margins": margins})

    def play(self, network: nn.Module, progress: float) -> Trajectory:
        experience = self._experience
        return experience.self_play.collect(experience.algorithm.act, network, progress)

    def state(self) -> dict[str, Any]:
        return self._experience.state()

    def restore(self, state: dict[str, Any], network: nn.Module) -> None:
        self._experience.restore(state, network)
