"""Bringing up to date the config files that were written for earlier releases."""

import warnings
from collections.abc import Mapping
from typing import Any

from doublecross.agents.migrations import current_names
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


def current_fields(fields: dict[str, Any], source: object) -> dict[str, Any]:
    """Bring what was read from a config file up to date."""
    for old, new in RENAMED.items():
        section, key = _place(fields, old)
        if key in section:
            if "." in new:
                fields.setdefault(new.partition(".")[0], {})
            target, new_key = _place(fields, new)
            if new_key in target:
                raise InputError(f"{source} sets both {new} and its old name, {old}. Remove one.")
            target[new_key] = section.pop(key)

    ppo, own = fields.get("ppo"), fields.get("alphazero", {})
    searches = str(fields.get("algorithm")).strip().lower() == "alphazero"
    if searches and isinstance(ppo, dict) and isinstance(own, dict):
        fields["alphazero"] = {key: ppo[key] for key in _ONCE_SHARED if key in ppo} | own

    for section, key in (_place(fields, "pool.players"), _place(fields, "report.opponents")):
        if key in section:
            section[key] = current_names(section[key])

    if isinstance(exploiter := fields.pop("exploiter", None), dict) and exploiter.get("games"):
        message = f"{source} has the searching exploiter, which is gone. It trains without that."
        warnings.warn(message, stacklevel=1)
    return fields


def _place(fields: Mapping[str, Any], path: str) -> tuple[Any, str]:
    """The mapping that would hold a dotted key, and the key within it."""
    section, _, key = path.rpartition(".")
    holder = fields.get(section) if section else fields
    return holder if isinstance(holder, dict) else {}, key
