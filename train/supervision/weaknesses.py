"""Learning from the network's own best response, on a board that is small enough to walk.

Self-play visits what the network chooses. A best response goes wherever it errs, and one
such position is enough to lose every game. So each round finds them all, and teaches them.
"""

import functools
from typing import Any

import numpy as np
from scipy.special import softmax
from torch import nn

from doublecross.agents.network.player import NetworkPlayer
from doublecross.agents.sampling import VARIETY, Sampling
from doublecross.agents.solver import Solver
from doublecross.arena.exploitability import Walk
from doublecross.core.types import Array
from doublecross.envs.choices import choices
from doublecross.envs.rules import Positions
from doublecross.train.config.keys import TrainConfig
from doublecross.train.data.batch import Batch
from doublecross.train.supervision.labels import label
from doublecross.train.supervision.ties import TiedSolver

_KEPT = 300_000  # of each kind of position
_LATEST_SHARE = 0.3  # of the rows from errors, those from the latest round alone
_LEAST_CHANCE = 1e-3  # of a line that gives up the result, for a position to count as an error
_LEAST_TEMPERATURE = 0.3  # so that such a line counts if its logit is within about 2 of the best


class _Watched(NetworkPlayer):
    """Notes where it may give up what it can be sure of, or comes close to that."""

    def __init__(self, solver: TiedSolver, network: nn.Module, sampling: Sampling) -> None:
        super().__init__(solver.board, network, sampling)
        self.solver = solver
        self.errors: list[Positions] = []

    def logits(self, positions: Positions, mask: Array) -> Array:
        logits = super().logits(positions, mask)
        results = self.solver.line_margins(positions, mask, clip=1)
        temperatures = self.sampling.temperatures(positions).clip(min=_LEAST_TEMPERATURE)
        chances = softmax(logits / temperatures[:, None], 1)
        worse = (chances * (results < results.max(1, keepdims=True))).sum(1)
        self.errors.append(positions.select(worse >= _LEAST_CHANCE))
        return logits


class Weaknesses:
    """The positions that a best response can reach, and those where the network has erred."""

    def __init__(self, config: TrainConfig, rng: np.random.Generator, solver: Solver) -> None:
        self.settings = config.best_response
        self.rng = rng
        self.solver = solver
        self.sampling = Sampling(narrow=config.rollout.prune, variety=VARIETY)  # as `hard`'s
        self.has_ties = config.observation == "graph" and not config.variant.classic
        self.rounds = 0
        self.exploitability = 1.0
        self.found: dict[str, Batch] = {}

    @functools.cached_property
    def teacher(self) -> Solver | TiedSolver:
        return TiedSolver(self.solver.board) if self.has_ties else self.solver

    def rows(self, network: nn.Module, progress: float) -> Batch:
        """Return labelled rows for one update. When a round is due, find new positions first."""
        if self.rounds <= progress * self.settings.rounds:
            self._walk(network)
            self.rounds = int(progress * self.settings.rounds) + 1
        errors = self.settings.rows * self.settings.error_share
        counts = {"latest": errors * _LATEST_SHARE, "errors": errors * (1 - _LATEST_SHARE)}
        counts["reached"] = self.settings.rows - errors
        parts = [
            found.select(
                self.rng.integers(len(found), size=round(counts[kind]) if len(found) else 0)
            )
            for kind, found in self.found.items()
        ]
        positions = Batch.join(parts).positions(self.solver.board)
        mask = choices(self.solver.board, positions.drawn, self.sampling.narrow) > 0
        labels = label(self.teacher, positions, mask, np.ones(len(mask), int))
        temperatures = self.sampling.temperatures(positions).clip(min=1).astype(np.float32)
        return Batch(**labels.batch(positions, mask).columns(), temperatures=temperatures)

    def _walk(self, network: nn.Module) -> None:
        if isinstance(self.teacher, TiedSolver):
            response = Walk(player := _Watched(self.teacher, network, self.sampling)).respond()
            latest = self._choices(Positions.join(player.errors).select(slice(_KEPT)))
        else:
            response = Walk(NetworkPlayer(self.solver.board, network, self.sampling)).respond()
            latest = self._choices(response.blunders.games.positions(slice(_KEPT)))
        self.exploitability = response.exploitability
        errors = Batch.join([self.found["errors"], latest]) if self.found else latest
        reached = self._choices(response.reached(_KEPT, self.rng).positions())
        self.found = {
            "latest": latest,
            "errors": errors.select(slice(-_KEPT, None)),
            "reached": reached,
        }

    def _choices(self, positions: Positions) -> Batch:
        """Return the positions in which the network has more than one line to choose from."""
        mask = choices(self.solver.board, positions.drawn, self.sampling.narrow)
        return Batch(**positions.arrays()).select(mask.sum(1) > 1)

    def metrics(self) -> dict[str, float]:
        """What the latest round found."""
        found = {"exploitability": self.exploitability, "errors": len(self.found["latest"])}
        return {f"best_response/{self.solver.board.name}_{name}": x for name, x in found.items()}

    def state(self) -> dict[str, Any]:
        found = {kind: batch.columns() for kind, batch in self.found.items()}
        return {"rounds": self.rounds, "exploitability": self.exploitability, "found": found}

    def restore(self, state: dict[str, Any]) -> None:
        self.rounds, self.exploitability = state["rounds"], state["exploitability"]
        self.found = {kind: Batch(**columns) for kind, columns in state["found"].items()}
