"""Bringing up to date the config files that were written for earlier releases."""

import warnings
from collections.abc import Mapping
from typing import Any

from doublecross.agents.migrations import current_names
from doublecross.core.errors import InputError
from doublecross.core.settings import merged
from doublecross.train.config.keys import TrainConfig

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
# The defaults of version 1, wherever today's may differ. Each run stored all its keys, so these
# matter to a file that was typed.
_VERSION_1: dict[str, Any] = {
    "network": {"width": 32, "rounds": 4, "hidden": 128, "cycles": False},
    "rollout": {
        "games": 384,
        "length": 8,
        "prune": True,
        "overlap": True,
        "box_reward": 0.03,
        "resign_share": 0,
    },
    "starts": {"share": 0.92, "earliest": 0.3, "latest": 0.6, "warmup": 0.3, "safe_only": False},
    "solver": {"cutoff_share": 0.9, "cutoff_strings": 10},
    "supervision": {"weight": 5, "strings": 15, "margin": 1, "small_boards": True},
    "scripted_positions": {"smallest": 6},
    "hard_examples": {"largest": 20, "reuse": 4, "replay": 100_000},
    "best_response": {"rows": 3000},
    "optim": {"minibatch": 256, "learning_rate": 5e-3, "muon_rate": 0.01},
    "ppo": {"gae_lambda": 0.8, "entropy": 0.01, "final_entropy": 0.003, "value_weight": 1.5},
    "alphazero": {"visits": 16, "leaf_strings": 12, "value_scale": 0.1, "reuse": 4},
}
_FINE_TUNING_1 = {"optim": {"learning_rate": 5e-4, "muon_rate": 1e-3}, "starts": {"warmup": 0}}


def first_defaults(config: TrainConfig) -> dict[str, Any]:
    """Return the defaults that a file of version 1 has."""
    return merged(_VERSION_1, _FINE_TUNING_1 if config.init_from else {})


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
    if searches and fields.get("version") != 2 and isinstance(ppo, dict) and isinstance(own, dict):
        fields["alphazero"] = {key: ppo.pop(key) for key in _ONCE_SHARED if key in ppo} | own

    for section, key in (_place(fields, "pool.players"), _place(fields, "report.opponents")):
        if key in section and not isinstance(section[key], dict):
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
