"""Self-play: games go on from one update to the next, and a trajectory records their decisions."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from torch import nn

from doublecross.core.errors import InputError
from doublecross.core.stopwatch import Stopwatch
from doublecross.core.types import Array
from doublecross.envs.choices import choices, draw_to_next_choice
from doublecross.envs.rules import Games, Positions
from doublecross.train.config.boards import Solvers
from doublecross.train.config.keys import TrainConfig
from doublecross.train.selfplay.endings import EarlyEndings, Ending
from doublecross.train.selfplay.pool import Pool
from doublecross.train.selfplay.starts import make_starts, stagger
from doublecross.train.selfplay.trajectory import Labels, Trajectory, estimate

Columns = Mapping[str, Array]
Act = Callable[[nn.Module, Positions, Array, np.random.Generator], tuple[Array, Columns]]


class SelfPlay:
    """One rank's N games on one board."""

    def __init__(self, config: TrainConfig, pool: Pool, solvers: Solvers, watch: Stopwatch) -> None:
        self.config = config
        self.pool = pool
        self.rng = pool.rng
        self.watch = watch
        self.endings = EarlyEndings(config, solvers)
        self.games = Games.new(config.variant, config.rollout.games)
        self.updates = 0  # that the run has made
        self.drawn = 0  # lines in the latest trajectory, the forced ones too
        self._restart(np.arange(len(self.games)), self._new_starts(0))
        stagger(self.games, self.rng)

    def play(self, act: Act, network: nn.Module, progress: float) -> Trajectory:
        """Let `act` make `rollout.length` decisions in every game, or play them all to the end."""
        starts, rows = self._new_starts(progress), np.arange(len(self.games))
        steps, self.drawn = [], 0
        if not self.config.rollout.whole_games:
            for _ in range(self.config.rollout.length):
                steps.append(step := self._step(act, network, rows))
                self._restart(rows[step[1]["endings"] > 0], starts)
            return self._trajectory(steps, np.arange(len(steps) * len(rows)), len(rows), network)

        self._restart(rows, starts)
        played = []
        while len(rows):
            steps.append(step := self._step(act, network, rows))
            played.append(rows)
            rows = rows[step[1]["endings"] == Ending.NONE]
        numbers = np.concatenate(played)
        order, ends = numbers.argsort(kind="stable"), self.games.select(np.sort(numbers))
        self._restart(np.arange(len(self.games)), starts)
        return self._trajectory(steps, order, 1, network).with_ends(ends)

    def _step(self, act: Act, network: nn.Module, rows: Array) -> tuple[Positions, Any, Columns]:
        """Make a decision in some of the games, and play on to the next choice in each."""
        games = self.games.select(rows)
        with self.watch("network"):
            positions, mask = self._observe(games)
            chosen, recorded = act(network, positions, mask, self.rng)
            lines = games.legal_lines(chosen).copy()
            if not mask[np.arange(len(lines)), lines].all():
                raise InputError("The algorithm's act chose a line outside the mask it was given.")
            own = self.pool.learners_turn(games, rows)
            forfeited = self.pool.choose(games, rows, ~own, lines)
        signs, before = 1 - 2 * games.to_play, games.margin  # a sign turns seat 0's view to theirs
        with self.watch("games"):
            self.drawn += draw_to_next_choice(games, lines, self.config.rollout.prune)
            self.games.assign(rows, games)
        with self.watch("cutoffs"):
            endings, margins = self.endings.settle(games, rows)
        endings[forfeited] = Ending.FORFEIT
        margins[forfeited] = np.where(signs[forfeited] > 0, -1, 1) * games.board.cell_count
        self.pool.record(rows[endings > 0], margins[endings > 0])

        outcome = {
            "rewards": signs * np.sign(margins) * (endings > 0),
            "boxes": signs * (margins - before),
        }
        resigned = self.endings.resigned(rows, recorded) & (endings == 0) & self.pool.alone[rows]
        if resigned.any():
            endings[resigned] = Ending.RESIGNED
            outcome["rewards"][resigned] = np.sign(recorded["values"][resigned])
            outcome["boxes"] = np.where(resigned, recorded["margins"], outcome["boxes"])
        outcome["next_signs"] = signs * (1 - 2 * games.to_play) * (endings == 0)
        columns = {"mask": mask, "lines": lines, "own": own, "endings": endings}
        return positions, columns | {k: x.astype(np.float32) for k, x in outcome.items()}, recorded

    def _trajectory(self, steps: Any, order: Array, width: int, network: nn.Module) -> Trajectory:
        """Lay the steps' rows out in this order, so many abreast."""
        seen, columns, recorded = zip(*steps, strict=True)

        def laid_out(parts: Any) -> dict[str, Any]:
            joined = {name: np.concatenate([x[name] for x in parts]) for name in parts[0]}
            return {name: x[order].reshape(-1, width, *x.shape[1:]) for name, x in joined.items()}

        positions, rows = Positions.join(seen).select(order), np.arange(width)
        last_positions, last_mask = self._observe(games := self.games.select(rows))
        with self.watch("network"):
            last = estimate(network, last_positions, last_mask)
        return Trajectory(
            positions,
            **laid_out(columns),
            recorded=laid_out(recorded),
            labels=Labels._make(x.reshape(-1, width, *x.shape[1:]) for x in Labels.none(positions)),
            last_positions=last_positions,
            last_mask=last_mask,
            last_own=self.pool.learners_turn(games, rows),
            last=last,
            steps=self.drawn,
        )

    def _observe(self, games: Games) -> tuple[Positions, Array]:
        return games.positions(), choices(games.board, games.drawn, self.config.rollout.prune) > 0

    def _new_starts(self, progress: float) -> Games:
        with self.watch("games"):
            board, count = self.games.board, len(self.games)
            return make_starts(board, self.config.starts, count, progress, self.rng, self.updates)

    def _restart(self, rows: Array, starts: Games) -> None:
        self.games.assign(rows, starts.select(self.rng.integers(len(starts), size=len(rows))))
        self.pool.begin(rows)
        self.endings.begin(rows, self.rng)

    def _arrays(self) -> dict[str, Array]:
        endings = {"cut_off": self.endings.cut_off, "may_resign": self.endings.may_resign}
        return self.games.arrays() | self.pool.arrays() | endings

    def state(self) -> dict[str, Any]:
        """All that play depends on. The solver's table changes its speed, never its answers."""
        return {"pool": self.pool.state(), **self._arrays()}

    def restore(self, state: dict[str, Any], network: nn.Module) -> None:
        self.pool.restore(state["pool"], network)
        for name, array in self._arrays().items():
            array[:] = state[name]
