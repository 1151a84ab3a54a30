"""Self-play: games go on from one update to the next, and each rollout records their decisions."""

from typing import Any

import numpy as np
from torch import nn

from doublecross.agents.network import predict
from doublecross.agents.network.player import choices, draw_to_next_choice, sample
from doublecross.agents.solver import Solver
from doublecross.core.stopwatch import Stopwatch
from doublecross.core.types import Array
from doublecross.envs.rules import Games
from doublecross.train.config import TrainConfig
from doublecross.train.data.batch import Batch
from doublecross.train.data.drills import drill
from doublecross.train.data.pool import SELF, Pool
from doublecross.train.data.rollout import Decision, Look, Rollout
from doublecross.train.data.starts import make_starts
from doublecross.train.data.teacher import teach
from doublecross.train.errors import DivergedError


class SelfPlay:
    """One rank's games."""

    def __init__(self, config: TrainConfig, rank: int, threads: int) -> None:
        self.config = config
        self.board = config.variant
        self.rng = np.random.default_rng([config.seed, rank])
        self.pool = Pool(config, self.rng)
        self.solver = Solver(self.board, megabytes=config.solver.megabytes, threads=threads)
        self.watch = Stopwatch()
        count = config.rollout.games
        self.games = Games.new(self.board, count)
        self.opponents = np.full(count, SELF)
        self.opponent_seats = np.zeros(count, np.int8)
        self.cut_off = np.zeros(count, bool)  # whether the solver will end the game
        self._restart(np.arange(count), make_starts(self.board, config.starts, count, 0, self.rng))

    def collect(self, network: nn.Module, progress: float) -> Batch:
        """Return an update's batch: a rollout with the teacher's lessons, and then any drills."""
        config = self.config
        rollout = self.play(network, progress)
        with self.watch("teacher"):
            lessons = teach(self.solver, config.solver, rollout.positions, rollout.mask)
        batch = rollout.batch(lessons, config.ppo.gae_lambda)
        if not (config.drills.games and config.solver.teacher_weight):
            return batch
        with self.watch("drills"):
            return batch.followed_by(drill(config, self.solver, self.rng))

    def play(self, network: nn.Module, progress: float) -> Rollout:
        """Make `rollout.length` decisions in every game."""
        with self.watch("games"):
            starts = make_starts(
                self.board, self.config.starts, len(self.games), progress, self.rng
            )
        decisions = [self._decide(network, starts) for _ in range(self.config.rollout.length)]
        with self.watch("network"):
            return Rollout(decisions, last=self._look(network))

    def _look(self, network: nn.Module) -> Look:
        positions = self.games.positions()
        mask = choices(self.board, positions.drawn, self.config.rollout.narrow)
        logits, values = predict(network, self.board, positions, mask)
        DivergedError.unless_finite("The network's output", logits, values)
        return Look(positions, self.games.to_play.copy(), mask, logits, values)

    def _decide(self, network: nn.Module, starts: Games) -> Decision:
        """Choose in every game, play on to the next choice, and restart the games that end."""
        rollout = self.config.rollout
        with self.watch("network"):
            look = self._look(network)
            lines = sample(self.rng, look.logits)
            own = self._let_opponents_choose(lines)
        with self.watch("games"):
            before = self.games.margin
            steps = draw_to_next_choice(self.games, lines, rollout.narrow)
        with self.watch("cutoffs"):
            margin, ended = self._settle()
        with self.watch("games"):
            result = np.sign(margin) * ended
            learners_result = result * (2 * self.opponent_seats - 1)
            self.pool.record(self.opponents[ended], (1 + learners_result[ended]) / 2)
            self._restart(np.flatnonzero(ended), starts)
        rewards = result + rollout.box_reward * (margin - before)
        return Decision(look, lines, own, steps, rewards, ended)

    def _let_opponents_choose(self, lines: Array) -> Array:
        """Overwrite the lines where it is a pool opponent's turn. Return where it is not."""
        theirs = (self.opponents != SELF) & (self.games.to_play == self.opponent_seats)
        for opponent in np.unique(self.opponents[theirs]):
            which = np.flatnonzero(theirs & (self.opponents == opponent))
            lines[which] = self.pool.players[opponent].choose(self.games.select(which))
        return np.asarray(~theirs)

    def _settle(self) -> tuple[Array, Array]:
        """Return seat 0's margins and which games have ended. The solver ends some early."""
        games = self.games
        margin = games.margin
        ended = games.over
        early = np.flatnonzero(self.cut_off & ~ended)
        small = self.solver.sizes(games.positions(early)) <= self.config.solver.cutoff_size
        early = early[small]
        if len(early):
            for_mover = self.solver.margins(games.positions(early))
            margin[early] = for_mover * (1 - 2 * games.to_play[early])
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
            array[:] = state[name].numpy()
