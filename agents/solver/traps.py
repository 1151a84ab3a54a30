"""How easy a line is to answer."""

from typing import Any

import numpy as np

from doublecross.agents.solver.batch import Solver
from doublecross.agents.solver.margins import UNSOLVED
from doublecross.core.types import Array
from doublecross.envs.choices import choices, draw_to_next_choice
from doublecross.envs.rules import Games


def ease(solver: Solver, game: Games, lines: Array, **limits: Any) -> Array:
    """[K] for each of one game's lines, the share of the opponent's replies that keep its result.

    A reply that is not solved within the limits counts as right.
    """
    after = game.select(np.zeros(len(lines), int))
    draw_to_next_choice(after, lines, narrow=True)
    replies = choices(game.board, after.drawn, narrow=True)
    replies[after.to_play == game.to_play] = 0
    results = solver.line_margins(after.positions(), replies, clip=1, **limits)
    right = (results == results.max(1, keepdims=True)) | (results == UNSOLVED)
    return np.asarray(((right * replies).sum(1) + 1e-6) / (replies.sum(1) + 1e-6))
