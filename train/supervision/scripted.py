"""Scripted positions: the small positions of games that a script plays, which are cheap to get."""

import numpy as np

from doublecross.agents.bots import GreedyBot
from doublecross.agents.solver import Solver
from doublecross.envs.choices import choices
from doublecross.envs.rules import Games, Positions
from doublecross.train.batch import Batch
from doublecross.train.config import TrainConfig
from doublecross.train.selfplay.starts import scripted_lines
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


def scripted_batch(config: TrainConfig, solver: Solver, rng: np.random.Generator) -> Batch:
    """Return new scripted positions where the network would have a choice, with their labels."""
    positions = scripted_positions(config, solver, rng)
    mask = choices(solver.board, positions.drawn, config.rollout.prune) > 0
    undecided = np.flatnonzero(mask.sum(1) > 1)
    positions = positions.select(undecided)
    mask = mask[undecided]
    limits = np.full(len(mask), config.supervision.margin)
    return label(solver, positions, mask, limits).batch(positions, mask)
