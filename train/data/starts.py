"""Positions that self-play would not reach: where games begin, and what drills are made of."""

import numpy as np

from doublecross.agents.bots import GreedyBot, random_lines
from doublecross.agents.solver import Solver
from doublecross.core.types import Array
from doublecross.envs.board import Board
from doublecross.envs.rules import WAIT, Games, Positions
from doublecross.train.config import StartsConfig, TrainConfig

_LAPSES = 0.02  # a few careless lines leave the odd sacrifice behind


def _scripted_lines(bot: GreedyBot, games: Games, rng: np.random.Generator) -> Array:
    lines, lapses = bot.choose(games), rng.random(len(games)) < _LAPSES
    lines[lapses] = random_lines(rng, games.drawn[lapses] == 0)
    return lines


def make_starts(
    board: Board, config: StartsConfig, count: int, progress: float, rng: np.random.Generator
) -> Games:
    """Return unfinished games, a share of them part played with safe random lines.

    An opening teaches nothing until the play after it is sound. So a run begins with late starts
    alone, and reaches the configured ones at the end of its warm-up.
    """
    games, bot = Games.new(board, count), GreedyBot(board, int(rng.integers(1 << 63)))
    ripe = min(1, progress / config.warmup) if config.warmup and config.share else 1
    earliest = np.interp(ripe, [0, 1], [(config.earliest + config.latest) / 2, config.earliest])
    total = int((board.start_drawn == 0).sum())
    depths = np.minimum(np.round(rng.uniform(earliest, config.latest, count) * total), total - 1)
    depths *= rng.random(count) >= (1 - config.share) * ripe**2
    for depth in range(int(depths.max())):
        lines = np.where(depth < depths, _scripted_lines(bot, games, rng), WAIT)
        games.draw(lines, may_wait=True)
    return games


def make_drills(config: TrainConfig, solver: Solver, rng: np.random.Generator) -> Positions:
    """Play scripted games, and return their positions from `teacher_size` down to `smallest`.

    A game's later positions are cheap to solve, since the search of its first one passes them.
    """
    games, largest = Games.new(solver.board, config.drills.games), config.solver.teacher_size
    bot, found = GreedyBot(solver.board, int(rng.integers(1 << 63))), []
    while len(games):
        sizes = solver.sizes(games.positions())
        going = sizes >= min(config.drills.smallest, largest)
        found.append(games.positions(going & (sizes <= largest)))
        games.draw(_scripted_lines(bot, games, rng))
        games = games.select(going & ~games.over)
    return Positions(*map(np.concatenate, zip(*found, strict=True)))
