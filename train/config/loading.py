"""A training config is the defaults, with a file laid over them and its overrides over that."""

import contextlib
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from doublecross.agents.network import Network
from doublecross.agents.network.weights import latest_header
from doublecross.configs.base import read_settings, validate
from doublecross.core.errors import InputError
from doublecross.core.plugins import class_name, find_class
from doublecross.core.ranks import Ranks
from doublecross.core.settings import known_keys, merged, value_at, with_overrides
from doublecross.core.types import PathLike
from doublecross.train.config import migrations
from doublecross.train.config.defaults import Basis, Keys, defaults_for, inherited
from doublecross.train.config.idle import SWITCHES, idle_keys
from doublecross.train.config.keys import ALGORITHMS, VERSION, TrainConfig

ConfigSource = PathLike | Mapping[str, Any] | TrainConfig
_KEYS = known_keys(TrainConfig)
_PLAIN = ("version", "board", "boards", "misere", "extra_turn", "start", "teacher", "algorithm")


def load_config(
    source: ConfigSource,
    overrides: Iterable[str] = (),
    ranks: Ranks | None = None,
    *,
    network: Any = None,
    algorithm: Any = None,
) -> TrainConfig:
    """Return a training config, with every key checked and every default chosen.

    Args:
        source: A YAML file, a shipped config's name, a run's folder, a checkpoint or a tier, a dict
            or a `TrainConfig`.
        overrides: Changes to it, like `"ppo.clip=0.1"`.
        ranks: The processes that share a run. Only their leader needs the file.
        network: Your own network, as for `train`.
        algorithm: Your own algorithm, as for `train`. It gets the defaults of the built-in one that
            it derives from.

    Raises:
        InputError: Some keys or values are wrong, or could not affect the run. The message has a
            line for each.
    """
    ranks = ranks or Ranks()
    return resolve_config(*read_source(source, ranks), overrides, ranks, network, algorithm)


def read_source(source: ConfigSource, ranks: Ranks) -> tuple[Keys, str]:
    """Return the keys that a source gives, and its name for messages."""
    if isinstance(source, TrainConfig | Mapping):
        own, name = given_fields(source), "the config"
    else:
        own, name = ranks.from_leader(partial(_read, source)), str(source)
    return migrations.respelt(own, name), name


def resolve_config(
    own: Keys, name: str, overrides: Iterable[str], ranks: Ranks, network: Any, algorithm: Any
) -> TrainConfig:
    overrides = [overrides] if isinstance(overrides, str) else list(overrides)
    loader = _Loader(name, ranks)
    if network is not None:
        overrides += loader.take_network(network)
    if algorithm is not None:
        overrides += loader.take_algorithm(algorithm)
    return loader.load(own, overrides)


