"""For each setting, how its runs' checkpoints score against each other, in training order."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from doublecross.arena import tournament
from doublecross.arena.report import to_csv
from doublecross.arena.series import checkpoint_players
from doublecross.core.plots import MAX_LINES, as_text, to_bytes
from doublecross.core.types import Array
from doublecross.train.sweeps.folder import Run

_LAST = 10  # of each run's checkpoints
_ABREAST = 4
Table = tuple[Array, Array]  # the checkpoints' steps [K], and their scores [K, K]


def crossplay_files(
    runs: Sequence[Run], games: int, networks: list[str], on_progress: Callable[..., None]
) -> dict[str, str | bytes]:
    """Play a round robin within each run, and return the tables and their means as heat maps."""
    by_setting: dict[str, list[Table]] = {}
    rows: list[dict[str, Any]] = []
    for done, run in enumerate(runs):
        on_progress("runs' checkpoints", done, len(runs))
        steps, players = zip(*[*checkpoint_players(str(run.path)).items()][-_LAST:], strict=True)
        scores = np.full((1, 1), 0.5)
        if len(players) > 1:
            seed = run.config.seed
            scores = tournament(players, games=games, seed=seed, network=networks or None).scores
        by_setting.setdefault(run.setting.name, []).append((np.array(steps), scores))
        head = {"setting": run.setting.name, "seed": run.config.seed}
        rows += [
            head | {"steps": steps[a], "against_steps": steps[b], "score": score}
            for (a, b), score in np.ndenumerate(scores)
        ]
    means = {name: _mean(tables) for name, tables in [*by_setting.items()][:MAX_LINES]}
    return {"crossplay.csv": to_csv(rows), "crossplay.png": _picture(means)}


def _mean(tables: list[Table]) -> Table:
    """Seeds are lined up by their last checkpoints."""
    count = min(len(steps) for steps, _ in tables)
    steps, scores = zip(*((x[-count:], y[-count:, -count:]) for x, y in tables), strict=True)
    return np.mean(steps, 0), np.mean(scores, 0)


def _picture(tables: dict[str, Table]) -> bytes:
    columns, rows = min(_ABREAST, len(tables)), math.ceil(len(tables) / _ABREAST)
    figure = Figure((3.1 * columns + 1, 3.3 * rows), dpi=100, layout="constrained")
    for panel, (name, (steps, scores)) in enumerate(tables.items(), 1):
        axes = figure.add_subplot(rows, columns, panel)
        image = axes.imshow(scores, cmap="RdBu", vmin=0, vmax=1)
        labels = [EngFormatter(places=0)(x) for x in steps]
        axes.set_xticks(range(len(steps)), labels, rotation=90, fontsize="small")
        axes.set_yticks(range(len(steps)), labels, fontsize="small")
        axes.set_title(as_text(name), fontsize="medium", wrap=True)
    figure.colorbar(image, ax=figure.axes, label="the row's score against the column", shrink=0.8)
    return to_bytes(figure)
