"""How a file, its overrides and the defaults make a training config."""

import re
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from doublecross.configs.base import read_settings, validate
from doublecross.core.errors import InputError
from doublecross.core.plugins import CLASS_NAME
from doublecross.core.ranks import Ranks
from doublecross.core.settings import with_overrides
from doublecross.core.types import PathLike
from doublecross.train.algorithms.table import ALGORITHMS
from doublecross.train.config.defaults import GENTLE, architecture_of
from doublecross.train.config.keys import TrainConfig
from doublecross.train.config.migrations import current_fields

ConfigSource = PathLike | Mapping[str, Any] | TrainConfig
_PATHS = ("init_from",)


def load_config(
    source: ConfigSource,
    overrides: Iterable[str] = (),
    ranks: Ranks | None = None,
) -> TrainConfig:
    """Return a training config, with every key checked.

    Args:
        source: A YAML file, a shipped config's name, a run's folder, a dict or a `TrainConfig`.
        overrides: Changes to it, like `"ppo.clip=0.1"`.
        ranks: The processes that share a run. Only their leader needs the file.

    Raises:
        InputError: Some keys or values are wrong. The message has a line for each.
    """
    ranks = ranks or Ranks()
    if isinstance(source, TrainConfig | Mapping):
        fields, name = given_fields(source), "the config"
    else:
        fields, name = ranks.from_leader(partial(_read, source)), str(source)
    overrides = [overrides] if isinstance(overrides, str) else list(overrides)
    fields = _without_moot(fields, with_overrides({}, overrides, _PATHS))
    config = validate(TrainConfig, with_overrides(fields, overrides, _PATHS), name)
    if config.algorithm not in ALGORITHMS and not re.match(CLASS_NAME, config.algorithm):
        ours = " or ".join(map(repr, ALGORITHMS))
        raise InputError(f"algorithm: give {ours}, or a module.Class, not {config.algorithm!r}.")
    if not config.init_from:
        return config
    defaults = ranks.from_leader(partial(_fine_tuning, config))
    given = given_fields(config)
    sections = [key for key, values in defaults.items() if isinstance(values, dict)]
    merged = {key: defaults[key] | given.get(key, {}) for key in sections}
    return validate(TrainConfig, defaults | given | merged, name)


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


def _without_moot(fields: Mapping[str, Any], overridden: Mapping[str, Any]) -> dict[str, Any]:
    """Drop a file's boards if others are asked for, and what suits only untrained weights."""
    kept = dict(fields)
    if "board" in overridden or "boards" in overridden:
        kept.pop("boards", None)
    if overridden.get("boards"):
        kept.pop("board", None)
    if overridden.get("init_from") and not kept.get("init_from"):
        kept.pop("network", None)
        for key, keys in GENTLE.items():
            if isinstance(section := kept.get(key), Mapping):
                kept[key] = {name: value for name, value in section.items() if name not in keys}
    return kept


def _fine_tuning(config: TrainConfig) -> dict[str, Any]:
    """The defaults of a run that starts from trained weights."""
    # A stored config spells out its network, and resumes whatever has become of those weights.
    spelt_out = config.network.model_fields_set >= {"width", "rounds", "hidden"}
    return GENTLE | ({} if spelt_out else architecture_of(str(config.init_from), config.variant))
