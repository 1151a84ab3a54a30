"""A person's results against the computer, for each opponent and board, kept in one JSON file."""

import json
from pathlib import Path
from typing import Any

import filelock
import platformdirs
from pydantic import BaseModel, ValidationError

from doublecross.core.errors import InputError
from doublecross.core.files import check_version, parse_json, read_text, write_atomically

VERSION = 1


class _Row(BaseModel):
    opponent: str
    board: str
    wins: int = 0
    draws: int = 0
    losses: int = 0


class Results:
    def __init__(self, path: Path | None = None) -> None:
        self.path = path or platformdirs.user_data_path("doublecross") / "results.json"
        self.rows = self._read()

    def _read(self) -> list[dict[str, Any]]:
        if not self.path.exists():
            return []
        try:
            fields = parse_json(read_text(self.path), self.path)
            check_version(fields["version"], VERSION, self.path)
            return [_Row.model_validate(row).model_dump() for row in fields["results"]]
        except (InputError, ValidationError, KeyError, TypeError) as error:
            cause = error if isinstance(error, InputError) else f"{self.path} holds no results."
            raise InputError(f"{cause} Move it away, or name another with --results.") from None

    def add(self, opponent: str, board: str, outcome: str) -> None:
        """Count one of `wins`, `draws` or `losses`. Another server may share the file."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with filelock.FileLock(self.path.with_name(f".{self.path.name}.lock")):
            rows = {(row["opponent"], row["board"]): row for row in self._read()}
            new = _Row(opponent=opponent, board=board).model_dump()
            rows.setdefault((opponent, board), new)[outcome] += 1
            self.rows = list(rows.values())
            write_atomically(self.path, json.dumps({"version": VERSION, "results": self.rows}))
