"""Where self-play's games begin."""

import contextlib
import functools
from collections.abc import Callable

import numpy as np

from doublecross.agents.bots import GreedyBot
from doublecross.agents.player import random_lines
from doublecross.core.errors import InputError
from doublecross.core.jit import kernel
from doublecross.core.types import Array
from doublecross.envs.board import Board, make_board
from doublecross.envs.chains import closes, count_sides, is_safe, new_strings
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
    board: Board,
    config: StartsConfig,
    count: int,
    progress: float,
    rng: np.random.Generator,
    updates: int = 0,
) -> Games:
    """Return unfinished games, a share of them part played with safe random lines.

    An opening teaches nothing until the play after it is sound. So a run begins with late starts
    alone, and reaches the configured ones at the end of its warm-up. Where the safe lines run out
    too soon, `greedy` plays on, unless `safe_only` stops the start there.
    """
    games = Games.new(board, count)
    ripe = min(1, progress / config.warmup) if config.warmup and config.share else 1
    wide = updates / config.warmup_updates if config.warmup_updates and not config.warmup else ripe
    earliest = np.interp(wide, [0, 1], [(config.earliest + config.latest) / 2, config.earliest])
    total = board.move_count
    depths = np.minimum(np.round(rng.uniform(earliest, config.latest, count) * total), total - 1)
    depths *= rng.random(count) >= (1 - config.share) * ripe**2
    if config.border_share:
        bordered = np.flatnonzero(rng.random(count) < config.border_share)
        games.drawn[bordered] |= rng.choice(_borders(board), len(bordered))
        depths -= (games.drawn > board.start_drawn).sum(1)
    if config.safe_only:
        order = rng.permuted(np.tile(np.arange(board.line_count), (count, 1)), axis=1)
        _draw_safe_lines(
            games.drawn, games.to_play, order, depths, board.line_cells, board.cell_lines
        )
    else:
        bot = GreedyBot(board, int(rng.integers(1 << 63)))
        _draw(games, depths, lambda: scripted_lines(bot, games, rng))
    return games


@functools.cache
def _borders(board: Board) -> Array:
    """[K, L] the lines of the Swedish and the Icelandic start, where the board can have them."""
    lines = []
    for start in ("swedish", "icelandic"):
        with contextlib.suppress(InputError):
            lines.append(make_board(board, start=start).start_drawn)
    return np.array(lines)


def stagger(games: Games, rng: np.random.Generator) -> None:
    """Draw random lines in the games that have not begun, so that they are at every stage.

    All games on a board have as many moves. Left in step, they would show each update one phase.
    """
    (fresh,) = (games.drawn == games.board.start_drawn).all(1).nonzero()
    depths = np.zeros(len(games), int)
    depths[fresh] = np.arange(len(fresh)) * games.board.move_count // max(1, len(fresh))
    _draw(games, depths, lambda: random_lines(rng, games.drawn == 0))


def _draw(games: Games, depths: Array, choose: Callable[[], Array]) -> None:
    for depth in range(int(depths.max())):
        games.draw(np.where(depth < depths, choose(), WAIT), may_wait=True)


@kernel
def _draw_safe_lines(
    drawn: Array, to_play: Array, order: Array, depths: Array, line_cells: Array, cell_lines: Array
) -> None:
    """Draw those lines of each game's order that are safe, until it has its depth."""
    s = new_strings(line_cells, cell_lines)
    for game in range(len(drawn)):
        count_sides(s, drawn[game])
        count = 0
        for line in order[game]:
            safe = not drawn[game, line] and is_safe(s, line) and not closes(s, line)
            if safe and count < depths[game]:
                drawn[game, line] = 1
                count += 1
                for cell in line_cells[line]:
                    s.sides[cell] -= cell < len(cell_lines)
        to_play[game] = count % 2
