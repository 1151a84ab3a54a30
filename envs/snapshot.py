"""A position that is known by its lines alone, as OpenSpiel's string gives it."""

from typing import Unpack

import numpy as np

from doublecross.core.errors import InputError
from doublecross.envs.board import Board, Rules
from doublecross.envs.position import Position


class Snapshot(Position):
    """A position with no history, whose closed boxes have no owners.

    The score and the mover are those given, or those that the lines imply. Where the score is
    unknown, each side counts from 0, so that a margin is of the remaining boxes.
    """

    def __init__(
        self,
        text: str,
        board: str | Board = "5x5",
        *,
        score: tuple[int, int] | None = None,
        to_play: int | None = None,
        **rules: Unpack[Rules],
    ) -> None:
        played = Position.from_string(text, board, **rules)
        super().__init__(played.board)
        closed = sum(played.score)
        if score is not None and sum(score) != closed:
            raise InputError(f"The position has {closed} closed boxes, so the score must too.")
        if not (closed and self.board.extra_turn):  # the turn has passed after every line
            if to_play not in (None, played.to_play):
                raise InputError(f"After {len(played.moves)} lines, it is the other's turn.")
            to_play = played.to_play
        if score is not None and to_play is None and not played.over:
            raise InputError("A score needs the mover too. Add --to-play A or --to-play B.")
        self.score_known = score is not None or not closed
        self.mover_known = to_play is not None
        self.games.drawn[:] = played.drawn
        self.games.score[:] = score or (0, 0)
        self.games.to_play[:] = to_play or 0

    @property
    def over(self) -> bool:
        return bool(np.all(self.drawn))
