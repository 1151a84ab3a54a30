"""For each setting, how its runs' checkpoints score against each other, in training order."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.ticker import EngFormatter

from doublecross.arena import tournament
from doublecross.arena.series import checkpoint_players
from doublecross.core.plots import MAX_LINES
from doublecross.core.types import Array
from doublecross.train.sweeps.folder import Run

_LAST = 10  # of each run's checkpoints
Table = tuple[Array, Array]  # the checkpoints' steps [K], and their scores [K, K]


class CrossPlay(NamedTuple):
    rows: list[dict[str, Any]]
    means: dict[str, tuple[list[str], Array]]


def cross_play(
    runs: Sequence[Run], games: int, networks: list[str], on_progress: Callable[..., None]
) -> CrossPlay:
    """Play a round robin within each run, and return the scores, and their means by setting."""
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
    return CrossPlay(rows, means)


def _mean(tables: list[Table]) -> tuple[list[str], Array]:
    """Seeds are lined up by their last checkpoints."""
    count = min(len(steps) for steps, _ in tables)
    steps, scores = zip(*((x[-count:], y[-count:, -count:]) for x, y in tables), strict=True)
    return [*map(EngFormatter(places=1), np.mean(steps, 0))], np.mean(scores, 0)
