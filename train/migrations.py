"""Config keys that a release spelt otherwise. Old files, overrides and programs still use them."""

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel

from doublecross.core.errors import InputError

_OPTIMISER = ("learning_rate", "muon_rate", "weight_decay", "max_gradient", "minibatch", "epochs")
RENAMED = {
    **{f"ppo.{key}": f"optim.{key}" for key in _OPTIMISER},
    "rollout.narrow": "rollout.prune",
    "solver.cutoff_size": "solver.cutoff_strings",
    "solver.teacher_weight": "supervision.weight",
    "solver.teacher_size": "supervision.strings",
    "solver.teacher_margin": "supervision.margin",
    "alphazero.leaf_size": "alphazero.leaf_strings",
    "alphazero.trust": "alphazero.value_scale",
    "pool.bots": "pool.players",
    "drills": "scripted_positions",
    "puzzles": "hard_examples",
}
_ONCE_SHARED = ("gae_lambda", "value_weight", "margin_weight")  # AlphaZero used to read PPO's


def current_key(key: str) -> str:
    """Return today's spelling of a dotted key."""
    section, dot, rest = key.partition(".")
    return RENAMED.get(key) or RENAMED.get(section, section) + dot + rest


def with_current_keys(fields: Mapping[str, Any]) -> dict[str, Any]:
    """Move each old key's value to its new place, over whatever is there."""
    fields = {key: _as_fields(value) for key, value in fields.items()}
    for old, new in RENAMED.items():
        source, old_key = _place(fields, old)
        if old_key in source:
            if "." in new:
                fields.setdefault(new.partition(".")[0], {})
            value = source.pop(old_key)
            target, new_key = _place(fields, new)
            both = isinstance(value, dict) and isinstance(target.get(new_key), dict)
            target[new_key] = target[new_key] | value if both else value
    return fields


def with_alphazeros_own_keys(fields: dict[str, Any]) -> dict[str, Any]:
    """Where an AlphaZero config sets one of three keys only under `ppo`, that value holds."""
    ppo, own = fields.get("ppo"), fields.get("alphazero", {})
    searches = str(fields.get("algorithm")).strip().lower() == "alphazero"
    if not (searches and isinstance(ppo, dict) and isinstance(own, dict)):
        return fields
    return fields | {"alphazero": {key: ppo[key] for key in _ONCE_SHARED if key in ppo} | own}


def refuse_both_spellings(fields: Mapping[str, Any], source: object) -> None:
    for old, new in RENAMED.items():
        if all(key in section for section, key in (_place(fields, old), _place(fields, new))):
            raise InputError(f"{source} sets both {new} and its old name, {old}. Remove one.")


def add_old_attributes(config: BaseModel) -> None:
    """Let a program read `config.ppo.learning_rate` and the like. They are not fields."""
    for old, new in RENAMED.items():
        section, _, key = old.rpartition(".")
        if section:  # a copy, since a default section is shared among configs
            vars(config)[section] = getattr(config, section).model_copy()
        value = config
        for name in new.split("."):
            value = getattr(value, name)
        vars(getattr(config, section) if section else config)[key] = value


def given_fields(config: BaseModel) -> dict[str, Any]:
    """The keys that were set, also by `model_copy` under an old name, which a dump would drop."""
    return {key: _as_fields(getattr(config, key)) for key in config.model_fields_set}


def _as_fields(value: Any) -> Any:
    if isinstance(value, BaseModel):
        return given_fields(value)
    return dict(value) if isinstance(value, Mapping) else value


def _place(fields: Mapping[str, Any], path: str) -> tuple[Any, str]:
    """The mapping that would hold a dotted key, and the key within it."""
    section, _, key = path.rpartition(".")
    holder = fields.get(section) if section else fields
    return holder if isinstance(holder, dict) else {}, key
