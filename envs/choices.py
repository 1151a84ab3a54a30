"""The lines worth choosing among, and playing on to where there is more than one."""

import numpy as np

from doublecross.core.types import Array
from doublecross.envs.board import Board
from doublecross.envs.chains import pruned_mask
from doublecross.envs.rules import WAIT, Games


def choices(board: Board, drawn: Array, prune: bool) -> Array:
    """[N, L] the lines that a network chooses among."""
    return pruned_mask(board, drawn) if prune else 1 - drawn


def draw_to_next_choice(games: Games, lines: Array, prune: bool) -> int:
    """Draw the lines, then any that leave no choice. Return how many were drawn in all."""
    moving = np.arange(len(games))
    drawn = 0
    while len(moving):
        games.draw(lines, may_wait=True)
        drawn += len(moving)
        mask = choices(games.board, games.drawn[moving], prune)
        forced = mask.sum(1) == 1
        moving = moving[forced]
        lines = np.full(len(games), WAIT)
        lines[moving] = mask[forced].argmax(1)
    return drawn


def after_each(game: Games, lines: Array) -> Games:
    """Return one game once for each of `lines`, played on from it to the next choice."""
    after = game.select(np.zeros(len(lines), int))
    draw_to_next_choice(after, lines, prune=True)
    return after
