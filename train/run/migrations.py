"""Bringing what earlier releases stored of a run up to date: its state, and its curves' tags."""

from pathlib import Path
from typing import Any

import numpy as np
from torch import Tensor

from doublecross.agents.checkpoints import checkpoints
from doublecross.core.files import check_version
from doublecross.core.types import Array
from doublecross.train.run.record import RunRecord
from doublecross.train.run.state import VERSION

_RENAMED_TAGS = {
    "losses/teacher_loss": "losses/supervised_loss",
    "time/teacher": "time/labels",
    "time/drills": "time/scripted_positions",
    "time/exams": "time/evaluation",
}


def current_curves(curves: dict[str, Array], run: Path) -> dict[str, Array]:
    """Put curves under today's tags. A run that an upgrade interrupted has part under each."""
    if "rating/elo" in curves and checkpoints(run):  # before it had a record, its zero was `random`
        history = (RunRecord.read(run) or RunRecord()).history
        elo = curves.pop("rating/elo")
        earlier = elo[0] <= (history[0]["steps"] if history else np.inf)
        parts = {"rating/elo_above_random": elo[:, earlier], "rating/elo": elo[:, ~earlier]}
        curves |= {tag: part for tag, part in parts.items() if part.size}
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
            if "pool" in play:  # which imitation no longer has
                play.update({"may_resign": False, "states": play.get("lots", 0)} | play)
                play["pool"] = {"table": np.zeros((0, 0)), "added": 0, "leaving": {}} | play["pool"]
    if "examiner" in state["status"]:
        state["status"]["opponent"] = state["status"].pop("examiner")
    return state


def earlier_record(config: dict[str, Any]) -> RunRecord:
    """Before a run had a record, its config named the opponents that Python gave it."""
    pool = config.get("pool", {})
    return RunRecord(opponents=pool.get("given", []), matchmaker=pool.get("matchmaker"))


def _rank(rank: dict[str, Any], searches: bool) -> dict[str, Any]:
    """A batch that was played ahead, and never learnt from, is simply played again."""

    def batch(stored: dict[str, Any] | None) -> dict[str, Any] | None:
        """In release 0.2.0, the algorithm and the solver shared `returns` and `margins`."""
        if stored is None:
            return None
        old = _with_arrays(stored)
        return old | {
            "mask": old["mask"] > 0,
            "solver_results": old["returns"],
            "solver_margins": old["margins"],
            "margin_returns": old["margins"].mean(1),
            "advantages": old["advantages"] * ~old["best"].any(1),
            "policy": old["policy"] * ~(old["solved"][:, None] & searches),
        }

    plays = [
        _with_arrays(play | {"pool": _with_arrays(play["pool"])})
        | {"replay": batch(play.get("replay")), "hard_examples": batch(play.get("puzzles"))}
        for play in rank.get("plays") or [rank["play"]]  # release 0.1.0 had one board
    ]
    return {"plays": plays, "ahead": [], "algorithm": {}}


def _with_arrays(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: x.numpy() if isinstance(x, Tensor) else x for key, x in fields.items()}
