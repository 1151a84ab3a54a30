"""A position that is known by its lines alone, as OpenSpiel's string or a typed board gives it."""

import re
from typing import Self, Unpack

import numpy as np

from doublecross.core.errors import InputError, argument, one_of
from doublecross.envs.board import Board, Rules, make_board
from doublecross.envs.position import Position
from doublecross.envs.records.typed import read_board
from doublecross.envs.render.text import NAMES, initials


class Snapshot(Position):
    """A position with no history, whose closed boxes need have no owners.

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
            raise InputError(f"A score needs the mover too. Add {argument('to_play', 'A')}, or B.")
        self.names = NAMES
        self.score_known = score is not None or not closed
        self.mover_known = to_play is not None
        self.games.drawn[:] = played.drawn
        self.games.score[:] = score or (0, 0)
        self.games.to_play[:] = to_play or 0

    @classmethod
    def read(
        cls,
        text: str,
        board: str | Board | None = None,
        *,
        score: tuple[int, int] | None = None,
        to_play: str | None = None,
        **rules: Unpack[Rules],
    ) -> Self:
        """Read OpenSpiel's string or a typed board. `to_play` is A, B or a mark on that board."""
        if re.fullmatch(r"[0-9\s]*", text):
            return cls(text, board or "5x5", score=score, to_play=_seat(to_play, NAMES), **rules)
        typed = read_board(text)
        if make_board(board or typed.board).name != typed.board.name:
            raise InputError(
                f"The typed board is {typed.board}, not {board}. Leave {argument('board')} out."
            )
        marks = initials(typed.names) if typed.names else _by_seat(set(typed.marks) - {""})
        boxes = np.array([[mark == own for mark in typed.marks] for own in marks])
        marked = np.array(typed.marks) != ""
        closed = typed.drawn[typed.board.cell_lines].all(1)
        if (marked & ~(closed & boxes.any(0))).any():
            raise InputError(f"Only a closed box has an owner, and that is {' or '.join(marks)}.")
        counted = (int(boxes[0].sum()), int(boxes[1].sum())) if (marked == closed).all() else None
        score = score or typed.score or counted
        if score and (boxes.sum(1) > score).any():
            raise InputError(
                f"The owners on the board do not fit a score of {score[0]}:{score[1]}."
            )
        seat = typed.to_play if to_play is None else _seat(to_play, marks)
        snapshot = cls(
            "".join(map(str, typed.drawn)), typed.board.name, score=score, to_play=seat, **rules
        )
        snapshot.games.boxes[0] = boxes
        snapshot.names = typed.names or marks
        return snapshot

    @property
    def over(self) -> bool:
        return bool(np.all(self.drawn))


def _by_seat(marks: set[str]) -> tuple[str, str]:
    """The first player's mark and the second's. Of unfamiliar ones, the earlier is the first's."""
    if len(marks) > 2:
        raise InputError(f"Two players own the boxes, not {', '.join(sorted(marks))}.")
    for pair in (NAMES, ("1", "2"), ("0", "1")):
        if marks <= set(pair):
            return pair
    first, second, *_ = *sorted(marks), NAMES[1]
    return first, second


def _seat(text: str | None, marks: tuple[str, str]) -> int | None:
    seats = {"a": 0, "b": 1, "0": 0, "1": 1} | {mark.lower(): k for k, mark in enumerate(marks)}
    return None if text is None else seats[one_of("mover", text, seats)]
