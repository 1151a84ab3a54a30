"""The curves of several runs in one picture. Runs that differ only in their seed share a line."""

import os
import warnings
from collections import defaultdict
from collections.abc import Container, Mapping, Sequence
from pathlib import Path
from typing import Any, get_args

import numpy as np
from scipy.signal import lfilter

from doublecross.agents.checkpoints import checkpoints
from doublecross.agents.network.weights import latest_header
from doublecross.configs.base import read_settings
from doublecross.core.errors import InputError, argument, one_of, suggest
from doublecross.core.files import write_atomically
from doublecross.core.plots import Line, draw_curves
from doublecross.core.settings import flattened
from doublecross.core.types import Array, PathLike
from doublecross.train.config.sections import Measure
from doublecross.train.run.curves import Curves, read_curves
from doublecross.train.run.record import RunRecord

TAGS = (
    *("score/doublecross", "rating/elo", "losses/value_loss", "losses/approx_kl"),
    *("losses/entropy", "charts/resigned", "validation/policy_loss"),
)
_MEASURES = tuple(f"evaluate/{name}" for name in get_args(Measure))
FORMATS = ("png", "pdf", "svg", "jpg", "jpeg", "eps")
_SAME_RUN = ("seed", "threads", "device")
_NEARLY = 0.95  # a seed that came this far, beside the furthest, did not stop early
Seeds = Mapping[Path, Curves]


def usual_tags(known: Container[str]) -> list[str]:
    """Those of `TAGS` that some runs have, and any `report.measures` that they took."""
    return [tag for tag in TAGS + _MEASURES if tag in known] or ["charts/minutes"]


def _recipe(run: Path) -> dict[str, Any]:
    """All that runs must share to be seeds of one experiment. Another program's has only a name."""
    record = RunRecord.read(run)
    if not ((record or checkpoints(run)) and (run / "config.yaml").is_file()):
        return {"folder": str(run.resolve())}
    record = record or RunRecord()
    state = (latest_header(run).state if checkpoints(run) else None) or {}
    settings = flattened(read_settings(run / "config.yaml"))
    recipe = {key: x for key, x in settings.items() if key not in _SAME_RUN}
    code = "".join(each["sha256"][:6] for each in record.code.values())
    data = "".join(digest[:6] for digest in record.data.values())
    ranks = len(state.get("ranks", [0]))
    return recipe | {"code": code, "data": data, "ranks": ranks, "trainer": record.trainer[:6]}


def _names(groups: Sequence[Sequence[Path]]) -> list[str]:
    """Name each group of seeds by the fewest keys that tell it from the rest, or by its folder."""
    recipes = [_recipe(first) for first, *_ in groups]
    ours = [recipe for recipe in recipes if "folder" not in recipe]
    keys: list[str] = []

    def kinds(keys: list[str]) -> int:
        return len({str([recipe.get(key) for key in keys]) for recipe in ours})

    while kinds(keys) < len(ours):
        others = dict.fromkeys(key for recipe in ours for key in recipe)
        # A run's length shows on the axis, so any other key says more.
        keys.append(max(others, key=lambda x: (kinds([*keys, x]), x not in ("steps", "minutes"))))
    return [
        ", ".join(f"{key}={recipe.get(key)}" for key in keys if "folder" not in recipe)
        or os.path.join(*Path(os.path.commonpath([x.resolve() for x in group])).parts[-2:])
        for group, recipe in zip(groups, recipes, strict=True)
    ]


def _groups(given: Sequence[PathLike], labels: Sequence[str] = ()) -> dict[str, Seeds]:
    if labels and len(labels) != len(given):
        raise InputError(f"Give a {argument('label')} for each of the {len(given)} folders.")
    alike: dict[tuple[str, str], dict[Path, Path]] = defaultdict(dict)
    for folder, label in zip(map(Path, given), labels or [""] * len(given), strict=True):
        if not (events := sorted(folder.expanduser().glob("**/*tfevents*"))):
            raise InputError(f"There is no run in {folder}. Give a folder of TensorBoard's events.")
        for run in dict.fromkeys(file.parent for file in events):
            recipe = _recipe(run)
            # Another program's runs are seeds of one experiment if they have one label.
            alike[label, "" if label and "folder" in recipe else str(recipe)][run.resolve()] = run
    named: dict[str, Seeds] = {}
    for label in dict.fromkeys(label for label, _ in alike):
        groups = [[*runs.values()] for (its, _), runs in alike.items() if its == label]
        for name, runs in zip(_names(groups), groups, strict=True):
            name = label if label and len(groups) == 1 else f"{label} {name}".strip()
            named[str(runs[0]) if name in named else name] = {x: read_curves(x) for x in runs}
    return named


