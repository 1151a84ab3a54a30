"""An entry in a class's tournament: a folder that someone has handed in."""

import contextlib
import os
from pathlib import Path

from doublecross.agents.external.players import HOST, PythonPlayer
from doublecross.agents.external.process import PlayerFaultError, Process
from doublecross.core.errors import InputError
from doublecross.core.files import digest
from doublecross.core.shell import printable

AGENT = "agent.py"


def is_clutter(name: str) -> bool:
    """Whether tools leave a folder or a file of this name, without their user's asking."""
    return name.startswith(".") or name in ("__pycache__", "__MACOSX", "Thumbs.db", "desktop.ini")


def files_in(folder: Path) -> list[Path]:
    """The files at any depth, without clutter and virtual environments."""
    found = []
    for place, folders, names in os.walk(folder):
        kept = (x for x in folders if not is_clutter(x))
        folders[:] = [x for x in kept if not os.path.exists(os.path.join(place, x, "pyvenv.cfg"))]
        found += [Path(place, name) for name in names if not is_clutter(name)]
    return sorted(filter(Path.is_file, found))


class Entry(PythonPlayer):
    """A folder with an `agent.py` that has a class `Agent`, which runs from that file's folder.

    One that cannot start has an `error`, and forfeits every game.
    """

    error: str | None = None
    written: frozenset[str] = frozenset()  # its files that it has changed itself
    shared = False  # whether other ranks run it too, and so may write its files at any time

    def _command(self) -> list[str]:
        folder = Path(self.target).expanduser()
        if not folder.is_dir():
            raise FileNotFoundError(f"There is no folder {self.target}")
        self.folder = folder.absolute()
        self._seen = self._stamps()
        found = [Path(name) for name in self._seen if Path(name).name.lower() == AGENT]
        top = [path for path in found if len(path.parts) == min(len(x.parts) for x in found)]
        if len(top) != 1:
            what = f"are both {top[0]} and {top[1]}" if top else f"is no {AGENT}"
            raise FileNotFoundError(f"There {what} in {self.target}")
        return [*HOST, f"{top[0].stem}.Agent", str(self.folder / top[0].parent)]

    def _stamps(self) -> dict[str, tuple[int, int]]:
        stamps = {}
        for file in files_in(self.folder):
            with contextlib.suppress(FileNotFoundError):
                stat = file.stat()
                stamps[file.relative_to(self.folder).as_posix()] = stat.st_mtime_ns, stat.st_size
        return {name: stamp for name, stamp in stamps.items() if not name.endswith(".log")}

    def _sources(self) -> dict[str, str]:
        return {name: digest(self.folder / name) for name in self._seen}

    def _changes(self) -> set[str]:
        before, self._seen = self._seen, self._stamps()
        return {name for name, _ in before.items() ^ self._seen.items()}

    def note_writes(self) -> None:
        """What changes while it runs, other than its code, is its own output and no part of it."""
        if self._process or (self.shared and not self.error):
            self.written |= {name for name in self._changes() if not name.endswith(".py")}

    def _cannot_start(self, error: Exception) -> None:
        self.error = printable(f"{error}.")

    def _started(self) -> Process:
        if self.error:
            raise PlayerFaultError("could not start")
        if not (self._process or self.shared) and (changed := self._changes() - self.written):
            raise InputError(
                f"{Path(self.target, min(changed))} has changed since this player first started. "
                "If you resume its tournament, its games are played again."
            )
        return super()._started()

    def close(self) -> None:
        if self._process:
            self._process.stop()  # so that it can write no more
        self.note_writes()
        super().close()
