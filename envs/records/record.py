"""The game record: our own JSON object, and the way to and from every other format."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self, Unpack

from doublecross.core.errors import InputError, one_of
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
from doublecross.envs.notation import line_names
from doublecross.envs.position import Position
from doublecross.envs.records.formats import (
    FORMATS,
    MAX_CHARACTERS,
    WRITERS,
    check_has_moves,
    format_of,
    warn_if_unsure,
    without_comments,
)
from doublecross.envs.records.transcript import lower_keys, plain_text
from doublecross.envs.render.text import NAMES

VERSION = 1
MAX_BYTES = 256 << 20
_CHAMPIONSHIP = re.compile(rb'(?i)"game"\s*:')  # whose programs run on Chinese Windows
_KEYS = ("version", "board", *Rules.__annotations__, "players", "moves", "forfeit")


@dataclass(frozen=True)
class Record:
    """Who played, on what, and the lines in order."""

    board: Board
    moves: tuple[int, ...]
    players: tuple[str, str] = NAMES
    forfeit: str | None = None  # who lost the unfinished game, and why

    @classmethod
    def of(cls, position: Position, players: tuple[str, str] = NAMES) -> Self:
        """Return the record of a position's game, between players with these names."""
        return cls(position.board, tuple(position.moves), players)

    def replay(self) -> Position:
        """Return the position after the last move."""
        return Position(self.board, self.moves)

    def to_json(self) -> str:
        """Return the record in our own format, on one line."""
        names = line_names(self.board)
        fields = {"version": VERSION, "board": self.board.name, **self.board.rules}
        fields |= {"players": self.players, "moves": [names[line] for line in self.moves]}
        return json.dumps(fields | {"forfeit": self.forfeit})

    @classmethod
    def from_json(cls, text: str, source: object = "The record") -> Self:
        """Read our own format. `source` is what an error calls the text."""
        fields = lower_keys(parse_json(text, source))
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
            position = Position(fields["board"], fields["moves"], **rules)
        except InputError as error:
            raise InputError(f"{source}: {error}") from None
        names = plain_text(players[0]), plain_text(players[1])
        return cls(
            position.board, tuple(position.moves), names, plain_text(forfeit) if forfeit else None
        )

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
        kind = FORMATS[name := format_of(text, source, format)]
        text = without_comments(text) if kind.is_json else text
        whole, text = text, _pick(kind.split(text), game, source)
        if kind.read is None:
            record = cls.from_json(text, source)
        else:
            try:
                if len(text) > MAX_CHARACTERS and not kind.is_json:
                    raise InputError(f"One game has at most {MAX_CHARACTERS:,} characters.")
                said = kind.read(text)
                all_rules: Any = rules | said.rules
                position = said.replay(
                    make_board(said.board or board or said.usual_board, **all_rules)
                )
            except InputError as error:
                raise type(error)(f"{source}: {error}") from None
            if len(text) == len(whole) or name != "littlegolem":  # its downloads have empty games
                check_has_moves(name, said, text, source)
            record = cls(
                position.board, tuple(position.moves), said.players, said.forfeit(position)
            )
            if format is None:
                warn_if_unsure(name, text, source)
        stated = record.board
        wanted = make_board(board or stated)
        if wanted.name != stated.name or make_board(stated, **rules) is not stated:
            raise InputError(f"{source} has its own board, {stated}. Leave yours out.")
        return record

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
        if Path(source).suffix.lower() == ".jsonl":
            text, game = _pick(filter(str.strip, text.split("\n")), game, source), 1
        return cls.from_text(text, game, board, source, format=format, **rules)


def _pick(games: Iterable[str], game: int, source: object) -> str:
    count = 0
    for count, text in enumerate(games, 1):
        if count == game:
            return text
    raise InputError(f"{source} has no game {game}: it holds {count}.")
