"""A run's folder: its resolved config and its checkpoints."""

import contextlib
import io
import math
import warnings
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from torch import Tensor, nn

from doublecross.agents.checkpoints import (
    DamagedCheckpointWarning,
    checkpoint_path,
    checkpoint_steps,
    checkpoints,
)
from doublecross.agents.network import Network
from doublecross.agents.network.weights import Header, Shape, Weights, read_weights, write_weights
from doublecross.configs.base import read_settings
from doublecross.core.errors import InputError, argument
from doublecross.core.files import NewerFormatError, write_atomically
from doublecross.core.lock import refuse_unless_empty
from doublecross.core.settings import differences
from doublecross.train.algorithms.table import same_algorithm
from doublecross.train.config.keys import TrainConfig
from doublecross.train.config.loading import load_config
from doublecross.train.run.migrations import current_state
from doublecross.train.run.state import VERSION, join, split

RESUMABLE = 3  # the newest checkpoints keep what resuming needs; older ones only their weights
# A resumed run may change these, since they leave its course alone or only move its end.
_FREE_KEYS = (
    *("steps", "minutes", "device", "threads", "report", "checkpoints", "solver.megabytes"),
    *("optim.schedule", "plays"),
    "network_class",  # a class may move. Its weights must still fit.
)


def _class_name(network: nn.Module) -> str | None:
    """What tells a user's own network from another with weights of the same shapes."""
    return None if type(network) is Network else type(network).__qualname__


class RunFolder:
    def __init__(self, path: Path, config: TrainConfig) -> None:
        self.path = path
        self.config = config
        self._slim: set[Path] = set()  # the checkpoints known to hold only weights

    def begin(self, resume: bool) -> dict[str, Any] | None:
        """Check the folder, and return the state to resume from, if any."""
        config_file = self.path / "config.yaml"
        if not (config_file.exists() and resume):
            refuse_unless_empty(self.path, "run")
            return None
        stored = load_config(config_file)
        if not (
            checkpoints(self.path) or {"version", "report"} <= read_settings(config_file).keys()
        ):
            raise InputError(
                f"{self.path} holds a config.yaml of your own, and no run. Choose another folder "
                f"with {argument('out')}."
            )
        if same_algorithm(stored.algorithm, self.config.algorithm):
            stored = stored.model_copy(update={"algorithm": self.config.algorithm})
        if changed := differences(stored, self.config, _FREE_KEYS):
            raise InputError(
                f"The run in {self.path} has {changed[0]}. Start a new run with init_from, or "
                f"continue as it was: give its folder as the config, with "
                f"{argument('resume', True)}."
            )
        return self._latest_state()

    def record_config(self) -> None:
        YAML().dump(self.config.model_dump(mode="json"), text := io.StringIO())
        write_atomically(self.path / "config.yaml", text.getvalue())

    def _latest_state(self) -> dict[str, Any] | None:
        damaged = []
        for path in reversed(checkpoints(self.path)):
            try:
                weights = read_weights(path)
            except NewerFormatError:
                raise
            except InputError:
                damaged.append(path)
                continue
            if weights.header.state is None:
                break
            for bad in damaged:
                message = f"{bad} is damaged. Falling back to {path.name}."
                warnings.warn(message, DamagedCheckpointWarning, stacklevel=2)
                bad.replace(bad.with_suffix(".damaged"))
            state = join(weights.header.state, weights.state)
            searches = self.config.algorithm == "alphazero"
            return {"network": weights.network, **current_state(state, searches, path)}
        if checkpoints(self.path):
            raise InputError(
                f"The latest checkpoints of {self.path} are all damaged, so it cannot resume. "
                "Start a new run from an older one with init_from."
            )
        return None

    def save(self, network: nn.Module, steps: int, state: dict[str, Any]) -> None:
        """Write a checkpoint. Only once it is safe are older ones slimmed and thinned."""
        config = self.config
        tensors = dict[str, Tensor]()
        about = {"version": VERSION, "network_class": _class_name(network)}
        header = Header(
            kind="checkpoint",
            board=config.board,
            **config.variant.rules,
            shape=Shape(**network.shape) if type(network) is Network else None,
            sampling=config.sampling,
            steps=steps,
            config=config.model_dump(mode="json"),
            state=split(state | about, tensors),
        )
        write_weights(
            checkpoint_path(self.path, steps), Weights(header, network.state_dict(), tensors)
        )
        self._tidy()

    def _tidy(self) -> None:
        """On Windows, a file that another program holds open cannot change. It waits its turn."""
        kept = checkpoints(self.path)
        while len(kept) > self.config.checkpoints.keep:
            with contextlib.suppress(PermissionError):
                kept.pop(_least_missed(kept)).unlink()
        for path in set(kept[:-RESUMABLE]) - self._slim:
            with contextlib.suppress(InputError, PermissionError):
                old = read_weights(path)
                if old.header.state is not None:
                    header = old.header.model_copy(update={"state": None})
                    write_weights(path, Weights(header, old.network))
                self._slim.add(path)


def _least_missed(kept: list[Path]) -> int:
    """The old checkpoint whose neighbours are closest, on a logarithmic scale of steps."""
    logs = [math.log1p(checkpoint_steps(path)) for path in kept]
    inner = range(1, len(kept) - RESUMABLE)
    return min(inner, key=lambda k: logs[k + 1] - logs[k - 1], default=0)
