"""Moves as people type them: `1. a1-b1 2. b2-c2`, after a heading that may name the board."""

import itertools
import re

from doublecross.envs.notation import column_number, split_moves
from doublecross.envs.records.transcript import Move, Transcript, extent, filled, rows_of

_DOT = r"([a-z]{1,2})([0-9]{1,2})"
_LINE = re.compile(rf"\b{_DOT}\s{{0,9}}[-–]?\s{{0,9}}{_DOT}\b")
_MISTYPED = re.compile(rf"([0-9]{{1,9}}[.)] *)?{_DOT} ?[-–]")  # a move, and not to be skipped
_BOARD = re.compile(r"\b([0-9]{1,9} ?[x×] ?[0-9]{1,9}(?: ?dots| ?boxes)?|tri[0-9]{1,9})\b")
_SCORE = re.compile(r"\b([0-9]{1,4}):([0-9]{1,4})$")
_COMMENT = re.compile(r"\{[^{}]*\}|\([^()]*\)|[!?]")


def _is_heading(row: str) -> bool:
    numbers = split_moves(row)
    is_numbers = bool(numbers) and all(map(str.isdigit, numbers))
    return not (is_numbers or _LINE.search(row) or _MISTYPED.match(row))


def matches(text: str) -> bool:
    return not all(_is_heading(row.lower()) for row in rows_of(text))


def read(text: str) -> Transcript:
    rows = list(rows_of(text.lower()))
    heading = list(itertools.takewhile(_is_heading, rows))
    body = _COMMENT.sub(" ", " ".join(rows[len(heading) :]))
    board = _BOARD.search(" ".join(heading)) or _BOARD.match(body)
    body = re.sub(rf"^{_BOARD.pattern}\s*:?", "", body).rstrip()
    score = _SCORE.search(body)
    moves = split_moves(_SCORE.sub("", body))
    dots = ((int(row) - 1, column_number(column)) for column, row in re.findall(_DOT, body))
    return Transcript(
        [Move(move) for move in moves],
        board[1] if board else None,
        usual_board=filled(*extent(dots), len(moves)) or Transcript.usual_board,
        score=(int(score[1]), int(score[2])) if score else None,
    )
