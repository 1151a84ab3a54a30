"""How easy a line is to answer."""

from typing import Any

import numpy as np

from doublecross.agents.solver.batch import Solver
from doublecross.agents.solver.margins import UNSOLVED
from doublecross.core.types import Array
from doublecross.envs.choices import after_each, choices
from doublecross.envs.rules import Games


def ease(solver: Solver, game: Games, lines: Array, **limits: Any) -> Array:
    """[K] for each of one game's lines, the share of the opponent's replies that keep its result.

    A reply that is not solved within the limits counts as right.
    """
    after = after_each(game, lines)
    replies = choices(game.board, after.drawn, prune=True)
    replies[after.to_play == game.to_play] = 0
    results = solver.line_margins(after.positions(), replies, clip=1, **limits)
    right = (results == results.max(1, keepdims=True)) | (results == UNSOLVED)
    return np.asarray(((right * replies).sum(1) + 1e-6) / (replies.sum(1) + 1e-6))
