"""The game record: our own JSON object, and the way to and from every other format."""

import contextlib
import itertools
import json
import re
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self, Unpack

from doublecross.core.checks import as_whole
from doublecross.core.errors import IllegalLineError, InputError, argument, one_of
from doublecross.core.files import (
    check_version,
    decode,
    json_lines,
    parse_json,
    read_bytes,
    write_atomically,
)
from doublecross.core.types import PathLike
from doublecross.envs.board import Board, Rules, make_board
from doublecross.envs.notation import Moves, line_names, line_number, listed_moves
from doublecross.envs.position import Position
from doublecross.envs.records.formats import (
    FORMATS,
    MAX_CHARACTERS,
    WRITERS,
    check_has_moves,
    format_of,
    may_be_dabble,
    without_comments,
)
from doublecross.envs.records.transcript import lower_keys, plain_text
from doublecross.envs.render.text import NAMES

VERSION = 2  # which adds `opening`. A record that has none is written as version 1.
MAX_BYTES = 256 << 20
_CHAMPIONSHIP = re.compile(rb'(?i)"game"\s*:')  # whose programs run on Chinese Windows
_KEYS = ("version", "board", *Rules.__annotations__, "players", "moves", "forfeit", "opening")


@dataclass(frozen=True)
class Record:
    """Who played, on what, and the lines in order."""

    board: Board
    moves: tuple[int, ...]
    players: tuple[str, str] = NAMES
    forfeit: str | None = None  # who lost the unfinished game, and why
    # How many of the first lines were random, and not the players' own.
    opening: int = field(default=0, compare=False)

    @classmethod
    def of(cls, position: Position, players: tuple[str, str] = NAMES) -> Self:
        """Return the record of a position's game, between players with these names."""
        return cls(position.board, tuple(position.moves), players)

    def replay(self) -> Position:
        """Return the position after the last move."""
        return Position(self.board, self.moves)

    @property
    def winner(self) -> int | None:
        """The seat that won, by boxes or by a forfeit. None for a draw or an unfinished game."""
        if not self.forfeit:
            return self.replay().winner
        named = [len(name) * f"{self.forfeit} ".startswith(f"{name} ") for name in self.players]
        return 1 - self.replay().to_play if named[0] == named[1] else int(named[0] > named[1])

    def to_json(self) -> str:
        """Return the record in our own format, on one line."""
        names = line_names(self.board)
        fields = {
            "version": VERSION if self.opening else 1,
            "board": self.board.name,
            **self.board.rules,
        }
        fields |= {"players": self.players, "moves": [names[line] for line in self.moves]}
        opening = {"opening": self.opening} if self.opening else {}
        return json.dumps(fields | {"forfeit": self.forfeit} | opening)

    @classmethod
    def from_json(cls, text: str, source: object = "The record") -> Self:
        """Read our own format. `source` is what an error calls the text."""
        fields = lower_keys(parse_json(text, source))
        if "prompt" in fields:
            raise InputError(f"{source} is from a text dataset. Make one whose name ends in .npz.")
        if not {"board", "moves"} <= fields.keys():
            raise InputError(f"{source} is not a game record: it needs a board and moves.")
        check_version(fields.get("version", VERSION), VERSION, source)
        players = fields.get("players", NAMES)
        forfeit = fields.get("forfeit")
        try:
            for key in fields:
                one_of("key", key, _KEYS)
            if not isinstance(fields["moves"], list | str):
                raise InputError("moves must be a list of lines.")
            if not isinstance(players, list | tuple) or len(players) != 2:
                raise InputError("players must be a list of two names.")
            rules: Any = {key: fields[key] for key in Rules.__annotations__ if key in fields}
            board = make_board(fields["board"], **rules)
            moves = _legal(board, fields["moves"])
            opening = as_whole("opening", fields.get("opening", 0))
        except InputError as error:
            raise InputError(f"{source}: {error}") from None
        names = plain_text(players[0]), plain_text(players[1])
        return cls(board, moves, names, plain_text(forfeit) if forfeit else None, opening)

    def to_text(self, format: str = "json") -> str:
        """Write the game as `json`, `littlegolem` or `championship`. Only `json` has a forfeit."""
        format = one_of("format", format, ["json", *WRITERS])
        if format == "json":
            return self.to_json() + "\n"
        if not self.board.classic or self.board.start != "empty":
            raise InputError(f"The {format} format has no variants, so cannot hold {self.board}.")
        if format == "littlegolem" and not self.moves:
            raise InputError("The littlegolem format needs a move. Use json for an empty game.")
        return WRITERS[format](self.replay(), self.players)

    def save(self, path: PathLike, format: str = "json") -> None:
        """Write a file, in one of the formats of `to_text`."""
        write_atomically(path, self.to_text(format))

    @classmethod
    def from_text(
        cls,
        text: str,
        game: int = 1,
        board: str | Board | None = None,
        source: object = "The text",
        *,
        format: str | None = None,
        **rules: Unpack[Rules],
    ) -> Self:
        """Read game number `game`. `board`, `rules` and `format` say what the text does not."""
        text = text.removeprefix("\ufeff")
        name = format_of(text, source, format)
        one = _pick(_games_of(text, name), game, source)
        record = cls._read(one, name, source, board, rules, alone=len(one) == len(text))
        if format is None and may_be_dabble(one, source):
            doubt = f"{source}: It was read as KSquares', and may be Dabble's"
            warnings.warn(f"{doubt}. If so, add {argument('format', 'dabble')}", stacklevel=2)
        stated = record.board
        wanted = make_board(board or stated)
        if wanted.name != stated.name or make_board(stated, **rules) is not stated:
            raise InputError(f"{source} has its own board, {stated}. Leave yours out.")
        return record

    @classmethod
    def _read(
        cls, text: str, name: str, source: object, board: Any, rules: Any, alone: bool
    ) -> Self:
        """Read one game in a known format. It may be `alone`, or one of its file's several."""
        if (kind := FORMATS[name]).read is None:
            return cls.from_json(text, source)
        try:
            if len(text) > MAX_CHARACTERS and not kind.is_json:
                raise InputError(f"One game has at most {MAX_CHARACTERS:,} characters.")
            said = kind.read(text)
            variant = make_board(said.board or board or said.usual_board, **rules | said.rules)
            position = said.replay(variant)
        except InputError as error:
            raise type(error)(f"{source}: {error}") from None
        if alone or name != "littlegolem":  # whose downloads have empty games
            check_has_moves(name, said, text, source)
        return cls(position.board, tuple(position.moves), said.players, said.forfeit(position))

    @classmethod
    def load_all(cls, path: PathLike, board: str | None = None) -> Iterator[Self]:
        """Yield every game of a file. `board` is for a list of moves that states none."""
        lines = Path(path).suffix.lower() == ".jsonl"
        texts = (
            json_lines(path, MAX_BYTES) if lines else [text_of(read_bytes(path, MAX_BYTES), path)]
        )
        number = 0
        for text in texts:
            name = format_of(text, path)
            for one in _games_of(text, name):
                source = f"Game {(number := number + 1)} of {path}"
                usual = board if name in ("list", "table") else None
                yield cls._read(one, name, source, usual, {}, alone=len(one) == len(text))
        if not number:
            raise InputError(f"{path} is not a game record: it is empty.")

    @classmethod
    def load(
        cls,
        path: PathLike,
        game: int = 1,
        board: str | Board | None = None,
        *,
        format: str | None = None,
        **rules: Unpack[Rules],
    ) -> Self:
        """Read a game from a file in any format that we know.

        Args:
            path: The file. One that ends in `.jsonl` has a game on each line.
            game: Which of the file's games to read, counting from 1.
            board: The board, where the file does not state it.
            format: The format, where the content leaves it open.
            **rules: The rules, where the file does not state them.

        Raises:
            InputError: Some part of the game cannot be understood, or breaks the rules.
        """
        if Path(path).suffix.lower() == ".jsonl":
            text = _pick(json_lines(path, MAX_BYTES), game, path)
            return cls.from_text(text, 1, board, path, format=format, **rules)
        return cls.from_bytes(
            read_bytes(path, MAX_BYTES), game, board, path, format=format, **rules
        )

    @classmethod
    def from_bytes(
        cls,
        data: bytes,
        game: int = 1,
        board: str | Board | None = None,
        source: PathLike = "The file",
        *,
        format: str | None = None,
        **rules: Unpack[Rules],
    ) -> Self:
        """Read what a file holds, in Unicode or in the encoding of its format's programs."""
        text = text_of(data, source, format)
        if Path(source).suffix.lower() == ".jsonl":
            text, game = _pick(filter(str.strip, text.split("\n")), game, source), 1
        return cls.from_text(text, game, board, source, format=format, **rules)


