"""Self-play: games go on from one update to the next, and each rollout records their decisions."""

from collections.abc import Callable
from typing import Any

import numpy as np
from torch import nn

from doublecross.agents.network.player import predict_all
from doublecross.agents.search import Choice
from doublecross.agents.solver import Solver
from doublecross.core.stopwatch import Stopwatch
from doublecross.core.types import Array
from doublecross.envs.choices import choices, draw_to_next_choice
from doublecross.envs.rules import Games
from doublecross.train.config import TrainConfig
from doublecross.train.data.batch import Batch
from doublecross.train.data.drills import drill
from doublecross.train.data.pool import SELF, Pool
from doublecross.train.data.puzzles import pick_puzzles
from doublecross.train.data.replay import Replay
from doublecross.train.data.rollout import Decision, Look, Rollout
from doublecross.train.data.starts import make_starts
from doublecross.train.data.teacher import Lessons, teach
from doublecross.train.errors import DivergedError

Chooser = Callable[["SelfPlay", nn.Module, Look], Choice]


class SelfPlay:
    """One rank's games on one board. `choose` picks their lines, and `replay` keeps their rows."""

    def __init__(
        self,
        config: TrainConfig,
        choose: Chooser,
        replay: Replay,
        rng: np.random.Generator,
        threads: int,
        watch: Stopwatch,
    ) -> None:
        self.config = config
        self.board = config.variant
        self.choose = choose
        self.replay = replay
        self.rng = rng
        self.watch = watch
        self.pool = Pool(config, self.rng)
        self.puzzles = Replay(config.puzzles.replay, config.puzzles.reuse)
        self.solver = Solver(self.board, megabytes=config.solver.megabytes, threads=threads)
        count = config.rollout.games
        self.games = Games.new(self.board, count)
        self.opponents = np.full(count, SELF)
        self.opponent_seats = np.zeros(count, np.int8)
        self.cut_off = np.zeros(count, bool)  # whether the solver will end the game
        self._restart(np.arange(count), make_starts(self.board, config.starts, count, 0, self.rng))

    def collect(self, network: nn.Module, progress: float) -> Batch:
        """Return an update's batch: a rollout with the teacher's lessons, puzzles and drills."""
        config = self.config
        rollout = self.play(network, progress)
        positions, mask = rollout.positions, rollout.mask
        teaching = config.solver.teacher_weight > 0
        with self.watch("teacher"):
            sizes = self.solver.sizes(positions)
            limits = teaching * (sizes <= config.solver.teacher_size) * config.solver.teacher_margin
            puzzles = np.zeros(0, int)
            if teaching and config.puzzles.count:
                puzzles = pick_puzzles(config, sizes, rollout.values, self.rng)
            limits[puzzles] = 1
            lessons = teach(self.solver, positions, mask, limits)
        played = rollout.batch(lessons, config.ppo.gae_lambda, config.rollout.box_reward)
        batch = self.replay.mix(played, self.rng)
        if len(puzzles):
            theirs = Lessons._make(column[puzzles] for column in lessons)
            solved = Batch.of_lessons(positions.select(puzzles), mask[puzzles], theirs)
            batch += self.puzzles.mix(solved, self.rng)
        if teaching and config.drills.games:
            with self.watch("drills"):
                batch += drill(config, self.solver, self.rng)
        return batch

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
        outputs = predict_all(network, self.board, positions, mask)
        DivergedError.unless_finite("The network's output", *outputs)
        return Look(positions, self.games.to_play.copy(), mask, outputs)

    def _decide(self, network: nn.Module, starts: Games) -> Decision:
        """Choose in every game, play on to the next choice, and restart the games that end."""
        with self.watch("network"):
            look = self._look(network)
            choice = self.choose(self, network, look)
            own = self._let_opponents_choose(choice.lines)
        with self.watch("games"):
            before = self.games.margin
            steps = draw_to_next_choice(self.games, choice.lines, self.config.rollout.narrow)
        with self.watch("cutoffs"):
            margin, ended = self._settle()
        with self.watch("games"):
            result = np.sign(margin) * ended
            learners_result = result * (2 * self.opponent_seats - 1)
            self.pool.record(self.opponents[ended], (1 + learners_result[ended]) / 2)
            self._restart(np.flatnonzero(ended), starts)
        return Decision(look, choice, own, steps, margin - before, result, ended)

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
        kept = {"replay": self.replay.state(), "puzzles": self.puzzles.state()}
        own = {"rng": self.rng.bit_generator.state, "pool": self.pool.state()}
        return own | kept | self._arrays()

    def restore(self, state: dict[str, Any], network: nn.Module) -> None:
        self.rng.bit_generator.state = state["rng"]
        self.pool.restore(state["pool"], network)
        self.replay.restore(state.get("replay"))
        self.puzzles.restore(state.get("puzzles"))
        for name, array in self._arrays().items():
            array[:] = state[name].numpy()
