"""Bringing up to date the config files that were written for earlier releases."""

import copy
import warnings
from collections.abc import Mapping
from operator import attrgetter
from typing import Any

from doublecross.agents.migrations import current_names
from doublecross.agents.network.migrations import EARLIER_SHAPE
from doublecross.core.errors import InputError
from doublecross.core.settings import merged, value_at
from doublecross.train.config.defaults import TABLE, Basis, Keys, defaults_for
from doublecross.train.config.idle import TUNING
from doublecross.train.config.keys import ALGORITHMS, VERSION, TrainConfig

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
# The keys' own defaults in version 2, and then what no row of today's table may change in one.
_BASE_2: Keys = {
    "network": {"rounds": 6},
    "rollout": {"games": 256, "length": 8, "overlap": False, "box_reward": 0.1},
    "starts": {"earliest": 0.25, "warmup": 0.3},
    "optim": {"minibatch": 256, "learning_rate": 6e-3, "muon_rate": 0.01, "weight_decay": 0.03},
    "ppo": {"clip": 0.2, "gae_lambda": 0.8, "entropy": 0.12}
    | {"value_weight": 1.5, "margin_weight": 1.5},
}
_VERSION_2: Keys = {
    "rollout": {"overlap_after": 0},
    "starts": {"warmup_updates": 0},
    "supervision": {"skip_test_set": False},
    "optim": {"schedule": "decay", "average": 0},
    "ppo": {"exploration": 0, "advantage_filter": 0, "half_life": 0},
    "imitation": {"validation": 0},
}
_SINCE_2 = ("triangles",), ("small board",)
_TABLE_2 = {(): _BASE_2} | {needs: row for needs, row in TABLE.items() if needs not in _SINCE_2}
_FINE_TUNING_1 = {"optim": {"learning_rate": 5e-4, "muon_rate": 1e-3}, "starts": {"warmup": 0}}


def earlier_defaults(plain: TrainConfig, basis: Basis, fields: Keys) -> Keys:
    """Return the defaults of a file of version 1 or 2. Version 2 inferred some from other keys."""
    if plain.version == 1:
        return merged(_BASE_2, _VERSION_2, _VERSION_1, _FINE_TUNING_1 if plain.init_from else {})
    taught = basis.teacher or ("teacher" not in fields and any(value_at(fields, x) for x in TUNING))
    responds = bool(value_at(fields, "best_response.rounds"))
    algorithm = plain.algorithm if plain.algorithm in ALGORITHMS else None
    then = Basis(basis.board, taught, algorithm, basis.init_from, responds)
    defaults = defaults_for(then, _TABLE_2, weight=3)
    raw = str(fields.get("observation", "graph")).lower() != "graph"
    if raw or fields.get("network_class") or value_at(fields, "pool.players"):
        defaults["boards"] = {}
    if fields.get("network_class"):
        defaults["network"] = EARLIER_SHAPE
    return merged(defaults, _VERSION_2, {"teacher": "solver" if taught else "none"})


def upgraded(config: TrainConfig) -> Keys:
    """Spell out an earlier version's config as one of today's."""
    untuned = attrgetter(*TUNING)(config) == attrgetter(*TUNING)(TrainConfig(steps=1))
    teacher = config.teacher if untuned or not config.uses_solver else "solver"
    return config.model_dump() | {"version": VERSION, "teacher": teacher}


def current_key(key: str) -> str:
    """Return today's spelling of a dotted key."""
    section, dot, rest = key.partition(".")
    return RENAMED.get(key) or RENAMED.get(section, section) + dot + rest


def respelt(fields: Keys, source: object) -> Keys:
    """Give the keys of a file that says it is of an earlier version their names of today."""
    if str(fields.get("version")) not in ("1", "2"):
        return fields
    fields = copy.deepcopy(fields)
    for key in ("given", "matchmaker"):  # these are in the run's record now
        _place(fields, f"pool.{key}")[0].pop(key, None)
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
