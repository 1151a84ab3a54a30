"""A measure taken at each of a run's checkpoints, as a table and a picture."""

import io
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from doublecross.agents.checkpoints import checkpoint_steps, checkpoints
from doublecross.agents.names import split_name
from doublecross.core.errors import InputError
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


def series_picture(rows: Sequence[Mapping[str, Any]], title: str) -> bytes:
    from matplotlib.figure import Figure  # this takes half a second

    def column(key: str) -> Any:
        return np.array([row[key] for row in rows], float)

    figures = [figure for figure in FIGURES if figure in rows[0]]
    picture = Figure((6.5, 0.6 + 2.2 * len(figures)), dpi=100, layout="constrained")
    picture.suptitle(title.replace("$", r"\$"), fontsize="medium")
    for axes, figure in zip(
        picture.subplots(len(figures), sharex=True, squeeze=False)[:, 0], figures, strict=True
    ):
        axes.semilogx(steps := column("steps"), column(figure), ".-")
        if f"{figure}_low" in rows[0]:
            axes.fill_between(steps, column(f"{figure}_low"), column(f"{figure}_high"), alpha=0.2)
        axes.set(ylabel=figure)
        axes.set_ylim(bottom=None if figure == "elo" else 0)
        axes.grid(alpha=0.3)
    axes.set(xlabel="lines drawn")
    picture.savefig(image := io.BytesIO(), format="png")
    return image.getvalue()
