"""Self-play: games go on from one update to the next, and a trajectory records their decisions."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from torch import nn

from doublecross.agents.player import Player
from doublecross.core.errors import InputError
from doublecross.core.stopwatch import Stopwatch
from doublecross.core.types import Array
from doublecross.envs.choices import choices, draw_to_next_choice
from doublecross.envs.rules import Games, Positions
from doublecross.train.config.boards import Solvers
from doublecross.train.config.keys import TrainConfig
from doublecross.train.selfplay.pool import SELF, Pool
from doublecross.train.selfplay.starts import make_starts
from doublecross.train.selfplay.trajectory import Labels, Trajectory, estimate

Act = Callable[
    [nn.Module, Positions, Array, np.random.Generator], tuple[Array, Mapping[str, Array]]
]


class SelfPlay:
    """One rank's games on one board. The pool has `opponents`, and the learner's past selves."""

    def __init__(
        self,
        config: TrainConfig,
        rng: np.random.Generator,
        solvers: Solvers,
        watch: Stopwatch,
        opponents: Sequence[Player] = (),
    ) -> None:
        self.config = config
        self.board = config.variant
        self.rng = rng
        self.solvers = solvers
        self.watch = watch
        self.pool = Pool(config, rng, opponents)
        count = config.rollout.games
        self.games = Games.new(self.board, count)
        self.opponents = np.full(count, SELF)
        self.opponent_seats = np.zeros(count, np.int8)
        self.cut_off = np.zeros(count, bool)  # whether the solver will end the game
        self._restart(np.arange(count), make_starts(self.board, config.starts, count, 0, rng))

    def collect(self, act: Act, network: nn.Module, progress: float) -> Trajectory:
        """Let `act` make `rollout.length` decisions in every game."""
        config = self.config
        with self.watch("games"):
            starts = make_starts(self.board, config.starts, len(self.games), progress, self.rng)
        seen, decisions, records = [], [], []
        steps = 0
        for _ in range(config.rollout.length):
            with self.watch("network"):
                positions, mask = self._look()
                lines, recorded = act(network, positions, mask, self.rng)
                lines = self._checked(lines, mask)
                own = self._let_opponents_choose(lines)
            outcome, drawn = self._step(lines, starts)
            steps += drawn
            seen.append(positions)
            decisions.append({"mask": mask, "lines": lines, "own": own, **outcome})
            records.append(recorded)

        with self.watch("network"):
            last_positions, last_mask = self._look()
            last = estimate(network, last_positions, last_mask)
        positions = Positions.join(seen)
        shape = config.rollout.length, len(self.games)
        return Trajectory(
            positions=positions,
            **_stacked(decisions),
            recorded=_stacked(records),
            labels=Labels._make(x.reshape(shape + x.shape[1:]) for x in Labels.unknown(positions)),
            last_positions=last_positions,
            last_mask=last_mask,
            last=last,
            steps=steps,
        )

    def _look(self) -> tuple[Positions, Array]:
        positions = self.games.positions()
        return positions, choices(self.board, positions.drawn, self.config.rollout.prune) > 0

    def _checked(self, lines: Any, mask: Array) -> Array:
        legal = self.games.legal_lines(lines).copy()
        if not mask[np.arange(len(legal)), legal].all():
            raise InputError("The algorithm's act chose a line outside the mask that it was given.")
        return legal

    def _let_opponents_choose(self, lines: Array) -> Array:
        """Overwrite the lines where it is a pool opponent's turn. Return where it is not."""
        theirs = (self.opponents != SELF) & (self.games.to_play == self.opponent_seats)
        for opponent in np.unique(self.opponents[theirs]):
            which = np.flatnonzero(theirs & (self.opponents == opponent))
            lines[which] = self.pool.players[opponent].choose(self.games.select(which))
        return np.asarray(~theirs)

    def _step(self, lines: Array, starts: Games) -> tuple[dict[str, Array], int]:
        """Play on to each game's next choice, and restart those that end.

        Return what came of it for the movers, and how many lines were drawn.
        """
        games = self.games
        signs, before = 1 - 2 * games.to_play, games.margin  # a sign turns seat 0's view to theirs
        with self.watch("games"):
            drawn = draw_to_next_choice(games, lines, self.config.rollout.prune)
        with self.watch("cutoffs"):
            margin, ended = self._settle()
        with self.watch("games"):
            result = np.sign(margin) * ended
            outcome = {
                "rewards": signs * result,
                "boxes": signs * (margin - before),
                "next_signs": signs * (1 - 2 * games.to_play) * ~ended,
            }
            learners_result = result * (2 * self.opponent_seats - 1)
            self.pool.record(self.opponents[ended], (1 + learners_result[ended]) / 2)
            self._restart(np.flatnonzero(ended), starts)
        return {name: array.astype(np.float32) for name, array in outcome.items()}, drawn

    def _settle(self) -> tuple[Array, Array]:
        """Return seat 0's margins and which games have ended. The solver ends some early."""
        games = self.games
        margin = games.margin
        ended = games.over
        if len(early := np.flatnonzero(self.cut_off & ~ended)):
            solver = self.solvers(self.board)
            early = early[solver.sizes(games.positions(early)) <= self.config.solver.cutoff_strings]
        if len(early):
            margin[early] = solver.margins(games.positions(early)) * (1 - 2 * games.to_play[early])
            ended[early] = True
        return margin, ended

    def _restart(self, which: Array, starts: Games) -> None:
        count = len(which)
        self.games.assign(which, starts.select(self.rng.integers(len(starts), size=count)))
        self.opponents[which] = self.pool.draw(count)
        self.opponent_seats[which] = self.rng.integers(2, size=count)
        self.cut_off[which] = self.rng.random(count) < self.config.solver.cutoff_share

    def _arrays(self) -> dict[str, Array]:
        own = {"opponents": self.opponents, "seats": self.opponent_seats, "cut_off": self.cut_off}
        return self.games.arrays() | own

    def state(self) -> dict[str, Any]:
        """All that play depends on. The solver's table changes its speed, never its answers."""
        return {"rng": self.rng.bit_generator.state, "pool": self.pool.state(), **self._arrays()}

    def restore(self, state: dict[str, Any], network: nn.Module) -> None:
        self.rng.bit_generator.state = state["rng"]
        self.pool.restore(state["pool"], network)
        for name, array in self._arrays().items():
            array[:] = state[name]


def _stacked(steps: list[Any]) -> dict[str, Any]:
    return {name: np.stack([step[name] for step in steps]) for name in steps[0]}
