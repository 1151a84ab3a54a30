"""A run's folder: its resolved config, its record and its checkpoints."""

import contextlib
import math
import warnings
from pathlib import Path
from typing import Any

from torch import Tensor, nn

from doublecross.agents.checkpoints import (
    DamagedCheckpointWarning,
    checkpoint_path,
    checkpoint_steps,
    checkpoints,
)
from doublecross.agents.network.model import Network, Shape
from doublecross.agents.network.weights import Header, Weights, read_weights, write_weights
from doublecross.configs.base import read_settings
from doublecross.core.errors import InputError, argument
from doublecross.core.files import NewerFormatError, write_atomically
from doublecross.core.lock import refuse_unless_empty
from doublecross.core.settings import as_yaml, differences
from doublecross.train.config.idle import idle_keys
from doublecross.train.config.keys import TrainConfig
from doublecross.train.config.loading import is_complete, load_config
from doublecross.train.run.card import card_for
from doublecross.train.run.migrations import current_state, earlier_record
from doublecross.train.run.record import START, RunRecord, other_settings
from doublecross.train.run.setup import Setup
from doublecross.train.run.state import VERSION, join, split

RESUMABLE = 3  # the newest checkpoints keep what resuming needs; older ones only their weights
# A resumed run may change these, since they leave its course alone.
_FREE_KEYS = ("device", "threads", "report", "checkpoints", "solver.megabytes", "plays")
_LENGTH_KEYS = ("steps", "minutes", "optim.schedule", "optim.average")
# If a forced run has changed any of these, only its weights still fit.
_STRUCTURE = """board boards misere extra_turn start algorithm rollout.games pool.players pool.size
opponents observation optim.muon_rate""".split()  # noqa: SIM905


def made_by(run: Path, header: Header) -> tuple[TrainConfig, RunRecord]:
    """Return the config and the record behind a checkpoint. config.yaml may have been edited."""
    return load_config(header.config), RunRecord.read(run) or earlier_record(header.config)


class RunFolder:
    """Only the leader's touches the files."""

    def __init__(self, path: Path, setup: Setup) -> None:
        self.path = path
        self.setup = setup
        self.config = setup.config
        self.record = RunRecord()
        self._slim: set[Path] = set()  # the checkpoints known to hold only weights

    def begin(self, resume: bool, force: bool, now: RunRecord) -> dict[str, Any] | None:
        """Check the folder, and return the state to resume from, if any."""
        config_file = self.path / "config.yaml"
        if not (config_file.exists() and resume):
            refuse_unless_empty(self.path, "run", resume)
        elif checkpoints(self.path):
            return self._resume(force, now)
        elif not is_complete(read_settings(config_file)):
            raise InputError(
                f"{self.path} holds a config.yaml of your own, and no run. Choose another folder "
                f"with {argument('out')}."
            )
        self.record = self.record.after("start", 0, now)
        return None

    def _resume(self, force: bool, now: RunRecord) -> dict[str, Any]:
        path, weights, damaged = self._latest()
        before, record = made_by(self.path, weights.header)
        # The weights of `init_from` have done their part, whatever has become of them.
        now = now.model_copy(update={"data": {k: x for k, x in now.data.items() if k != START}})
        idle = idle_keys(self.config, self.setup.built_in)
        changes = other_settings(before, self.config, record, (*_FREE_KEYS, *_LENGTH_KEYS, *idle))
        if (changes := changes + record.changes(now)) and not force:
            raise InputError(
                f"The run in {self.path} has {changes[0]}. To go on as it was, put that back, or "
                f"give {path} as the config. Otherwise start a new run with init_from, or add "
                f"{argument('force', True)} to mix the two."
            )
        for bad in damaged:
            message = f"{bad} is damaged. Falling back to {path.name}."
            warnings.warn(message, DamagedCheckpointWarning, stacklevel=2)
            bad.replace(bad.with_suffix(".damaged"))

        state = join(weights.header.state, weights.state)
        state = current_state(state, before.algorithm == "alphazero", path)
        state["weights_only"] = any(x.partition("=")[0] in _STRUCTURE for x in changes)
        longer = [x for x in differences(before, self.config) if x.startswith(_LENGTH_KEYS)]
        self.record = record
        if changes or longer or state["status"]["progress"] < 1:
            details = {"changes": changes + longer, "forced": bool(changes)}
            event = "extension" if longer else "resume"
            self.record = record.after(event, weights.header.steps, now, **details)
        return state | {"network": weights.network}

    def _latest(self) -> tuple[Path, Weights, list[Path]]:
        """Return the latest checkpoint that can resume, and the damaged ones after it."""
        damaged = []
        for path in reversed(checkpoints(self.path)):
            try:
                weights = read_weights(path)
            except NewerFormatError:
                raise
            except InputError:
                damaged.append(path)
                continue
            if weights.header.state is not None:
                return path, weights, damaged
            break
        cause = "are all damaged" if damaged else "are gone, and the older ones hold only weights"
        raise InputError(
            f"The latest checkpoints of {self.path} {cause}, so it cannot resume. Start a new run "
            "from an older one with init_from."
        )

    @property
    def card(self) -> dict[str, Any]:
        return card_for(self.config, self.setup.built_in, self.record)

    def describe(self) -> None:
        """Write the config and the record."""
        write_atomically(self.path / "config.yaml", as_yaml(self.config.model_dump(mode="json")))
        if self.record.versions:  # which a finished run of an earlier release still lacks
            self.record.write(self.path)

    def save(self, network: nn.Module, steps: int, state: dict[str, Any]) -> None:
        """Write a checkpoint."""
        config, tensors = self.config, dict[str, Tensor]()
        header = Header(
            kind="checkpoint",
            board=config.board,
            **config.variant.rules,
            shape=Shape(**network.shape) if type(network) is Network else None,
            sampling=config.sampling,
            steps=steps,
            config=config.model_dump(mode="json"),
            card=self.card,
            state=split(state | {"version": VERSION}, tensors),
        )
        write_weights(
            checkpoint_path(self.path, steps), Weights(header, network.state_dict(), tensors)
        )

    def tidy(self, best: set[int]) -> None:
        """Thin the older checkpoints, sparing those at the `best` steps, and slim them.

        On Windows, a file that another program holds open cannot change. It waits its turn.
        """
        kept = checkpoints(self.path)
        while len(kept) > self.config.checkpoints.keep:
            with contextlib.suppress(PermissionError):
                kept.pop(_least_missed(kept, best)).unlink()
        for path in set(kept[:-RESUMABLE]) - self._slim:
            with contextlib.suppress(InputError, PermissionError):
                old = read_weights(path)
                if old.header.state is not None:
                    header = old.header.model_copy(update={"state": None})
                    write_weights(path, Weights(header, old.network))
                self._slim.add(path)


def _least_missed(kept: list[Path], best: set[int]) -> int:
    """The old checkpoint whose neighbours are closest, by the square roots of their steps."""
    steps = [*map(checkpoint_steps, kept)]

    def loss(k: int) -> tuple[bool, float]:
        gap = math.sqrt(steps[k + 1]) - math.sqrt(steps[k - 1]) if k else math.inf
        return steps[k] in best, gap

    return min(range(len(kept) - RESUMABLE), key=loss)
