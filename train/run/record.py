"""`run.json`: what made a run, and each time that it was started, resumed or extended."""

import datetime
import functools
import hashlib
import platform
import re
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self

from pydantic import Field

from doublecross.agents.checkpoints import checkpoints, weights_path
from doublecross.agents.names import NAMES, network_path
from doublecross.agents.network.weights import read_weights
from doublecross.core.files import digest, parse_stored, read_bytes, write_atomically
from doublecross.core.plugins import class_name
from doublecross.core.settings import Section, check_keys, differences
from doublecross.core.sources import changed, describe_code
from doublecross.train.config.keys import TrainConfig

VERSION = 1
_MAX_BYTES = 1 << 26
_PACKAGE = Path(__file__).parents[2]
_TRAINER = ["train/loop.py", "train/collector.py", "envs/features.py", "envs/choices.py"]
_TRAINER += [f"agents/{x}/*.py" for x in ("network", "search")]
_TRAINER += [f"train/{x}/*.py" for x in ("algorithms", "data", "selfplay", "supervision")]
START = "init_from"  # in `data`, for the weights that the run began with


class RunRecord(Section):
    """All that goes into a run and is not in its config. Earlier releases kept no `versions`."""

    version: int = VERSION
    versions: dict[str, str] = Field({})
    trainer: str = ""  # a digest of our own source, which a researcher may edit too
    code: dict[str, dict[str, str]] = Field({})  # the source and the digest of each user's class
    data: dict[str, str] = Field({})  # the digests of its files, and of its opponents' weights
    opponents: list[str] = Field([])  # the names of those that `train` was given in Python
    matchmaker: str | None = None
    history: list[dict[str, Any]] = Field([])
    repeatable: bool = True  # whether its config alone gives this run again

    @classmethod
    def of(
        cls, config: TrainConfig, code: list[Any], sources: Mapping[str, str], **given: Any
    ) -> Self:
        """Describe a run that has these users' classes, and opponents with these sources."""
        data = {name: digest(Path(name).expanduser()) for name in config.data}
        start = network_path(config.init_from or "", config.variant)
        if config.init_from and (start.is_file() or checkpoints(start)):
            data[START] = read_weights(weights_path(start)).digest()
        versions = {name: version(name) for name in ("doublecross", "torch")}
        return cls(
            versions=versions | {"python": platform.python_version()},
            trainer=_trainer_digest(),
            code={class_name(each): describe_code(each) for each in code},
            data=data | dict(sources),
            **given,
        )

    @classmethod
    def read(cls, run: Path) -> Self | None:
        if not (file := run / "run.json").exists():
            return None
        return check_keys(cls, parse_stored(read_bytes(file, _MAX_BYTES), VERSION, file), file)

    def write(self, run: Path) -> None:
        write_atomically(run / "run.json", self.model_dump_json(indent=2) + "\n")

    def changes(self, now: "RunRecord") -> list[str]:
        """Say what is no longer as it was, apart from the config."""
        found = [
            f"{name}={was}, not {new}"
            for name in ("opponents", "matchmaker")
            if (was := getattr(self, name)) != (new := getattr(now, name))
        ]
        if not self.versions:
            return found
        upgraded = self.versions["doublecross"] != now.versions["doublecross"]
        if self.trainer != now.trainer and not upgraded:
            found.append("other source in doublecross's own trainer or network")
        # Compiled code differs between versions of Python, so then the text must do.
        minors = {x.versions["python"].rpartition(".")[0] for x in (self, now)}
        by = "sha256" if len(minors) == 1 else "source"
        old, new = ({name: code[by] for name, code in x.code.items()} for x in (self, now))
        found += [f"other code in {name}" for name in changed(old, new) or changed(new, old)]
        free = {*(NAMES if upgraded else ()), *{START} - (self.data.keys() & now.data.keys())}
        old, new = ({k: v for k, v in x.data.items() if k not in free} for x in (self, now))
        return found + [f"other data in {name}" for name in changed(old, new) or changed(new, old)]

    def after(self, event: str, steps: int, now: "RunRecord", **details: Any) -> "RunRecord":
        """Return the record of a run that goes on from here as `now` describes."""
        time = datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds")
        entry = {"event": event, "steps": steps, "time": time, "versions": now.versions, **details}
        if details.get("forced"):
            entry["before"] = self.model_dump(include={"trainer", "code", "data"})
        repeatable = self.repeatable and event != "extension" and not details.get("forced")
        data = now.data | {START: self.data[START]} if START in self.data else now.data
        kept = {"history": [*self.history, entry], "repeatable": repeatable, "data": data}
        return now.model_copy(update=kept)

    def turns(self) -> list[str]:
        """Say where the run left the course that its config had set."""
        return [
            f"{'forced to go on' if x.get('forced') else 'extended'} at step {x['steps']:,}, where "
            f"it had {'; '.join(x['changes'])}"
            for x in self.history
            if x.get("changes")
        ]


def other_settings(
    before: TrainConfig, now: TrainConfig, record: RunRecord, free: tuple[str, ...]
) -> list[str]:
    """Describe the keys that differ. Classes and data may move, since the record knows them."""
    for key in ("algorithm", "network_class"):
        if len({re.sub(r".+[.:]", ".", str(getattr(x, key))) for x in (before, now)}) == 1:
            free += (key,)
    return differences(before, now, (*free, "data") if record.versions else free)


@functools.cache
def _trainer_digest() -> str:
    files = (path for pattern in _TRAINER for path in sorted(_PACKAGE.glob(pattern)))
    return hashlib.sha256("".join(path.read_text("utf-8") for path in files).encode()).hexdigest()
