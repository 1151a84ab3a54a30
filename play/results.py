"""A person's results against the computer, for each opponent and board, kept in a JSON file."""

import json
from pathlib import Path
from typing import Annotated, Any

import filelock
import numpy as np
import platformdirs
from pydantic import BaseModel, Field, ValidationError

from doublecross.agents.names import LEVELS
from doublecross.core.errors import InputError
from doublecross.core.files import check_version, parse_json, read_text, write_atomically

VERSION = 2  # which added `helped`
_AS_LEVEL = {"easy": 1, "medium": 6, "hard": 10} | {name: k for k, name in enumerate(LEVELS, 1)}
_ODDS_A_LEVEL = 0.8  # as a logarithm: each level scores about 0.7 against the one below
_NEWCOMER, _DOUBT = 2, 2.5  # levels: what we expect of someone before any game, and how unsurely


_Count = Annotated[int, Field(ge=0, le=10**12)]


class _Row(BaseModel):
    opponent: str
    board: str
    wins: _Count = 0
    draws: _Count = 0
    losses: _Count = 0


class Results:
    """The file named holds results from before each person had a file of their own beside it.

    `helped` has the games with a hint or an undo, and `rows` all the others.
    """

    def __init__(self, path: Path | None = None) -> None:
        self.path = path or platformdirs.user_data_path("doublecross") / "results.json"
        self.rows, self.helped = self._read()

    def folder(self, kind: str) -> Path:
        return self.path.with_name(f"{self.path.stem}-{kind}")

    def of(self, person: str) -> "Results":
        return Results(self.folder("people") / f"{person}.json")

    @property
    def suggestion(self) -> str:
        """The level that these results make the likeliest to be an even match."""
        skills = np.arange(1, len(LEVELS) + 1)
        likelihood = -(((skills - _NEWCOMER) / _DOUBT) ** 2) / 2
        for row in self.rows:
            if level := _AS_LEVEL.get(row["opponent"]):
                odds = _ODDS_A_LEVEL * (skills - level)
                likelihood -= (row["wins"] + row["draws"] / 2) * np.logaddexp(0, -odds)
                likelihood -= (row["losses"] + row["draws"] / 2) * np.logaddexp(0, odds)
        return LEVELS[likelihood.argmax()]

    def _read(self) -> list[list[dict[str, Any]]]:
        if not self.path.exists():
            return [[], []]
        try:
            fields = parse_json(read_text(self.path), self.path)
            check_version(fields["version"], VERSION, self.path)
            tables = fields["results"], fields.get("helped", [])
            return [[_Row.model_validate(row).model_dump() for row in rows] for rows in tables]
        except (InputError, ValidationError, KeyError, TypeError) as error:
            cause = error if isinstance(error, InputError) else f"{self.path} holds no results."
            raise InputError(f"{cause} Move it away, or name another with --results.") from None

    def add(self, opponent: str, board: str, outcome: str, helped: bool = False) -> None:
        """Count one of `wins`, `draws` or `losses`. Another server may share the file."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with filelock.FileLock(self.path.with_name(f".{self.path.name}.lock")):
            self.rows, self.helped = self._read()
            rows = self.helped if helped else self.rows
            row = next((r for r in rows if (r["opponent"], r["board"]) == (opponent, board)), None)
            if row is None:
                rows.append(row := _Row(opponent=opponent, board=board).model_dump())
            row[outcome] += 1
            fields = {"version": VERSION, "results": self.rows, "helped": self.helped}
            write_atomically(self.path, json.dumps(fields))
