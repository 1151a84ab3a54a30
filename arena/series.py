"""A measure taken at each of a run's checkpoints, as a table and a picture."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from doublecross.agents.checkpoints import checkpoint_steps, checkpoints
from doublecross.agents.names import split_name
from doublecross.arena.match import Z95
from doublecross.core.errors import InputError
from doublecross.core.plots import Line, draw_curves
from doublecross.core.threads import importing

FIGURES = ("blunder_rate", "regret", "elo", "exploitability", "exploitability_boxes")


def checkpoint_players(run: str) -> dict[int, str]:
    """Name a player for each whole checkpoint, by its steps. It keeps the run's options."""
    with importing:  # this loads torch
        from doublecross.agents.network import weights

    head = split_name(run)[0]
    if not (found := checkpoints(Path(head).expanduser())):
        raise InputError(f"{head} has no checkpoints. Name a run's folder.")
    options = run.strip().removeprefix(head)
    return {checkpoint_steps(path): f"{path}{options}" for path, _ in weights.readable(found)}


def series_rows(summaries: Mapping[int, Mapping[str, Any]]) -> list[dict[str, Any]]:
    """A row for each checkpoint, with every figure that any of them has."""
    keys = [figure + end for figure in FIGURES for end in ("", "_low", "_high")]
    known = [key for key in keys if any(x.get(key) is not None for x in summaries.values())]
    return [{"steps": steps} | {key: x[key] for key in known} for steps, x in summaries.items()]


def best_of(rows: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """Return the steps of the highest Elo, and the chance that it is truly the highest."""
    elo, low, high = (np.array([x[f"elo{end}"] for x in rows]) for end in ("", "_low", "_high"))
    draws = np.random.default_rng(0).normal(elo, (high - low) / 2 / Z95, (10_000, len(rows)))
    chances = np.bincount(draws.argmax(1), minlength=len(rows)) / len(draws)
    return {"steps": rows[int(elo.argmax())]["steps"], "chance": float(chances[elo.argmax()])}


def series_picture(rows: Sequence[Mapping[str, Any]], title: str) -> bytes:
    def line(figure: str) -> Line:
        keys = "steps", figure, f"{figure}_low", f"{figure}_high"
        return Line(*(np.array([x.get(key, x[figure]) for x in rows], float) for key in keys))

    panels = {figure: {title: line(figure)} for figure in FIGURES if figure in rows[0]}
    return draw_curves(panels, "lines drawn", log_x=True)
