"""The teacher: what the solver adds to the learner's own games on one board."""

from dataclasses import replace
from typing import Any

import numpy as np
from torch import nn

from doublecross.agents.bots import GreedyBot
from doublecross.agents.solver import Solver
from doublecross.core.stopwatch import Stopwatch
from doublecross.core.types import Array
from doublecross.envs.choices import choices
from doublecross.envs.rules import Games, Positions
from doublecross.train.config.boards import Solvers
from doublecross.train.config.keys import TrainConfig
from doublecross.train.data.batch import Batch
from doublecross.train.data.replay import Replay
from doublecross.train.selfplay.starts import scripted_lines
from doublecross.train.selfplay.trajectory import Labels, Trajectory, as_rows
from doublecross.train.supervision.labels import in_test_set, label
from doublecross.train.supervision.weaknesses import Weaknesses

_THRIFT = 0.8  # each string makes a position dearer to solve, and this much less likely
_LEAST_DOUBT = 0.05


class Teacher:
    """It labels a trajectory, and then gives further rows. Without supervision it does neither."""

    def __init__(
        self, config: TrainConfig, rng: np.random.Generator, solvers: Solvers, watch: Stopwatch
    ) -> None:
        self.config = config
        self.rng = rng
        self.solver = solvers(config.variant) if config.supervision.weight else None
        self.watch = watch
        # Hard examples are dear, so they are kept and used again.
        self.replay = Replay(config.hard_examples.replay, config.hard_examples.reuse)
        self.weaknesses = None
        if self.solver and config.best_response.rounds:
            self.weaknesses = Weaknesses(config, rng, self.solver)

    def label(self, trajectory: Trajectory) -> Trajectory:
        """Solve the small positions, and say who wins a few larger ones: the hard examples."""
        if not self.solver:
            return trajectory
        supervision, mask = self.config.supervision, as_rows(trajectory.mask)
        with self.watch("labels"):
            strings = self.solver.sizes(trajectory.positions)
            limits = (strings <= supervision.strings) * supervision.margin
            if self.config.hard_examples.count:
                values = trajectory.recorded.get("values", np.zeros(len(strings))).ravel()
                limits[picked := pick_hard_examples(self.config, strings, values, self.rng)] = 1
            labels = self._label(self.solver, trajectory.positions, mask, limits)
            if self.config.hard_examples.count:
                picked = np.sort(picked[labels.solved[picked]])
                self._hard = labels.batch(trajectory.positions, mask).select(picked)
        return replace(trajectory, labels=Labels._make(map(trajectory.by_decision, labels)))

    def rows(self, network: nn.Module, progress: float) -> list[Batch]:
        """Return the hard examples, the scripted positions and the weaknesses for one update."""
        config, rows = self.config, []
        if not self.solver:
            return []
        if config.hard_examples.count:
            rows.append(self.replay.mix(self._hard, self.rng))
        if config.scripted_positions.games:
            with self.watch("scripted_positions"):
                positions = scripted_positions(config, self.solver, self.rng)
                mask = choices(self.solver.board, positions.drawn, config.rollout.prune) > 0
                undecided = np.flatnonzero(mask.sum(1) > 1)
                positions, mask = positions.select(undecided), mask[undecided]
                limits = np.full(len(mask), config.supervision.margin)
                rows.append(
                    self._label(self.solver, positions, mask, limits).batch(positions, mask)
                )
        if self.weaknesses:
            rows.append(self.weaknesses.rows(network, progress))
        return rows

    def _label(self, solver: Solver, positions: Positions, mask: Array, limits: Array) -> Labels:
        if self.config.supervision.skip_test_set:
            limits = limits * ~in_test_set(solver.board, positions.drawn)
        return label(solver, positions, mask, limits)

    def metrics(self) -> dict[str, float]:
        return self.weaknesses.metrics() if self.weaknesses else {}

    def state(self) -> dict[str, Any]:
        weaknesses = self.weaknesses and self.weaknesses.state()
        return {"hard_examples": self.replay.state(), "weaknesses": weaknesses}

    def restore(self, state: dict[str, Any]) -> None:
        self.replay.restore(state.get("hard_examples"))
        if self.weaknesses and state.get("weaknesses"):
            self.weaknesses.restore(state["weaknesses"])


def pick_hard_examples(
    config: TrainConfig, strings: Array, values: Array, rng: np.random.Generator
) -> Array:
    """Return the rows to solve, favouring those whose result the network is least sure of."""
    hard = config.hard_examples
    rows = np.flatnonzero((config.supervision.strings < strings) & (strings <= hard.largest))
    if len(rows) <= hard.count:
        return rows
    doubt = np.maximum(1 - values[rows] ** 2, _LEAST_DOUBT)
    weights = doubt * _THRIFT ** strings[rows]
    return rng.choice(rows, hard.count, replace=False, p=weights / weights.sum())


def scripted_positions(config: TrainConfig, solver: Solver, rng: np.random.Generator) -> Positions:
    """Play scripted games, and return their positions of `smallest` to `supervision.strings`.

    A game's later positions are cheap to solve, since the search of its first one passes them.
    """
    games = Games.new(solver.board, config.scripted_positions.games)
    largest = config.supervision.strings
    bot = GreedyBot(solver.board, int(rng.integers(1 << 63)))
    found = []
    while len(games):
        strings = solver.sizes(games.positions())
        going = strings >= min(config.scripted_positions.smallest, largest)
        found.append(games.positions(going & (strings <= largest)))
        games.draw(scripted_lines(bot, games, rng))
        games = games.select(going & ~games.over)
    return Positions.join(found)
