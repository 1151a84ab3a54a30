"""Self-play: games go on from one update to the next, and each rollout records their decisions."""

from typing import Any

import numpy as np
from torch import nn

from doublecross.agents.network import predict
from doublecross.agents.network.player import choices, draw_to_next_choice, sample
from doublecross.agents.solver import Solver
from doublecross.core.stopwatch import Stopwatch
from doublecross.core.types import Array
from doublecross.envs.rules import Games, Positions
from doublecross.train.config import TrainConfig
from doublecross.train.data.batch import Batch
from doublecross.train.data.pool import SELF, Pool
from doublecross.train.data.returns import advantages
from doublecross.train.data.starts import make_drills, make_starts
from doublecross.train.data.teacher import teach
from doublecross.train.errors import DivergedError


class SelfPlay:
    """One rank's games."""

    def __init__(self, config: TrainConfig, rank: int, threads: int) -> None:
        self.config, self.board = config, config.variant
        self.rng = np.random.default_rng([config.seed, rank])
        self.pool = Pool(config, self.rng)
        self.solver = Solver(self.board, megabytes=config.solver.megabytes, threads=threads)
        self.watch = Stopwatch()
        count = config.rollout.games
        self.games = Games.new(self.board, count)
        self.opponents = np.full(count, SELF)
        self.opponent_seats = np.zeros(count, np.int8)
        self.cut_off = np.zeros(count, bool)  # whether the solver will end the game
        self.steps = 0  # lines drawn in the latest rollout
        self._restart(np.arange(count), make_starts(self.board, config.starts, count, 0, self.rng))

    def collect(self, network: nn.Module, progress: float) -> Batch:
        """Play `rollout.length` decisions in every game, and add any drills."""
        config, games, self.steps = self.config, self.games, 0
        with self.watch("games"):
            starts = make_starts(self.board, config.starts, len(games), progress, self.rng)
        rows, values, movers = [], [], []
        for step in range(config.rollout.length + 1):
            with self.watch("network"):
                positions = games.positions()
                mask = choices(self.board, games.drawn, config.rollout.narrow)
                logits, value = predict(network, self.board, positions, mask)
                DivergedError.unless_finite("The network's output", logits, value)
                values.append(value)
                movers.append(games.to_play.copy())
                if step == config.rollout.length:  # only its value is needed
                    break
                lines = sample(self.rng, logits)
                own = self._let_opponents_choose(lines)
                logits -= logits.max(1, keepdims=True)
                log_probs = logits[np.arange(len(games)), lines] - np.log(np.exp(logits).sum(1))
            rows.append((*positions, mask, lines, log_probs, own, *self._advance(lines, starts)))

        *decisions, rewards, ended = map(np.stack, zip(*rows, strict=True))
        drawn, lead, mask, lines, log_probs, own = map(np.concatenate, decisions)
        gains = advantages(
            rewards, np.stack(values), np.stack(movers), ended, config.ppo.gae_lambda
        )
        returns = gains + np.stack(values[:-1])
        with self.watch("teacher"):
            lessons = teach(self.solver, config.solver, Positions(drawn, lead), mask)
        # Where the result is known, it replaces the noisy guess at it.
        returns = np.where(lessons.solved, lessons.values, returns.ravel())
        targets = gains.ravel(), returns, own, lessons.best, lessons.sound
        batch = Batch(self.steps, drawn, lead, mask, lines, log_probs, *targets)
        if not (config.drills.games and config.solver.teacher_weight):
            return batch
        with self.watch("drills"):
            return batch.followed_by(self._drills())

    def _let_opponents_choose(self, lines: Array) -> Array:
        """Overwrite the lines where it is a pool opponent's turn. Return where it is not."""
        theirs = (self.opponents != SELF) & (self.games.to_play == self.opponent_seats)
        for opponent in np.unique(self.opponents[theirs]):
            which = np.flatnonzero(theirs & (self.opponents == opponent))
            lines[which] = self.pool.players[opponent].choose(self.games.select(which))
        return np.asarray(~theirs)

    def _advance(self, lines: Array, starts: Games) -> tuple[Array, Array]:
        """Play on to the next decision. Return seat 0's rewards, and which games ended."""
        games, before = self.games, self.games.margin
        with self.watch("games"):
            self.steps += draw_to_next_choice(games, lines, self.config.rollout.narrow)
        with self.watch("cutoffs"):
            margin, ended = games.margin, games.over
            early = np.flatnonzero(self.cut_off & ~ended)
            early = early[
                self.solver.sizes(games.positions(early)) <= self.config.solver.cutoff_size
            ]
            if len(early):
                for_mover = self.solver.margins(games.positions(early))
                margin[early], ended[early] = for_mover * (1 - 2 * games.to_play[early]), True
        with self.watch("games"):
            result = np.sign(margin) * ended
            learners_result = result * (2 * self.opponent_seats - 1)
            self.pool.record(self.opponents[ended], (1 + learners_result[ended]) / 2)
            self._restart(np.flatnonzero(ended), starts)
        return result + self.config.rollout.box_reward * (margin - before), ended

    def _restart(self, which: Array, starts: Games) -> None:
        count = len(which)
        self.games.assign(which, starts.select(self.rng.integers(len(starts), size=count)))
        self.opponents[which] = self.pool.draw(count)
        self.opponent_seats[which] = self.rng.integers(2, size=count)
        self.cut_off[which] = self.rng.random(count) < self.config.solver.cutoff_share

    def _drills(self) -> Batch:
        """Solve the positions of scripted games, where the network would have a choice."""
        positions = make_drills(self.config, self.solver, self.rng)
        mask = choices(self.board, positions.drawn, self.config.rollout.narrow)
        undecided = np.flatnonzero(mask.sum(1) > 1)
        positions, mask = positions.select(undecided), mask[undecided]
        lessons = teach(self.solver, self.config.solver, positions, mask)
        return Batch.of_drills(positions, mask, lessons)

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
            array[:] = state[name].numpy()
