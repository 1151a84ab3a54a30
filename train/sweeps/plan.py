"""From what varies to the settings of a sweep, each with a checked config."""

import hashlib
import itertools
import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, cast

from torch import nn

from doublecross.agents.network.custom import Networks
from doublecross.arena.config import MAX_PLAYERS
from doublecross.core.errors import InputError, argument
from doublecross.core.plugins import class_name, needs_flag
from doublecross.core.ranks import Ranks
from doublecross.train.algorithms.base import Algorithm
from doublecross.train.algorithms.table import (
    ALGORITHMS,
    CustomAlgorithm,
    algorithm_name,
    find_algorithm,
    make_algorithm,
)
from doublecross.train.config.boards import lazy_solvers
from doublecross.train.config.keys import TrainConfig
from doublecross.train.config.loading import ConfigSource, load_config
from doublecross.train.run.networks import make_network
from doublecross.train.sweeps.axes import Axis
from doublecross.train.sweeps.migrations import stored_config

Values = dict[str, str]
ANCHORS = ("greedy", "doublecross", "hard")  # in every tournament, so that studies compare
MAX_RUNS = MAX_PLAYERS - len(ANCHORS)
NAMED = "config"  # what varies, when whole configs are given by name
_EVALUATIONS = 10
_FOLDER_LETTERS = 80


@dataclass(frozen=True)
class Setting:
    values: Values
    config: TrainConfig

    @property
    def name(self) -> str:
        return name_for(self.values)

    @property
    def folder(self) -> str:
        return folder_for(self.values)


def name_for(values: Values) -> str:
    parts = (value if key == NAMED else f"{key}={value}" for key, value in values.items())
    return " ".join(parts) or "default"


def folder_for(values: Values) -> str:
    """A setting's name, as every file system takes it and keeps it apart from the others."""
    name = name_for(values)
    safe = re.sub(r"[^a-z0-9_.=+ -]|^\.|\.$", "_", name.lower())[:_FOLDER_LETTERS]
    mark = "" if safe == name else "~" + hashlib.sha256(name.encode()).hexdigest()[:8]
    return safe.replace(" ", ",") + mark


class Plan:
    """Makes settings. A run names a class of a user's own only if the user gave that class."""

    def __init__(
        self,
        source: ConfigSource,
        overrides: Sequence[str],
        axes: Sequence[Axis],
        network: Networks,
        algorithm: CustomAlgorithm | Sequence[CustomAlgorithm] | None,
        ranks: Ranks,
        earlier: Path | None = None,
    ) -> None:
        named = isinstance(source, Mapping) and {*map(type, source.values())} == {TrainConfig}
        self.source: Any = source
        self.axes = [Axis(NAMED, tuple(map(str, cast(Any, source))))] if named else []
        self.axes += axes
        self.named = named
        self.overrides = overrides
        self.networks = _importable(network, class_name)
        self.algorithms = _importable(algorithm, algorithm_name)
        self.ranks = ranks
        self.earlier = earlier  # the folder of a sweep from an earlier release

    def setting(self, values: Values) -> Setting:
        varied = {axis.key: values[axis.label] for axis in self.axes}
        source = self.source[varied.pop(NAMED)] if self.named else self.source
        overrides = [*self.overrides, *(f"{key}={value}" for key, value in varied.items())]
        if len(self.networks) == 1 and "network_class" not in varied:
            overrides.append(f"network_class={self.networks[0]}")
        if len(self.algorithms) == 1 and not ("algorithm" in varied or self.named):
            overrides.append(f"algorithm={self.algorithms[0]}")
        if self.earlier:
            found = partial(stored_config, self.earlier, folder_for(values))
            source = self.ranks.from_leader(found) or source
        config = load_config(source, overrides, self.ranks)
        config = config.model_copy(update=self._network_keys(config, "network_class" in varied))
        config = config.model_copy(update=self._algorithm_keys(config, "algorithm" in varied))
        if config.steps and not {"seconds", "steps"} & config.report.model_fields_set:
            report = config.report.model_copy(
                update={"steps": math.ceil(config.steps / _EVALUATIONS)}
            )
            config = config.model_copy(update={"report": report})
        return Setting(values, config)

    def _network_keys(self, config: TrainConfig, varied: bool) -> dict[str, Any]:
        if varied and not config.network_class:
            return {"network_arguments": {}}  # ours, beside the user's
        if config.network_class and config.network_class not in self.networks:
            raise needs_flag("network", "This config", config.network_class)
        if self.networks and not config.network_class:
            names = ",".join(self.networks)
            raise InputError(
                f"To compare networks, add {argument('vary', f'network_class={names}')}"
            )
        return {}

    def _algorithm_keys(self, config: TrainConfig, varied: bool) -> dict[str, Any]:
        ours = config.algorithm in ALGORITHMS
        if varied and ours:
            return {"algorithm_arguments": {}}  # ours, beside the user's
        if config.algorithm in self.algorithms:
            return {}
        if config.algorithm_arguments or not ours:
            raise needs_flag("algorithm", "This config", config.algorithm)
        if self.algorithms and ours and not self.named:
            names = ",".join(self.algorithms)
            raise InputError(f"To compare algorithms, add {argument('vary', f'algorithm={names}')}")
        return {}

    def grid(self, seeds: int) -> list[Setting]:
        """Every combination of the values."""
        for axis in self.axes:
            if axis.is_range:
                raise InputError(
                    f"{axis} is a range. Add {argument('search', 20)}, or list values as a,b."
                )
        check_size(math.prod(len(axis.values) for axis in self.axes), seeds)
        keys = [axis.label for axis in self.axes]
        rows = itertools.product(*(axis.values for axis in self.axes))
        settings = [self.setting(dict(zip(keys, row, strict=True))) for row in rows]
        for one, other in itertools.combinations(settings, 2):
            if one.config.model_dump() == other.config.model_dump():
                raise InputError(f"{one.name} and {other.name} are the same. Leave one out.")
        try_classes(settings)
        return settings


def check_size(settings: int, seeds: int) -> None:
    if settings * seeds > MAX_RUNS:
        raise InputError(
            f"That is {settings * seeds:,} runs, and the limit is {MAX_RUNS}, since all of them "
            "meet in one tournament. Vary less, or use fewer seeds."
        )


def try_classes(settings: Sequence[Setting]) -> None:
    """Refuse a sweep in which no setting's classes can be made. Any one may fail alone."""
    errors = []
    for setting in settings:
        try:
            network, config = make_network(setting.config.network_class, setting.config)
            kind, _ = find_algorithm(config.algorithm, config)
            make_algorithm(kind, config, network, lazy_solvers(config))
        except InputError as error:
            errors.append(error)
        else:
            return
    raise errors[0]


def _importable(given: Any, name_of: Callable[[Any], str]) -> list[str]:
    """Each run is a process of its own, which finds a network's or an algorithm's class by name."""
    classes = given if isinstance(given, list | tuple) else [] if given is None else [given]
    for each in classes:
        if isinstance(each, nn.Module | Algorithm) or name_of(each).startswith("__main__."):
            raise InputError(
                f"A sweep needs the class of {name_of(each)}, in a module that can be imported."
            )
    return list(dict.fromkeys(map(name_of, classes)))