def text_of(data: bytes, source: PathLike, format: str | None = None) -> str:
    try:
        text = decode(data, source, "gb18030" if _CHAMPIONSHIP.search(data) else "cp1252")
    except InputError:
        raise InputError(
            f"{source} is not a game record, or not in UTF-8. If it is text, save it as UTF-8."
        ) from None
    # A Chinese name also passes for Windows-1252, as a run of accents and signs.
    unclear = len(text) == len(data) and re.search(rb"[\x80-\xff]{2}", data)
    if unclear and format_of(text, source, format) in ("json", "littlegolem"):
        raise InputError(
            f"{source} is not in UTF-8, and its encoding is unclear. Save it as UTF-8."
        )
    return text


def count_games(data: bytes, source: str) -> int:
    text = text_of(data, source)
    if source.lower().endswith(".jsonl"):
        return sum(1 for row in text.split("\n") if row.strip())
    return sum(1 for _ in _games_of(text, format_of(text, source)))


def _games_of(text: str, format: str) -> Iterable[str]:
    kind = FORMATS[format]
    return kind.split(without_comments(text) if kind.is_json else text)


def _legal(board: Board, moves: Moves) -> tuple[int, ...]:
    """Any open lines make a game, in any order. Only a fault needs a replay, to name its move."""
    with contextlib.suppress(IllegalLineError):
        some = itertools.islice(listed_moves(moves), board.line_count + 1)
        lines = [line_number(board, move) for move in some]
        if len(set(lines)) == len(lines) and not board.start_drawn[lines].any():
            return tuple(lines)
    return tuple(Position(board, moves).moves)


def _pick(games: Iterable[str], game: int, source: object) -> str:
    count = 0
    for count, text in enumerate(games, 1):
        if count == game:
            return text
    raise InputError(f"{source} has no game {game}: it holds {count}.")
