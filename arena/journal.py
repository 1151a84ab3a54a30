"""A tournament's finished games, appended as they come so that an interruption loses none."""

import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from doublecross.arena.config import TournamentConfig
from doublecross.arena.match import Match
from doublecross.configs.base import validate
from doublecross.core.errors import InputError
from doublecross.core.files import check_version, parse_json, write_atomically
from doublecross.core.lock import refuse_unless_empty
from doublecross.core.settings import differences

VERSION = 1


@dataclass(frozen=True)
class Leg:
    """A batch of the games between two players."""

    a: int
    b: int
    first_game: int
    match: Match
    mistakes: list[list[int]]  # for `a` and `b`: those made, and the chances to make one

    @property
    def key(self) -> tuple[int, int, int]:
        return self.a, self.b, self.first_game


class Journal:
    """`journal.jsonl`: a header, then a line for each leg."""

    def __init__(self, folder: Path, config: TournamentConfig, entrants: list[str]) -> None:
        self.path = folder / "journal.jsonl"
        self.config = config
        self.entrants = entrants

    def begin(self, resume: bool) -> list[Leg]:
        """Return the legs already played."""
        if resume and self.path.exists():
            return self._read()
        refuse_unless_empty(self.path.parent, "tournament")
        header = {"version": VERSION, "config": self.config.model_dump(), "entrants": self.entrants}
        write_atomically(self.path, json.dumps(header) + "\n")
        return []

    def _read(self) -> list[Leg]:
        *whole, torn = self.path.read_bytes().split(b"\n")
        rows = [parse_json(line.decode(errors="replace"), self.path) for line in whole]
        try:
            check_version(rows[0].get("version"), VERSION, self.path)
            before = validate(TournamentConfig, rows[0]["config"], self.path)
            changed = differences(before, self.config)
            if changed or rows[0]["entrants"] != self.entrants:
                what = changed[0] if changed else "other checkpoints"
                raise InputError(f"The tournament in {self.path.parent} has {what}. Keep it so.")
            legs = [self._leg(row) for row in rows[1:]]
        except (AttributeError, IndexError, KeyError, TypeError) as error:
            raise InputError(f"{self.path} is damaged. Start again in another folder.") from error
        os.truncate(self.path, self.path.stat().st_size - len(torn))
        return legs

    def _leg(self, row: dict[str, Any]) -> Leg:
        fields = row.pop("match")
        fields["moves"] = np.array(fields["moves"], np.int16)
        fields["margins"] = np.array(fields["margins"])
        fields["forfeits"] = {int(game): why for game, why in fields["forfeits"].items()}
        return Leg(**row, match=Match(self.config.variant, **fields))

    def append(self, legs: list[Leg]) -> None:
        with open(self.path, "a", encoding="utf-8", newline="\n") as file:
            for leg in legs:
                match = {key: value for key, value in vars(leg.match).items() if key != "board"}
                row = vars(leg) | {"match": match}
                print(json.dumps(row, default=np.ndarray.tolist, separators=(",", ":")), file=file)
            file.flush()
            os.fsync(file.fileno())
