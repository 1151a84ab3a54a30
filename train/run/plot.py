"""The curves of several runs in one picture. Runs that differ only in their seed share a line."""

from collections import defaultdict
from collections.abc import Container, Mapping, Sequence
from pathlib import Path
from typing import get_args

import numpy as np

from doublecross.agents.checkpoints import checkpoints
from doublecross.agents.network.weights import latest_header
from doublecross.configs.base import read_settings
from doublecross.core.errors import InputError, one_of, suggest
from doublecross.core.files import write_atomically
from doublecross.core.plots import Line, draw_curves
from doublecross.core.types import Array, PathLike
from doublecross.train.config.sections import Measure
from doublecross.train.run.curves import Curves, read_curves
from doublecross.train.run.record import RunRecord

TAGS = ("score/doublecross", "score/chainrule", "rating/elo", "losses/value_loss")
_MEASURES = tuple(f"evaluate/{name}" for name in get_args(Measure))
FORMATS = ("png", "pdf", "svg", "jpg", "jpeg", "eps")


def usual_tags(known: Container[str]) -> list[str]:
    """Those of `TAGS` that some runs have, and any `report.measures` that they took."""
    return [tag for tag in TAGS + _MEASURES if tag in known] or ["charts/minutes"]


def _recipe(run: Path) -> str:
    """All that runs must share to be seeds of one experiment: settings, code, data and ranks."""
    settings = read_settings(run / "config.yaml") | {"seed": None}
    record = RunRecord.read(run) or RunRecord()
    state = (latest_header(run).state if checkpoints(run) else None) or {}
    code = [each["sha256"] for each in record.code.values()]
    return str([settings, record.trainer, code, record.data, len(state.get("ranks", ()))])


def _groups(runs: Sequence[PathLike]) -> dict[str, list[Curves]]:
    folders: dict[Path, Path] = {}
    for given in map(Path, runs):
        found = sorted(given.expanduser().glob("**/config.yaml"))
        if not found:
            raise InputError(f"There is no run in {given}. Give a folder that `train` wrote.")
        folders |= {config.resolve(): config.parent for config in found}
    alike = defaultdict(list)
    for folder in folders.values():
        alike[_recipe(folder)].append(folder)
    return {
        f"{same[0]}" + f" and {len(same) - 1} more" * (len(same) > 1): list(map(read_curves, same))
        for same in alike.values()
    }


def plot(
    runs: Sequence[PathLike], out: PathLike, tags: Sequence[str] = TAGS, axis: str = "steps"
) -> None:
    """Write a picture with a panel for each tag. Seeds are drawn as their mean and their range.

    The `axis` is `steps`, `decisions` or `minutes`.
    """
    kind = one_of("picture format", Path(out).suffix.removeprefix(".") or "png", FORMATS)
    groups = _groups(runs)
    known = sorted({tag for group in groups.values() for curves in group for tag in curves})
    tags = usual_tags(known) if tags is TAGS else tags
    for tag in tags:
        if tag not in known:
            advice = suggest(tag, known) if known else "They have no curves yet."
            raise InputError(f"These runs have no curve {tag!r}. {advice}")
    for name, group in groups.items():
        if axis != "steps" and any(curves and f"charts/{axis}" not in curves for curves in group):
            raise InputError(f"{name} did not count its {axis}. Plot it against the steps.")
    write_atomically(out, draw(groups, tags, kind, axis))


def draw(
    groups: Mapping[str, Sequence[Curves]], tags: Sequence[str], kind: str, axis: str = "steps"
) -> bytes:
    """Return a picture with a line for each group of seeds, under the group's name."""
    panels = {
        tag: {
            label: _across_seeds(seeds)
            for label, group in groups.items()
            if (seeds := [_curve(curves, tag, axis) for curves in group if tag in curves])
        }
        for tag in tags
    }
    return draw_curves(panels, "lines drawn" if axis == "steps" else axis, kind)


def _across_seeds(curves: list[tuple[Array, Array]]) -> Line:
    """Read every curve at the points of them all, over the stretch that they all cover."""
    start = max(xs[0] for xs, _ in curves)
    end = min(xs[-1] for xs, _ in curves)
    x = np.unique(np.clip(np.concatenate([xs for xs, _ in curves]), start, end))
    ys = np.array([np.interp(x, *curve) for curve in curves])
    return Line(x, ys.mean(0), ys.min(0), ys.max(0))


def _curve(curves: Curves, tag: str, axis: str) -> tuple[Array, Array]:
    steps, values = curves[tag]
    return steps if axis == "steps" else np.interp(steps, *curves[f"charts/{axis}"]), values
