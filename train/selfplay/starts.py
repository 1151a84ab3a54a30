"""Where self-play's games begin."""

import numpy as np

from doublecross.agents.bots import GreedyBot
from doublecross.agents.player import random_lines
from doublecross.core.types import Array
from doublecross.envs.board import Board
from doublecross.envs.chains import line_facts
from doublecross.envs.rules import WAIT, Games
from doublecross.train.config.sections import StartsConfig

_LAPSES = 0.02  # a few careless lines leave the odd sacrifice behind


def scripted_lines(bot: GreedyBot, games: Games, rng: np.random.Generator) -> Array:
    """[N] the bot's lines, with a few lapses."""
    lines = bot.choose(games)
    lapses = rng.random(len(games)) < _LAPSES
    lines[lapses] = random_lines(rng, games.drawn[lapses] == 0)
    return lines


def make_starts(
    board: Board, config: StartsConfig, count: int, progress: float, rng: np.random.Generator
) -> Games:
    """Return unfinished games, a share of them part played with safe random lines.

    An opening teaches nothing until the play after it is sound. So a run begins with late starts
    alone, and reaches the configured ones at the end of its warm-up. Where the safe lines run out
    too soon, `greedy` plays on, unless `safe_only` stops the start there.
    """
    games = Games.new(board, count)
    bot = GreedyBot(board, int(rng.integers(1 << 63)))
    ripe = min(1, progress / config.warmup) if config.warmup and config.share else 1
    earliest = np.interp(ripe, [0, 1], [(config.earliest + config.latest) / 2, config.earliest])
    total = int((board.start_drawn == 0).sum())
    depths = np.minimum(np.round(rng.uniform(earliest, config.latest, count) * total), total - 1)
    depths *= rng.random(count) >= (1 - config.share) * ripe**2
    for depth in range(int(depths.max())):
        if config.safe_only:
            safe = line_facts(board, games.drawn).safe
            lines = np.where(safe.any(1), random_lines(rng, safe), WAIT)
        else:
            lines = scripted_lines(bot, games, rng)
        games.draw(np.where(depth < depths, lines, WAIT), may_wait=True)
    return games
