"""Self-play: games go on from one update to the next, and a trajectory records their decisions."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from torch import nn

from doublecross.core.errors import InputError
from doublecross.core.stopwatch import Stopwatch
from doublecross.core.types import Array
from doublecross.envs.chains import line_facts
from doublecross.envs.choices import choices, draw_to_next_choice
from doublecross.envs.rules import WAIT, Games
from doublecross.train.config.boards import Solvers
from doublecross.train.config.keys import TrainConfig
from doublecross.train.selfplay.pool import SELF, Opponents, Pool
from doublecross.train.selfplay.starts import make_starts, stagger
from doublecross.train.selfplay.trajectory import Look, Step, Trajectory, estimate

_SURE = 0.9  # a value beyond this may end a game
Choice = tuple[Array, Mapping[str, Array]]  # a line for each game, and arrays to record
Act = Callable[[nn.Module, Sequence[Look], Sequence[np.random.Generator]], Sequence[Choice]]


def collect(
    plays: Sequence["SelfPlay"], act: Act, network: nn.Module, progress: float
) -> list[Trajectory]:
    """Let `act` make `rollout.length` decisions in every game, on all the boards together."""
    config, watch = plays[0].config, plays[0].watch
    with watch("games"):
        starts = [play.new_starts(progress) for play in plays]
    history = []
    for _ in range(config.rollout.length):
        with watch("network"):
            looks = [play.look() for play in plays]
            chosen = act(network, looks, [play.rng for play in plays])
        history.append(list(map(SelfPlay.step, plays, looks, chosen, starts)))
    with watch("network"):
        looks = [play.look() for play in plays]
        last = looks, [play.learners_turn() for play in plays], estimate(network, looks)
        return list(map(Trajectory.of, zip(*history, strict=True), *last))


class SelfPlay:
    """One rank's games on one board. The pool has `opponents`, and the learner's past selves."""

    def __init__(
        self,
        config: TrainConfig,
        rng: np.random.Generator,
        solvers: Solvers,
        watch: Stopwatch,
        opponents: Opponents,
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
        self.lots = np.zeros(count, np.int64)  # that the opponents have drawn
        self.cut_off = np.zeros(count, bool)  # whether the solver will end the game
        self.may_resign = np.zeros(count, bool)
        self._forfeited: list[int] = []
        self._restart(np.arange(count), self.new_starts(0))
        stagger(self.games, rng)

    def new_starts(self, progress: float) -> Games:
        return make_starts(self.board, self.config.starts, len(self.games), progress, self.rng)

    def look(self) -> Look:
        positions = self.games.positions()
        return positions, choices(self.board, positions.drawn, self.config.rollout.prune) > 0

    def step(self, look: Look, choice: Choice, starts: Games) -> Step:
        """Draw the chosen lines, or a pool opponent's where it is to move."""
        (positions, mask), (lines, recorded) = look, choice
        with self.watch("network"):
            lines = self._checked(lines, mask)
            own = self.learners_turn()
            self._let_opponents_choose(lines, ~own)
        outcome, drawn = self._play_on(lines, starts, recorded)
        return Step(
            positions, {"mask": mask, "lines": lines, "own": own, **outcome}, recorded, drawn
        )

    def _checked(self, lines: Any, mask: Array) -> Array:
        legal = self.games.legal_lines(lines).copy()
        if not mask[np.arange(len(legal)), legal].all():
            raise InputError("The algorithm's act chose a line outside the mask that it was given.")
        return legal

    def learners_turn(self) -> Array:
        """[N] whether the learner is to choose, and not an opponent from the pool."""
        theirs = (self.opponents != SELF) & (self.games.to_play == self.opponent_seats)
        if self.config.pool.opening_only:
            theirs[theirs] = line_facts(self.board, self.games.drawn[theirs]).safe.any(1)
        return np.asarray(~theirs)

    def _let_opponents_choose(self, lines: Array, theirs: Array) -> None:
        """Overwrite the lines where it is their turn."""
        for opponent in np.unique(self.opponents[theirs]):
            which = np.flatnonzero(theirs & (self.opponents == opponent))
            player, games = self.pool.players[opponent], self.games.select(which)
            player.hold_lots(self.lots[which])
            chosen, faults = player.attempt(games)
            chosen = games.legal_lines(chosen, may_wait=bool(faults))
            lines[which] = np.where(chosen == WAIT, lines[which], chosen)
            self._forfeited += [which[game] for game in faults]

    def _play_on(
        self, lines: Array, starts: Games, recorded: Mapping[str, Array]
    ) -> tuple[dict[str, Array], int]:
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
            if self.config.rollout.resign_share and {"values", "margins"} <= recorded.keys():
                ended = ended | self._resign(outcome, recorded, ~ended & (self.opponents == SELF))
            self._restart(np.flatnonzero(ended), starts)
        return {name: array.astype(np.float32) for name, array in outcome.items()}, drawn

    def _resign(self, outcome: dict[str, Array], said: Mapping[str, Array], going: Array) -> Array:
        """End the games that the network is sure of, with its estimates as their outcome."""
        values = said["values"]
        sure = going & self.may_resign & (np.abs(values) > _SURE)
        outcome["rewards"] = np.where(sure, values.clip(-1, 1), outcome["rewards"])
        outcome["boxes"] = np.where(sure, said["margins"], outcome["boxes"])
        outcome["next_signs"] = outcome["next_signs"] * ~sure
        return np.asarray(sure)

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
        if self._forfeited:  # an opponent that fails to move loses by every box
            lost, self._forfeited = self._forfeited, []
            margin[lost] = np.where(self.opponent_seats[lost], 1, -1) * self.board.cell_count
            ended[lost] = True
        return margin, ended

    def _restart(self, which: Array, starts: Games) -> None:
        count = len(which)
        self.games.assign(which, starts.select(self.rng.integers(len(starts), size=count)))
        self.opponents[which], self.lots[which] = self.pool.draw(count)
        self.opponent_seats[which] = self.rng.integers(2, size=count)
        self.cut_off[which] = self.rng.random(count) < self.config.solver.cutoff_share
        self.may_resign[which] = self.rng.random(count) < self.config.rollout.resign_share

    def _arrays(self) -> dict[str, Array]:
        own = {"opponents": self.opponents, "seats": self.opponent_seats, "cut_off": self.cut_off}
        return self.games.arrays() | own | {"may_resign": self.may_resign, "lots": self.lots}

    def state(self) -> dict[str, Any]:
        """All that play depends on. The solver's table changes its speed, never its answers."""
        return {"rng": self.rng.bit_generator.state, "pool": self.pool.state(), **self._arrays()}

    def restore(self, state: dict[str, Any], network: nn.Module) -> None:
        self.rng.bit_generator.state = state["rng"]
        self.pool.restore(state["pool"], network)
        for name, array in self._arrays().items():
            array[:] = state[name]
