"""A tournament's finished games, appended as they come so that an interruption loses none."""

import itertools
import json
import os
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import NonNegativeFloat, NonNegativeInt

from doublecross.agents.names import LEVELS, TIERS, is_entry, runs_code, split_name
from doublecross.agents.player import Player
from doublecross.arena.config import TournamentConfig
from doublecross.arena.match import Match
from doublecross.arena.migrations import current_header
from doublecross.configs.base import validate
from doublecross.core import sources
from doublecross.core.checks import as_integers
from doublecross.core.errors import InputError, argument
from doublecross.core.files import check_version, parse_json, write_atomically, write_together
from doublecross.core.lock import refuse_unless_empty
from doublecross.core.settings import Section, differences

VERSION = 3  # in version 1, each pair had openings of its own
_FILE = "journal.jsonl"
Key = tuple[int, int, int]  # of a leg: its two players, and its first game
_Entrant = tuple[str, dict[str, str]]  # a name, and the digests of its sources
_SHIPPED = {*TIERS, *LEVELS}
_Counts = tuple[NonNegativeInt, NonNegativeInt]


@dataclass(frozen=True)
class Leg:
    """A batch of the games between two players."""

    a: int
    b: int
    first_game: int
    match: Match
    mistakes: list[list[int]]  # for `a` and `b`: those made, and the chances to make one
    written: list[list[str]]  # for each: the files that it has written, if it is an entry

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
    written: tuple[list[str], list[str]] = ([], [])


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
            refuse_unless_empty(self.path.parent, "tournament", resume)
        elif self.path.stat().st_size:  # an empty one has been left by `start_again`
            return self._resume(plan)
        write_atomically(self.path, self._header())
        return []

    def _header(self) -> str:
        header = {"version": self.version, "config": self.config.model_dump()}
        return json.dumps(header | {"entrants": self.entrants, "sources": self.sources}) + "\n"

    def _resume(self, plan: dict[Key, int]) -> list[Leg]:
        """One rating stands for one player, so one that has changed plays its games again."""
        began, legs = self._read(plan)
        left = {number for key in plan.keys() - {leg.key for leg in legs} for number in key[:2]}
        again = set()
        for number, (name, files) in enumerate(began):
            own = [leg.written[leg.b == number] for leg in legs if number in leg.key[:2]]
            if not (changed := self._changed(number, name, files, set().union(*own))):
                continue
            if changed in _SHIPPED and number not in left:
                self.sources[number] = files
                said = f"This release has a newer {changed}. The earlier one played all its games."
            else:
                again.add(number)
                said = f"{changed} has changed since the tournament began, so {name} plays again."
            warnings.warn(said, stacklevel=2)
        if not again and (self.version != 2 or not left):
            return legs
        names = (self.path.with_suffix(f".{k}.jsonl") for k in itertools.count(1))
        kept = [leg for leg in legs if not again & {leg.a, leg.b}]
        earlier = {next(x for x in names if not x.exists()): self.path.read_bytes()}
        self.version = 1 if self.version == 1 else VERSION
        now = {self.path: [self._header(), *map(_row, kept)]}
        write_together({**earlier, **now} if len(kept) < len(legs) else now)
        return kept

    def _read(self, plan: dict[Key, int]) -> tuple[list[_Entrant], list[Leg]]:
        legs = []
        with open(self.path, "r+b") as file:
            began = self._read_header(last := file.readline())
            for number, entrant in enumerate(began):  # another player may have other legs
                self._changed(number, *entrant, set())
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
                    return began, legs
                last = line
            if not last.endswith(b"\n"):
                file.write(b"\n")
        return began, legs

    def _read_header(self, line: bytes) -> list[_Entrant]:
        header = parse_json(line, f"The first line of {self.path}")
        folder = self.path.parent
        try:
            check_version(header.get("version"), VERSION, self.path)
            self.version = int(float(header["version"]))
            header = current_header(header, self.version)
            before = validate(TournamentConfig, header["config"], self.path)
            changed = differences(before, self.config, ("players",))
            if len(before.players) != len(self.config.players) or not all(
                was == now or _has_path(now)
                for was, now in zip(before.players, self.config.players, strict=True)
            ):
                changed.append(f"players={before.players}, not {self.config.players}")
            if changed or len(header["entrants"]) != len(self.entrants):
                what = changed[0] if changed else "other checkpoints"
                raise InputError(f"The tournament in {folder} has {what}. Keep it so.")
            return list(zip(header["entrants"], header["sources"], strict=False))
        except (AttributeError, KeyError, TypeError) as error:
            raise InputError(f"{self.path} is damaged. Start again in another folder.") from error

    def _changed(self, number: int, name: str, files: dict[str, str], written: set[str]) -> str:
        """Return an entry's file or a shipped tier that has changed. Refuse any other change.

        A player's files may have moved since.
        """
        folder, now, called = self.path.parent, self.sources[number], self.entrants[number]
        if is_entry(name) and is_entry(called):
            return min({file for file, _ in files.items() ^ now.items()} - written, default="")
        replaced = sources.changed(files, now)
        if name == called and (replaced or not files) and now and now.keys() <= _SHIPPED:
            return min(now)
        if name == called and replaced:
            raise InputError(
                f"{replaced[0]} has changed since the tournament in {folder} began, so two players "
                f"would share one rating. Put it back, or use another {argument('out')}."
            )
        renamed = _without_paths(name, files) != _without_paths(called, now)
        if replaced or (renamed and name != called):
            raise InputError(
                f"The tournament in {folder} has other checkpoints or players: {name}, not "
                f"{called}. Keep it so."
            )
        return ""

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
        return Leg(*key, match, [list(counts) for counts in row.mistakes], list(row.written))

    def append(self, legs: list[Leg]) -> None:
        with open(self.path, "a", encoding="utf-8", newline="\n") as file:
            file.writelines(map(_row, legs))
            file.flush()
            os.fsync(file.fileno())


def _row(leg: Leg) -> str:
    row = vars(leg) | {"match": {k: value for k, value in vars(leg.match).items() if k != "board"}}
    if not any(leg.written):
        del row["written"]
    return json.dumps(row, default=np.ndarray.tolist, separators=(",", ":")) + "\n"


def _has_path(name: str) -> bool:
    head, options = split_name(name)
    return runs_code(name) or "network" in options or os.path.exists(os.path.expanduser(head))


def _without_paths(name: str, files: dict[str, str]) -> str:
    """A player's name, with what its files hold in place of where they are."""
    for path, digest in files.items():
        name = name.replace(path, digest)
    return name