def plot(
    runs: Sequence[PathLike],
    out: PathLike,
    tags: Sequence[str] = TAGS,
    axis: str = "steps",
    *,
    labels: Sequence[str] = (),
    smooth: float = 0,
    log_x: bool = False,
) -> None:
    """Write a picture with a panel for each tag. Seeds are drawn as their mean and their range.

    The `axis` is `steps`, `decisions` or `minutes`.
    """
    kind = one_of("picture format", Path(out).suffix.removeprefix(".") or "png", FORMATS)
    if not 0 <= smooth < 1:
        raise InputError(f"{argument('smooth')} goes from 0 up to 1, like 0.6, not {smooth:g}.")
    groups = _groups(runs, labels)
    known = sorted(
        {tag for seeds in groups.values() for curves in seeds.values() for tag in curves}
    )
    tags = usual_tags(known) if tags is TAGS else tags
    for tag in tags:
        if tag not in known:
            advice = suggest(tag, known) if known else "They have no curves yet."
            raise InputError(f"These runs have no curve {tag!r}. {advice}")
    for name, seeds in groups.items():
        if axis != "steps" and any(x and f"charts/{axis}" not in x for x in seeds.values()):
            raise InputError(f"{name} did not count its {axis}. Plot it against the steps.")
    write_atomically(out, draw(groups, tags, kind, axis, smooth, log_x))


def draw(
    groups: Mapping[str, Seeds],
    tags: Sequence[str],
    kind: str,
    axis: str = "steps",
    smooth: float = 0,
    log_x: bool = False,
) -> bytes:
    """Return a picture with a line for each group of seeds, under the group's name."""
    panels: dict[str, dict[str, Line]] = {tag: {} for tag in tags}
    identities = {}
    for name, seeds in groups.items():
        ends = {run: _end(curves) for run, curves in seeds.items()}
        if early := [run for run, end in ends.items() if end < _NEARLY * max(ends.values())]:
            name += f" ({len(early)} of {len(seeds)} seeds ended early)"
            warnings.warn(f"{early[0]} ended early. The other seeds go on alone.", stacklevel=1)
        identities[name] = str(_recipe(next(iter(seeds))) | {"trainer": ""})
        for tag, lines in panels.items():
            if some := [_curve(x, tag, axis, smooth) for x in seeds.values() if tag in x]:
                lines[name] = _across_seeds(some)
    return draw_curves(panels, "lines drawn" if axis == "steps" else axis, kind, log_x, identities)


def _end(curves: Curves) -> float:
    """How far a run came: its progress if it says, since seeds that end by the clock differ."""
    steps = (curve[0, -1] for curve in curves.values() if curve.size)
    return float(
        curves["charts/progress"][1, -1] if "charts/progress" in curves else max(steps, default=0)
    )


def _across_seeds(curves: list[tuple[Array, Array]]) -> Line:
    """Read every curve at the points of them all. One that ends a little sooner is held level."""
    x = np.unique(np.concatenate([xs for xs, _ in curves]))
    x = x[x >= min(max(xs[0] for xs, _ in curves), x[-1])]
    ys = np.ma.masked_invalid(
        [np.where(_NEARLY * x <= xs[-1], np.interp(x, xs, ys), np.nan) for xs, ys in curves]
    )
    return Line(x, *(each.filled(np.nan) for each in (ys.mean(0), ys.min(0), ys.max(0))))


def _curve(curves: Curves, tag: str, axis: str, smooth: float) -> tuple[Array, Array]:
    """The smoothing is TensorBoard's: an exponential average, without its bias at the start."""
    steps, values = curves[tag]
    if smooth:
        total, weight = lfilter([1], [1, -smooth], [np.nan_to_num(values), np.isfinite(values)])
        values = np.where(np.isfinite(values), total / weight.clip(1e-9), np.nan)
    return steps if axis == "steps" else np.interp(steps, *curves[f"charts/{axis}"]), values
