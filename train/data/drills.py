"""Drills: the small positions of scripted games, solved."""

import numpy as np

from doublecross.agents.bots import GreedyBot
from doublecross.agents.solver import Solver
from doublecross.envs.choices import choices
from doublecross.envs.rules import Games, Positions
from doublecross.train.config import TrainConfig
from doublecross.train.data.batch import Batch
from doublecross.train.data.starts import scripted_lines
from doublecross.train.data.teacher import teach


def make_drills(config: TrainConfig, solver: Solver, rng: np.random.Generator) -> Positions:
    """Play scripted games, and return their positions from `teacher_size` down to `smallest`.

    A game's later positions are cheap to solve, since the search of its first one passes them.
    """
    games = Games.new(solver.board, config.drills.games)
    largest = config.solver.teacher_size
    bot = GreedyBot(solver.board, int(rng.integers(1 << 63)))
    found = []
    while len(games):
        sizes = solver.sizes(games.positions())
        going = sizes >= min(config.drills.smallest, largest)
        found.append(games.positions(going & (sizes <= largest)))
        games.draw(scripted_lines(bot, games, rng))
        games = games.select(going & ~games.over)
    return Positions.join(found)


def drill(config: TrainConfig, solver: Solver, rng: np.random.Generator) -> Batch:
    """Return the teacher's lessons on new drills, where the network would have a choice."""
    positions = make_drills(config, solver, rng)
    mask = choices(solver.board, positions.drawn, config.rollout.narrow)
    undecided = np.flatnonzero(mask.sum(1) > 1)
    positions = positions.select(undecided)
    mask = mask[undecided]
    limits = np.full(len(mask), config.solver.teacher_margin)
    return Batch.of_lessons(positions, mask, teach(solver, positions, mask, limits))
