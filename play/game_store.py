"""Games with the computer, kept on disk. A closed page needs no room, and a restart loses none."""

import logging
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from doublecross.core.errors import InputError
from doublecross.core.files import read_text, write_atomically
from doublecross.envs.records import Record
from doublecross.play.messages import check_size
from doublecross.play.room import Room, Seat

MAX_GAMES = 5000  # beyond that, the one that has waited longest goes


class Kept(BaseModel):
    """One file. It has a version of its own, beside the record's."""

    version: Literal[1, 2, 3] = 3  # the first two also have a token, which is not needed
    record: str
    seat: Literal[0, 1] | None  # the person's, or None if they watch
    person: str  # before version 3, a game could be nobody's
    round: Annotated[int, Field(ge=1)]
    undone: bool
    paused: bool
    hinted: bool = False  # these two are new in version 2
    over: bool = False
    played: float = Field(default_factory=time.time, exclude=True)  # the file's own time


class GameStore:
    """Answers from memory, and writes behind in a thread."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.games: dict[str, Kept] = {}  # by code, the latest last
        self._writer = ThreadPoolExecutor(1)
        for path in sorted(folder.glob("[!.]*.json"), key=lambda path: path.stat().st_mtime):
            try:
                kept = self.games[path.stem] = Kept.model_validate_json(read_text(path))
                kept.played = path.stat().st_mtime
            except ValueError:
                logging.getLogger(__name__).warning("%s is damaged, or too new. Skipping it.", path)

    def keep(self, room: Room) -> None:
        (person,) = room.people
        self.games.pop(room.code, None)
        kept = self.games[room.code] = Kept.model_validate(
            {
                "record": room.record().to_json(),
                "seat": None if room.watcher else room.seats.index(person),
                "person": person.person,
                "round": room.round,
                "undone": room.undone,
                "paused": room.paused,
                "hinted": room.hinted,
                "over": room.over,
            }
        )
        self._writer.submit(self._write, room.code, kept)
        while len(self.games) > MAX_GAMES:
            self.drop(next(iter(self.games)))

    def drop(self, code: str) -> None:
        if self.games.pop(code, None):
            self._writer.submit(self._write, code, None)

    def _write(self, code: str, kept: Kept | None) -> None:
        path = self.folder / f"{code}.json"
        try:
            if kept is None:
                path.unlink(missing_ok=True)
            elif self.games.get(code) is kept:  # else a later one is waiting its turn
                write_atomically(path, kept.model_dump_json())
        except OSError as error:
            logging.getLogger(__name__).error("Game %s will not survive a restart: %s", code, error)

    def flush(self) -> None:
        self._writer.submit(int).result()

    def restore(self, code: str, clock: Callable[[], float], opponents: list[str]) -> Room:
        """Return a kept game's room, with its person away."""
        kept = self.games[code]
        record = Record.from_json(kept.record, "That game")
        room = Room(code, check_size(record.board), clock)
        person = Seat("", person=kept.person, away_since=clock())
        room.watcher = person if kept.seat is None else None
        for number, name in enumerate(record.players):
            if number == kept.seat:
                person.name = name
            elif name not in opponents:
                raise InputError(f"This server no longer offers {name}.")
            room.sit(person if number == kept.seat else Seat(name, computer=True))
        room.restore(record.replay())
        room.round, room.paused = kept.round, kept.paused
        room.undone, room.hinted = kept.undone, kept.hinted
        return room