@dataclass
class _Loader:
    name: str  # of the source, for messages
    ranks: Ranks
    algorithm: Any = None  # the user's class or object, if it was given
    has_shape: bool = True  # whether the `network` keys reach the network

    def take_network(self, given: Any) -> list[str]:
        """Return the overrides that a network stands for."""
        made = find_class(class_name(given)) if isinstance(given, str) else given
        if type(made) is Network:
            return [f"network={made.shape}"]
        self.has_shape = isinstance(made, type) and issubclass(made, Network)
        return [] if made is Network else [f"network_class={class_name(given)}"]

    def take_algorithm(self, given: Any) -> list[str]:
        """Return the overrides that an algorithm stands for."""
        if (name := algorithm_name(given)) not in ALGORITHMS:
            self.algorithm = find_class(name) if isinstance(given, str) else given
        whole_games = getattr(self.algorithm, "whole_games", False)
        return [f"algorithm={name}", *(["rollout.whole_games=true"] if whole_games else [])]

    def load(self, own: Keys, overrides: list[str]) -> TrainConfig:
        changes = with_overrides({}, overrides, ("init_from",))
        fields = with_overrides(self.still_meant(own, changes), overrides, ("init_from",))
        config = self.resolve(fields)
        if config.version < VERSION:
            fields = migrations.upgraded(config)
            idle = self.idle(self.resolve(fields), fields)
            typed = [key for key in idle if config.version > 1 and value_at(changes, key)]
            own = fields = _without(fields, idle.keys() - typed)
            config = self.resolve(fields)

        if wrong := self.without_effect(config, fields):
            with contextlib.suppress(InputError):  # an override may leave a file's key idle
                at_fault = self.without_effect(self.resolve(own | {"steps": 1}), own)
                left = [x for x in wrong if x not in at_fault and value_at(changes, x) is None]
                config = self.resolve(fields := _without(fields, left))
                wrong = _without(wrong, left)
        lines = [f"{key}: this has no effect, since {why}." for key, why in wrong.items()]
        if self.built_in(config) == "imitation" and not config.data:
            lines.append("imitation needs data: the files of games or a dataset to learn from.")
        if lines:
            raise InputError("\n  ".join([f"Cannot use {self.name}:", *lines]))
        mark_as_given(config, fields)
        return config

    def still_meant(self, own: Keys, changes: Keys) -> Keys:
        """Drop the file's keys that an override of the basis of the defaults makes invalid."""
        dropped = []
        if "boards" in changes or ("board" in changes and own.get("boards")):
            dropped.append("boards")
        if changes.get("boards"):
            dropped.append("board")
        if str(changes.get("teacher", "")).lower() == "none" and own.get("teacher") != "none":
            dropped += SWITCHES
        # A stored config spells out its defaults too, and those were not the user's choice.
        after = merged(_without(own, dropped), changes)
        if is_complete(own) and self.basis(own)[1] != self.basis(after)[1]:
            before, usual = self.resolve(own), self.usual(own)
            dropped += [x for x in _KEYS if "." in x and _same(x, before, usual)]
            dropped += ["boards"] if _same("boards", before, usual) else []
        return _without(own, dropped)

    def built_in(self, config: TrainConfig) -> str | None:
        own = getattr(self.algorithm, "built_in", None)
        return config.algorithm if config.algorithm in ALGORITHMS else own

    def basis(self, fields: Keys) -> tuple[TrainConfig, Basis]:
        """Check the keys that the defaults depend on."""
        keys = {key: fields[key] for key in (*_PLAIN, "init_from") if key in fields}
        plain = validate(TrainConfig, keys | {"steps": 1}, self.name)
        algorithm = self.built_in(plain)
        taught = plain.teacher == "solver" and algorithm != "imitation"
        responds = taught and bool(value_at(fields, "best_response.rounds"))
        return plain, Basis(plain.variant, taught, algorithm, plain.init_from, responds)

    def defaults(self, fields: Keys) -> Keys:
        plain, basis = self.basis(fields)
        if plain.version < VERSION:
            defaults = migrations.earlier_defaults(plain, basis, fields)
        else:
            defaults = defaults_for(basis)
        # A stored config spells out its network, and resumes whatever has become of those weights.
        if basis.init_from and not (is_complete(fields) and value_at(fields, "network.rounds")):
            theirs = self.ranks.from_leader(partial(inherited, basis.init_from, basis.board))
            defaults = merged(defaults, theirs)
        if (plays := getattr(self.algorithm, "plays", "best")) != "best":
            defaults["plays"] = plays
        return defaults | {"board": plain.board, **plain.variant.rules}

    def usual(self, fields: Keys) -> TrainConfig:
        """The config with these fields' defaults, and nothing else of theirs."""
        return validate(TrainConfig, self.defaults(fields) | {"steps": 1}, self.name)

    def resolve(self, fields: Keys) -> TrainConfig:
        defaults = _without(self.defaults(fields), ["boards"] if "boards" in fields else [])
        given = _without(fields, [] if fields.get("plays") else ["plays"])
        return validate(TrainConfig, merged(defaults, given), self.name)

    def idle(self, config: TrainConfig, fields: Keys) -> dict[str, str]:
        idle = idle_keys(config, self.built_in(config))
        if config.network_class and not (self.has_shape or is_complete(fields)):
            why = "the network is a class of your own that does not derive from Network"
            idle |= {key: why for key in _KEYS if key.startswith("network.")}
        return idle

    def without_effect(self, config: TrainConfig, fields: Keys) -> dict[str, str]:
        """Return the idle keys that have been given another value than their default."""
        if config.algorithm not in ALGORITHMS and self.algorithm is None and is_complete(fields):
            return {}  # the defaults of a stored run cannot be known without its class
        usual, idle = self.usual(fields), self.idle(config, fields)
        return {key: why for key, why in idle.items() if not _same(key, config, usual)}


def algorithm_name(given: Any) -> str:
    """Return what a run records: one of our names, or `module.Class`."""
    if isinstance(given, str) and given.strip().lower() in ALGORITHMS:
        return given.strip().lower()
    ours = isinstance(given, type) and given.__module__.startswith("doublecross.")
    return (ours and getattr(given, "built_in", None)) or class_name(given)


def is_complete(fields: Mapping[str, Any]) -> bool:
    """Whether these keys were written by a run, which spells out every one."""
    return fields.keys() >= {"version", "seed", "misere", "extra_turn", "start", "report"}


def given_fields(settings: Any) -> Any:
    """Return the keys that were set, as nested dicts."""
    if isinstance(settings, BaseModel):
        settings = {key: getattr(settings, key) for key in settings.model_fields_set}
    if isinstance(settings, Mapping):
        return {key: given_fields(value) for key, value in settings.items()}
    return settings


def mark_as_given(settings: BaseModel, fields: Mapping[str, Any]) -> None:
    """Let a config remember which keys were given, so that a change to it chooses the rest anew."""
    weighed = ["weights"] if isinstance(fields.get("players"), dict) else []  # a pool's, by name
    settings.model_fields_set.intersection_update([*fields, *weighed])
    for key, section in settings:
        if isinstance(section, BaseModel) and section.model_fields_set:
            mark_as_given(section, given if isinstance(given := fields.get(key), dict) else {})


def _read(source: PathLike) -> Keys:
    path = Path(source).expanduser()
    if path.suffix.lower() != ".safetensors":
        stored = path / "config.yaml"
        return read_settings(stored if stored.is_file() else source, "train", "tiers")
    if "board" not in (fields := latest_header(path).config):
        raise InputError(f"{source} was trained elsewhere, so it has no config. Use init_from.")
    return fields


def _same(key: str, one: TrainConfig, other: TrainConfig) -> bool:
    return bool(attrgetter(key)(one) == attrgetter(key)(other))


def _without(fields: Mapping[str, Any], keys: Container[str], prefix: str = "") -> dict[str, Any]:
    return {
        key: _without(value, keys, f"{prefix}{key}.") if isinstance(value, dict) else value
        for key, value in fields.items()
        if f"{prefix}{key}" not in keys
    }
