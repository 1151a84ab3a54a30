"""The options by which `solve` and `analyse` are told of a position or a game."""

import os
import re
from pathlib import Path
from typing import Annotated, Any

import typer

from doublecross.cli.common import given
from doublecross.core.files import read_text
from doublecross.envs import InputError, Position, Record
from doublecross.envs.records import trmph
from doublecross.envs.snapshot import Snapshot

Moves = Annotated[str | None, typer.Option(help="The lines drawn so far, like 3,17,a1-b1.")]
Typed = Annotated[
    str | None, typer.Option(help="A typed board or OpenSpiel's 0s and 1s, or a file of either.")
]
Score = Annotated[
    str | None, typer.Option(help="With --position: the boxes of A and of B, like 3:1.")
]
ToPlay = Annotated[str | None, typer.Option(help="With --position: the mover, A or B.")]
Format = Annotated[
    str | None, typer.Option(help="The record's format, such as dabble, where that is unclear.")
]
Game = Annotated[int, typer.Option(help="Which game, where a file holds many.")]


def read_subject(
    record: Path | None,
    game: int,
    moves: str | None,
    position: str | None,
    score: str | None,
    to_play: str | None,
    variant: dict[str, Any],
    format: str | None = None,
) -> Position | Record:
    if len(given(moves=moves, position=position, record=record)) > 1:
        raise InputError("Give one of --moves, --position and a record.")
    if trmph.matches(link := moves or (record.as_posix() if record else "")):
        return Record.from_text(link, game, source="The link", **variant)
    if position is None:
        played = (
            Record.load(record, game, format=format, **variant)
            if record
            else Position(moves=moves or "", **variant)
        )
        if given(score=score, to_play=to_play):
            raise InputError("--score and --to-play go with --position. Moves already tell both.")
        return played
    text = read_text(position) if os.path.exists(position) else position
    return Snapshot.read(text, score=_score(score), to_play=to_play, **variant)


def _score(text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    if not (match := re.fullmatch(r"\s*(\d{1,4})\s*[-–:, ]\s*(\d{1,4})\s*", text)):
        raise InputError(f"Write --score as A's boxes and then B's, like 3:1, not {text!r}.")
    return int(match[1]), int(match[2])
