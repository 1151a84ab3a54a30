"""How a file, its overrides and the defaults make a training config."""

import contextlib
import operator
import re
from collections.abc import Container, Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from doublecross.agents.network import Network
from doublecross.agents.network.custom import Custom
from doublecross.configs.base import read_settings, validate
from doublecross.core.errors import InputError
from doublecross.core.plugins import CLASS_NAME, class_name
from doublecross.core.ranks import Ranks
from doublecross.core.settings import known_keys, merged, value_at, with_overrides
from doublecross.core.types import PathLike
from doublecross.train.algorithms.table import ALGORITHMS, CustomAlgorithm, algorithm_name
from doublecross.train.config.defaults import (
    FINE_TUNING,
    TEACHERS_KEYS,
    defaults_for,
    inherited,
    tunes_the_teacher,
)
from doublecross.train.config.effects import idle_keys
from doublecross.train.config.keys import VERSION, TrainConfig
from doublecross.train.config.migrations import current_fields, first_defaults

ConfigSource = PathLike | Mapping[str, Any] | TrainConfig
_PATHS = ("init_from",)
_SHAPE = ("width", "rounds", "hidden")


def load_config(
    source: ConfigSource,
    overrides: Iterable[str] = (),
    ranks: Ranks | None = None,
) -> TrainConfig:
    """Return a training config, with every key checked and every default chosen.

    Args:
        source: A YAML file, a shipped config's name, a run's folder, a dict or a `TrainConfig`.
        overrides: Changes to it, like `"ppo.clip=0.1"`.
        ranks: The processes that share a run. Only their leader needs the file.

    Raises:
        InputError: Some keys or values are wrong, or could not affect the run. The message has a
            line for each.
    """
    ranks = ranks or Ranks()
    if isinstance(source, TrainConfig | Mapping):
        own, name = given_fields(source), "the config"
    else:
        own, name = ranks.from_leader(partial(_read, source)), str(source)
    overrides = [overrides] if isinstance(overrides, str) else list(overrides)
    overridden = with_overrides({}, overrides, _PATHS)
    fields = with_overrides(_not_overruled(own, overridden), overrides, _PATHS)
    config = _with_defaults(fields, name, ranks)

    idle, chosen = idle_keys(config), config.model_dump(exclude={"version"})
    if config.version == 1:  # which took any key. From here on, all its defaults are spelt out.
        fields = chosen = chosen | {"teacher": "solver" if config.uses_solver else "none"}
    elif wrong := [key for key in idle if _says(fields, config, key)]:
        with contextlib.suppress(InputError):  # an override may leave some of a file's keys idle
            before = idle_keys(_with_defaults(own | {"steps": 1}, name, ranks))
            wrong = [key for key in wrong if key in before or value_at(overridden, key) is not None]
        lines = [f"{key}: this has no effect, since {idle[key]}. Leave it out." for key in wrong]
        if lines:
            raise InputError("\n  ".join([f"Cannot use {name}:", *lines]))
    config = validate(TrainConfig, _without(chosen, idle) | {"version": VERSION}, name)
    _mark_as_given(config, fields)
    return config


def _with_defaults(fields: Mapping[str, Any], name: str, ranks: Ranks) -> TrainConfig:
    teacher = {"teacher": "solver" if tunes_the_teacher(fields) else "none"}
    sections = {key.partition(".")[0] for key in known_keys(TrainConfig) if "." in key}
    plain = validate(TrainConfig, teacher | _without(fields, sections), name)
    if plain.algorithm not in ALGORITHMS and not re.match(CLASS_NAME, plain.algorithm):
        ours = " or ".join(map(repr, ALGORITHMS))
        raise InputError(f"algorithm: give {ours}, or a module.Class, not {plain.algorithm!r}.")
    layers = [defaults_for(plain, fields) if plain.version > 1 else first_defaults(plain)]
    # A stored config spells out its network, and resumes whatever has become of those weights.
    if plain.init_from and not all(value_at(fields, f"network.{key}") for key in _SHAPE):
        layers.append(ranks.from_leader(partial(inherited, plain.init_from, plain.variant)))
    return validate(TrainConfig, merged(*layers, teacher, fields), name)


def _says(fields: Mapping[str, Any], config: TrainConfig, key: str) -> bool:
    """Whether a key is given a value other than the one that it has when it is idle."""
    value_of = operator.attrgetter(key)
    return value_at(fields, key) is not None and value_of(config) != value_of(TrainConfig(steps=1))


def _mark_as_given(settings: BaseModel, fields: Mapping[str, Any]) -> None:
    """Let a config remember which keys were given, so that a change to it chooses the rest anew."""
    settings.model_fields_set.intersection_update(fields)
    for key, section in settings:
        if isinstance(section, BaseModel) and section.model_fields_set:
            _mark_as_given(section, given if isinstance(given := fields.get(key), dict) else {})


def class_overrides(network: Custom | None, algorithm: CustomAlgorithm | None) -> list[str]:
    """The overrides that a user's own classes stand for. The defaults depend on them."""
    ours = network is None or network is Network or type(network) is Network
    keys = [] if ours else [f"network_class={class_name(network)}"]
    return keys + ([] if algorithm is None else [f"algorithm={algorithm_name(algorithm)}"])


def _read(source: PathLike) -> dict[str, Any]:
    stored = Path(source).expanduser() / "config.yaml"
    fields = read_settings(stored if stored.is_file() else source, "train", "tiers")
    return current_fields(fields, source)


def given_fields(settings: Any) -> Any:
    """Return the keys that were set, as nested dicts."""
    if isinstance(settings, BaseModel):
        settings = {key: getattr(settings, key) for key in settings.model_fields_set}
    if isinstance(settings, Mapping):
        return {key: given_fields(value) for key, value in settings.items()}
    return settings


def _not_overruled(fields: Mapping[str, Any], overridden: Mapping[str, Any]) -> dict[str, Any]:
    """Drop those of a file's keys that go with a board, a teacher or untrained weights it loses."""
    dropped = set[str]()
    if "boards" in overridden or ("board" in overridden and fields.get("boards")):
        dropped.add("boards")
    if overridden.get("boards"):
        dropped.add("board")
    if "teacher" in overridden:
        was = fields.get("teacher", "solver" if tunes_the_teacher(fields) else None)
        if str(overridden["teacher"]).lower() != str(was).lower():
            dropped |= {*TEACHERS_KEYS, "version"}
    if overridden.get("init_from") and not fields.get("init_from"):
        dropped |= {"network", *(f"{name}.{k}" for name in FINE_TUNING for k in FINE_TUNING[name])}
    return _without(fields, dropped)


def _without(fields: Mapping[str, Any], keys: Container[str], prefix: str = "") -> dict[str, Any]:
    return {
        key: _without(value, keys, f"{prefix}{key}.") if isinstance(value, dict) else value
        for key, value in fields.items()
        if f"{prefix}{key}" not in keys
    }
