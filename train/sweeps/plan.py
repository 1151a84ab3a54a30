"""From what varies to the settings of a sweep, each with a checked config."""

import hashlib
import itertools
import json
import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import Any, cast

from torch import nn

from doublecross.agents.network.custom import Networks
from doublecross.arena.config import MAX_PLAYERS
from doublecross.core.errors import InputError, argument
from doublecross.core.plugins import CLASS_NAME, class_name, needs_flag
from doublecross.core.ranks import Ranks
from doublecross.core.settings import known_keys, with_overrides
from doublecross.train.algorithms.base import Algorithm
from doublecross.train.algorithms.table import CustomAlgorithm, find_algorithm
from doublecross.train.config.idle import idle_keys
from doublecross.train.config.keys import TrainConfig
from doublecross.train.config.loading import (
    ConfigSource,
    algorithm_name,
    read_source,
    resolve_config,
)
from doublecross.train.sweeps.axes import TOGETHER, Axis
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
    varied: frozenset[str] = frozenset()  # the keys that the values set

    @property
    def name(self) -> str:
        return name_for(self.values)

    @property
    def folder(self) -> str:
        return folder_for(self.values)


def name_for(values: Values) -> str:
    parts = (
        value if key in (NAMED, TOGETHER) else f"{key}={value}" for key, value in values.items()
    )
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
        self.classes = {
            "network": ("network_class", self.networks),
            "algorithm": ("algorithm", _importable(algorithm, algorithm_name)),
        }
        self.ranks = ranks
        self.earlier = earlier  # the folder of a sweep of version 1

    def setting(self, values: Values) -> Setting:
        varied = {k: x for axis in self.axes for k, x in axis.overrides(values[axis.label]).items()}
        source = self.source[varied.pop(NAMED)] if self.named else self.source
        overrides = [*self.overrides, *(f"{key}={value}" for key, value in varied.items())]
        if self.earlier:
            found = partial(stored_config, self.earlier, folder_for(values))
            source = self.ranks.from_leader(found) or source
        own, name = read_source(source, self.ranks)
        keys = with_overrides(own, overrides)
        classes = []
        for what, (key, given) in self.classes.items():
            classes.append(chosen := self._class(what, key, given, keys.get(key)))
            if given and not chosen:  # ours, beside the user's
                overrides.append(f"{what}_arguments=null")
        config = resolve_config(own, name, overrides, self.ranks, *classes)
        if config.steps and not {"seconds", "steps"} & {*(keys.get("report") or ())}:
            every = {"steps": math.ceil(config.steps / _EVALUATIONS)}
            config = config.model_copy(update={"report": config.report.model_copy(update=every)})
        return Setting(values, config, frozenset(varied))

    def _class(self, what: str, key: str, given: list[str], named: Any) -> str | None:
        """Return the name of the user's class that a setting has, or None if it has ours."""
        varies = any(key in axis.overrides(x) for axis in self.axes for x in axis.values)
        if len(given) == 1 and not (varies or (self.named and what == "algorithm")):
            return given[0]
        if (named := str(named or "").strip()) in given:
            return str(named)
        if re.match(CLASS_NAME, named):
            raise needs_flag(what, "This config", named)
        if given and not (varies or self.named):
            values = f"{key}={','.join(given)}"
            raise InputError(f"To compare {what}s, add {argument('vary', values)}")
        return None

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
        return settings


def check_size(settings: int, seeds: int) -> None:
    if settings * seeds > MAX_RUNS:
        raise InputError(
            f"That is {settings * seeds:,} runs, and the limit is {MAX_RUNS}, since all of them "
            "meet in one tournament. Vary less, or use fewer seeds."
        )


def also_differs(settings: Sequence[Setting]) -> dict[str, list[str]]:
    """Return each setting's value of every key that differs among them, but was not varied."""
    varied = (f"{key}." for setting in settings for key in setting.varied)
    skipped = (*varied, "report.", "network_arguments.", "algorithm_arguments.")
    kinds = (find_algorithm(x.config.algorithm, x.config) for x in settings)
    idle = [
        idle_keys(x.config, getattr(kind, "built_in", None))
        for x, kind in zip(settings, kinds, strict=True)
    ]
    found = {}
    for key in known_keys(TrainConfig):
        values = [json.dumps(attrgetter(key)(setting.config)) for setting in settings]
        unused = [key in theirs for theirs in idle]
        # An algorithm's own section is unused wherever that algorithm is, which is no news.
        partly = any(unused) and key.startswith("rollout.") and values[0] not in ("0.0", "false")
        if (len(set(values)) > 1 or partly) and not (all(unused) or f"{key}.".startswith(skipped)):
            found[key] = ["unused" if off else x for x, off in zip(values, unused, strict=True)]
    return found


def _importable(given: Any, name_of: Callable[[Any], str]) -> list[str]:
    """Each run is a process of its own, which finds a network's or an algorithm's class by name."""
    classes = given if isinstance(given, list | tuple) else [] if given is None else [given]
    for each in classes:
        if isinstance(each, nn.Module | Algorithm) or name_of(each).startswith("__main__."):
            raise InputError(
                f"A sweep needs the class of {name_of(each)}, in a module that can be imported."
            )
    return list(dict.fromkeys(map(name_of, classes)))
