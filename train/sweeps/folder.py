"""A sweep's folder: its runs, and `sweep.json`, which says what it set out to do."""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import Field

from doublecross.agents.checkpoints import checkpoints
from doublecross.agents.network.weights import latest_header
from doublecross.arena.journal import start_again
from doublecross.core.errors import InputError, argument
from doublecross.core.files import parse_stored, read_text, write_atomically
from doublecross.core.lock import refuse_unless_empty
from doublecross.core.ranks import Ranks
from doublecross.core.settings import Section, check_keys
from doublecross.train.config.keys import TrainConfig
from doublecross.train.run.folder import made_by
from doublecross.train.run.record import RunRecord, other_settings
from doublecross.train.sweeps.plan import Setting, Values

VERSION = 3  # it goes with that of the configs, whose defaults its runs have


@dataclass(frozen=True, eq=False)
class Run:
    """One seed of one setting."""

    setting: Setting
    config: TrainConfig
    out: Path  # the sweep's folder

    @property
    def name(self) -> str:
        return f"{self.setting.name} seed={self.config.seed}"

    @property
    def path(self) -> Path:
        return self.out / "runs" / self.setting.folder / f"seed-{self.config.seed}"

    @property
    def log(self) -> Path:
        return self.path.with_suffix(".log")

    def status(self) -> dict[str, Any]:
        """The `Status` in its latest checkpoint, if there is one to read."""
        try:
            state = latest_header(self.path).state if checkpoints(self.path) else None
        except InputError:  # the trainer falls back, or says why it cannot
            state = None
        return dict(state["status"]) if state else {}

    def finished(self) -> bool:
        return bool(self.status().get("progress") == 1)

    def check_unchanged(self, now: RunRecord) -> None:
        """Refuse a run that was made from anything else than the sweep's new runs would be."""
        if not self.status():
            return
        before, record = made_by(self.path, latest_header(self.path))
        changes = other_settings(before, self.config, record, ("device", "threads"))
        if changes := changes + record.changes(now) + [f"been {x}" for x in record.turns()]:
            raise InputError(
                f"The run in {self.path} has {changes[0]}. A sweep is one experiment, so put that "
                f"back, or choose another folder with {argument('out')}."
            )
        if record.versions != now.versions:
            message = "Some runs of this sweep had other versions of doublecross, torch or Python."
            warnings.warn(message, stacklevel=1)


def runs_of(settings: Sequence[Setting], seeds: int, out: Path) -> list[Run]:
    """Seed by seed, so that a sweep that is stopped early has something on every setting."""
    return [
        Run(setting, setting.config.model_copy(update={"seed": setting.config.seed + k}), out)
        for k in range(seeds)
        for setting in settings
    ]


class Notes(Section):
    """`sweep.json`."""

    version: int = VERSION
    vary: list[str]  # of a grid only the keys, since it may grow
    trials: list[Values] = Field([])  # that a search has chosen so far
    field: list[str] = Field([])  # what the tournaments were played with


def read_notes(folder: Path) -> Notes | None:
    if not (file := folder / "sweep.json").exists():
        return None
    return check_keys(Notes, parse_stored(read_text(file), VERSION, file), file)


class SweepFolder:
    """Only the leader holds one."""

    def __init__(self, path: Path, vary: list[str], resume: bool) -> None:
        self.path = path
        self.notes = Notes(vary=vary)
        if not (resume and (stored := read_notes(path))):
            refuse_unless_empty(path, "sweep", resume)
            self.note()
            return
        self.notes = stored
        if self.notes.vary != vary:
            raise InputError(
                f"The sweep in {path} varies {' and '.join(self.notes.vary) or 'nothing'}. "
                f"Resume it with the same {argument('vary')}, or choose another folder with "
                f"{argument('out')}."
            )

    def note(self, **changes: Any) -> None:
        self.notes = self.notes.model_copy(update=changes)
        write_atomically(self.path / "sweep.json", self.notes.model_dump_json(indent=2) + "\n")

    def expect(self, field: list[str], tournaments: Iterable[str]) -> None:
        """Have our own tournaments played again, if they were played with another field."""
        if field != self.notes.field:
            for name in tournaments if self.notes.field else ():
                start_again(self.path / name)
            self.note(field=field)


def spread(run: Run, ranks: Ranks) -> bool:
    """Return whether a run is finished. If so, see that every machine has it."""
    holders = ranks.gather(run.finished())
    if all(holders) or not any(holders):
        return holders[0]
    sender = holders.index(True)
    files = {}
    if ranks.rank == sender:
        files = {file.relative_to(run.path): file.read_bytes() for file in _files(run)}
    files = ranks.gather(files)[sender]
    for turn in range(ranks.count):  # one at a time, since some may share a disk
        if turn == ranks.rank and not run.finished():
            ours = {*checkpoints(run.path), *run.path.glob("events.out.tfevents.*")}
            for stale in ours - {run.path / name for name in files}:
                stale.unlink()
            for name in sorted(files, key=lambda name: (len(name.parts), name)):  # its mark last
                write_atomically(run.path / name, files[name])
        ranks.gather(None)
    return True


def _files(run: Run) -> list[Path]:
    return [file for file in run.path.rglob("[!.]*") if file.is_file()]
