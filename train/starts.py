"""Where training games begin: mostly in mid-game, in positions that self-play would not reach."""

import numpy as np

from doublecross.agents.bots import GreedyBot, random_lines
from doublecross.envs.board import Board
from doublecross.envs.rules import WAIT, Games
from doublecross.train.config import StartsConfig

_LAPSES = 0.02  # a few careless lines leave the odd sacrifice behind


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
    lines = int((board.start_drawn == 0).sum())
    depths = np.minimum(np.round(rng.uniform(earliest, config.latest, count) * lines), lines - 1)
    depths *= rng.random(count) >= (1 - config.share) * ripe**2
    for depth in range(int(depths.max())):
        chosen, lapses = bot.choose(games), rng.random(count) < _LAPSES
        chosen[lapses] = random_lines(rng, games.drawn[lapses] == 0)
        games.draw(np.where(depth < depths, chosen, WAIT), may_wait=True)
    return games
