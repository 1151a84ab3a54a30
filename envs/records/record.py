"""The game record: one JSON object that replays. A `.jsonl` file holds one on each line."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from doublecross.core.errors import InputError, one_of
from doublecross.core.files import (
    check_version,
    json_lines,
    parse_json,
    read_text,
    write_atomically,
)
from doublecross.core.types import PathLike
from doublecross.envs.board import Board, Rules
from doublecross.envs.notation import line_names
from doublecross.envs.position import Position
from doublecross.envs.render import NAMES

VERSION = 1
MAX_BYTES = 256 << 20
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
        return cls(position.board, tuple(position.moves), players)

    def replay(self) -> Position:
        return Position(self.board, self.moves)

    def to_json(self) -> str:
        names = line_names(self.board)
        fields = {"version": VERSION, "board": self.board.name, **self.board.rules}
        fields |= {"players": self.players, "moves": [names[line] for line in self.moves]}
        return json.dumps(fields | {"forfeit": self.forfeit})

    @classmethod
    def from_json(cls, text: str, source: object = "The record") -> Self:
        fields = parse_json(text, source)
        if isinstance(fields, dict):
            fields = {key.strip().lower(): value for key, value in fields.items()}
        if not isinstance(fields, dict) or not {"board", "moves"} <= fields.keys():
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
        names = str(players[0]), str(players[1])
        return cls(position.board, tuple(position.moves), names, str(forfeit) if forfeit else None)

    def save(self, path: PathLike) -> None:
        write_atomically(path, self.to_json() + "\n")

    @classmethod
    def load(cls, path: PathLike, game: int = 1) -> Self:
        """Read a record, or game number `game` of a `.jsonl` file."""
        many = Path(path).suffix.lower() == ".jsonl"
        count = 0
        for text in json_lines(path, MAX_BYTES) if many else [read_text(path, MAX_BYTES)]:
            count += 1
            if count == game:
                return cls.from_json(text, path)
        raise InputError(f"{path} has no game {game}: it holds {count}.")
