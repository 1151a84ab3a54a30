"""Scripted positions: the small positions of games that a script plays, which are cheap to get."""

import numpy as np
from torch import nn

from doublecross.agents.bots import GreedyBot
from doublecross.agents.solver import Solver
from doublecross.envs.choices import choices
from doublecross.envs.rules import Games, Positions
from doublecross.train.config.keys import TrainConfig
from doublecross.train.data.batch import Batch
from doublecross.train.data.source import Source
from doublecross.train.selfplay.starts import scripted_lines
from doublecross.train.selfplay.trajectory import Trajectory
from doublecross.train.supervision.labels import label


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


class ScriptedPositions(Source):
    """New ones for each update, wherever the network would have a choice."""

    def rows(self, trajectory: Trajectory, network: nn.Module, progress: float) -> Batch:
        config, solver = self.config, self.solver
        with self.watch("scripted_positions"):
            positions = scripted_positions(config, solver, self.rng)
            mask = choices(solver.board, positions.drawn, config.rollout.prune) > 0
            undecided = np.flatnonzero(mask.sum(1) > 1)
            positions, mask = positions.select(undecided), mask[undecided]
            limits = np.full(len(mask), config.supervision.margin)
            return label(solver, positions, mask, limits).batch(positions, mask)
