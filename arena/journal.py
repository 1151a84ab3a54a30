"""A tournament's finished games, appended as they come so that an interruption loses none."""

import json
import os
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import NonNegativeFloat, NonNegativeInt

from doublecross.agents.migrations import current_names
from doublecross.agents.names import LEVELS, TIERS, runs_code, split_name
from doublecross.agents.player import Player
from doublecross.arena.config import TournamentConfig
from doublecross.arena.match import Match
from doublecross.configs.base import validate
from doublecross.core.checks import as_integers
from doublecross.core.errors import InputError, argument
from doublecross.core.files import check_version, parse_json, write_atomically
from doublecross.core.lock import refuse_unless_empty
from doublecross.core.settings import Section, differences

VERSION = 2  # in version 1, each pair had openings of its own
_FILE = "journal.jsonl"
Key = tuple[int, int, int]  # of a leg: its two players, and its first game
_Counts = tuple[NonNegativeInt, NonNegativeInt]


@dataclass(frozen=True)
class Leg:
    """A batch of the games between two players."""

    a: int
    b: int
    first_game: int
    match: Match
    mistakes: list[list[int]]  # for `a` and `b`: those made, and the chances to make one

    @property
    def key(self) -> Key:
        return self.a, self.b, self.first_game


class _StoredMatch(Section):
    moves: Any
    opening: NonNegativeInt
    margins: Any
    seconds: tuple[NonNegativeFloat, NonNegativeFloat]
    choices: _Counts
    forfeits: dict[int, str]


class _StoredLeg(Section):
    a: int
    b: int
    first_game: int
    match: _StoredMatch
    mistakes: tuple[_Counts, _Counts]


def start_again(folder: Path) -> None:
    """Discard a tournament's games, so that resuming plays a new one. Other files stay."""
    if (folder / _FILE).exists():
        write_atomically(folder / _FILE, "")


class Journal:
    """`journal.jsonl`: a header, then a line for each leg."""

    def __init__(self, folder: Path, config: TournamentConfig, field: list[Player]) -> None:
        self.path = folder / _FILE
        self.config = config
        self.version = VERSION
        self.entrants = [player.name.strip() for player in field]
        self.sources = [dict(player.sources) for player in field]

    def begin(self, resume: bool, plan: dict[Key, int]) -> list[Leg]:
        """Return the legs already played. `plan` has the number of games that each should hold."""
        if not (resume and self.path.exists()):
            refuse_unless_empty(self.path.parent, "tournament")
        elif self.path.stat().st_size:  # an empty one has been left by `start_again`
            return self._read(plan)
        header = {
            "version": VERSION,
            "config": self.config.model_dump(),
            "entrants": self.entrants,
            "sources": self.sources,
        }
        write_atomically(self.path, json.dumps(header) + "\n")
        return []

    def _read(self, plan: dict[Key, int]) -> list[Leg]:
        legs = []
        with open(self.path, "r+b") as file:
            self._check_header(last := file.readline())
            for number, line in enumerate(file, 2):
                try:
                    if line.strip():
                        legs.append(self._leg(line, plan))
                except ValueError as error:
                    if line.endswith(b"\n"):
                        raise InputError(
                            f"Line {number} of {self.path} is damaged. Delete that line, and "
                            f"{argument('resume', True)} will play its games again."
                        ) from error
                    file.truncate(file.tell() - len(line))  # a kill in mid-write left it
                    return legs
                last = line
            if not last.endswith(b"\n"):
                file.write(b"\n")
        return legs

    def _check_header(self, line: bytes) -> None:
        header = parse_json(line, f"The first line of {self.path}")
        folder = self.path.parent
        try:
            check_version(header.get("version"), VERSION, self.path)
            self.version = int(float(header["version"]))
            players = {"players": current_names(header["config"]["players"])}
            before = validate(TournamentConfig, header["config"] | players, self.path)
            changed = differences(before, self.config, ("players",))
            if len(before.players) != len(self.config.players) or not all(
                was == now or _has_path(now)
                for was, now in zip(before.players, self.config.players, strict=True)
            ):
                changed.append(f"players={before.players}, not {self.config.players}")
            if changed or len(header["entrants"]) != len(self.entrants):
                what = changed[0] if changed else "other checkpoints"
                raise InputError(f"The tournament in {folder} has {what}. Keep it so.")
            sources = header.get("sources") or [{}] * len(self.entrants)  # release 0.1.0 had none
            for number, (name, files) in enumerate(zip(header["entrants"], sources, strict=False)):
                self._check_entrant(number, current_names(name.strip()), files)
        except (AttributeError, KeyError, TypeError) as error:
            raise InputError(f"{self.path} is damaged. Start again in another folder.") from error

    def _check_entrant(self, number: int, name: str, files: dict[str, str]) -> None:
        """Refuse a player that is not the one that began. Its files may have moved since."""
        folder = self.path.parent
        now = self.sources[number]
        replaced = [path for path, digest in files.items() if digest not in now.values()]
        changed = replaced and name == self.entrants[number]
        if changed and set(replaced) <= {*TIERS, *LEVELS}:
            # Only an upgrade changes these, so nobody can put them back.
            warnings.warn(
                f"This release has a newer {replaced[0]} than the one that began the tournament in "
                f"{folder}. Its games so far are kept, and the newer one plays any that are left.",
                stacklevel=2,
            )
            return
        if changed:
            raise InputError(
                f"{replaced[0]} has changed since the tournament in {folder} began, so two players "
                f"would share one rating. Put it back, or use another {argument('out')}."
            )
        renamed = _without_paths(name, files) != _without_paths(self.entrants[number], now)
        if replaced or (renamed and name != self.entrants[number]):
            raise InputError(
                f"The tournament in {folder} has other checkpoints or players: {name}, not "
                f"{self.entrants[number]}. Keep it so."
            )

    def _leg(self, line: bytes, plan: dict[Key, int]) -> Leg:
        """Read a line, and replay its games. Whatever is wrong with it raises a `ValueError`."""
        board = self.config.variant
        row = _StoredLeg.model_validate_json(line)
        stored = row.match
        key = (row.a, row.b, row.first_game)
        games = plan.get(key, -1)
        columns = stored.opening + board.line_count
        match = Match(
            board,
            moves=as_integers("moves", stored.moves, columns, games, columns).astype(np.int16),
            opening=stored.opening,
            margins=as_integers("margins", stored.margins, board.cell_count, games),
            seconds=list(stored.seconds),
            choices=list(stored.choices),
            forfeits=stored.forfeits,
        )
        if not match.adds_up():
            raise InputError("These moves do not give these results.")
        return Leg(*key, match, [list(counts) for counts in row.mistakes])

    def append(self, legs: list[Leg]) -> None:
        with open(self.path, "a", encoding="utf-8", newline="\n") as file:
            for leg in legs:
                match = {key: value for key, value in vars(leg.match).items() if key != "board"}
                row = vars(leg) | {"match": match}
                print(json.dumps(row, default=np.ndarray.tolist, separators=(",", ":")), file=file)
            file.flush()
            os.fsync(file.fileno())


def _has_path(name: str) -> bool:
    head, options = split_name(name)
    return runs_code(name) or "network" in options or os.path.exists(os.path.expanduser(head))


def _without_paths(name: str, files: dict[str, str]) -> str:
    """A player's name, with what its files hold in place of where they are."""
    for path, digest in files.items():
        name = name.replace(path, digest)
    return "entry" if files and name.startswith("entry:") else name
