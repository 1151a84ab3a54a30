"""Bringing what earlier releases stored of a run up to date: its state, and its curves' tags."""

from typing import Any

import numpy as np
from torch import Tensor

from doublecross.core.files import check_version
from doublecross.core.types import Array
from doublecross.train.run.state import VERSION

_RENAMED_TAGS = {
    "losses/teacher_loss": "losses/supervised_loss",
    "time/teacher": "time/labels",
    "time/drills": "time/scripted_positions",
    "time/exams": "time/evaluation",
}


def current_curves(curves: dict[str, Array]) -> dict[str, Array]:
    """Put curves under today's tags. A run that an upgrade interrupted has part under each."""
    for old, new in _RENAMED_TAGS.items():
        if old in curves:
            curves[new] = np.hstack([curves.pop(old), curves.get(new, np.zeros((2, 0)))])
    return curves


def current_state(state: dict[str, Any], searches: bool, source: object) -> dict[str, Any]:
    """Return a run's state at today's version. `searches` says whether it is AlphaZero's."""
    check_version(state.get("version", 1), VERSION, f"The training state in {source}")
    if "version" not in state:
        optimisers = [{int(k): slots for k, slots in each.items()} for each in state["learner"]]
        state |= {"learner": optimisers, "ranks": [_rank(x, searches) for x in state["ranks"]]}
    for rank in state["ranks"]:
        for play in rank["plays"]:
            play.update({"may_resign": False, "lots": 0} | play)  # before version 3
            play["pool"] = {"table": np.zeros((0, 0)), "added": 0} | play["pool"]
    return state


def _rank(rank: dict[str, Any], searches: bool) -> dict[str, Any]:
    if "play" in rank:  # release 0.1.0 had one board
        rank = {"plays": [rank["play"]], "ahead": [rank["next_batch"]]}

    def batch(stored: dict[str, Any] | None) -> dict[str, Any] | None:
        if stored is None:
            return None
        columns = _with_arrays(stored)
        columns = columns if "policy" in columns else _from_release_0_1(columns)
        columns |= _current_columns(columns)
        columns["advantages"] = columns["advantages"] * ~columns["best"].any(1)
        if searches:
            columns["policy"] = columns["policy"] * ~columns["solved"][:, None]
        return columns

    plays: list[dict[str, Any]] = [
        _with_arrays(play)
        | {"pool": _with_arrays(play["pool"]) | {"sources": {}}}
        | {"replay": batch(play.get("replay")), "hard_examples": batch(play.get("puzzles"))}
        for play in rank["plays"]
    ]
    return {"plays": plays, "ahead": [batch(b) for b in rank["ahead"] if b], "algorithm": {}}


def _with_arrays(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: x.numpy() if isinstance(x, Tensor) else x for key, x in fields.items()}


def _current_columns(old: dict[str, Array]) -> dict[str, Array]:
    """In release 0.2.0, the algorithm and the solver shared a batch's `returns` and `margins`."""
    return {
        "mask": old["mask"] > 0,
        "solver_results": old["returns"],
        "solver_margins": old["margins"],
        "margin_returns": old["margins"].mean(1),
    }


def _from_release_0_1(fields: dict[str, Any]) -> dict[str, Any]:
    """It had no margins, only the chosen line's probability, and its scripted positions last."""
    count, line_count = fields["mask"].shape
    chosen = fields["lines"][:, None] == np.arange(line_count)
    scripted = np.arange(count) >= count - fields.pop("drills", 0)
    fields["policy"] = chosen * np.exp(fields.pop("log_probs"))[:, None]
    fields["margins"] = np.tile(np.array([-1, 1], np.float32), (count, 1))
    fields["solved"] = scripted | fields["best"].any(1)
    fields.setdefault("values", fields["returns"] - fields["advantages"])
    if fields.get("sound") is None:
        fields["sound"] = fields["best"]
    if len(own := fields["advantages"][fields["own"]]):
        fields["advantages"] = (fields["advantages"] - own.mean()) / (own.std() + 1e-6)
    return fields
