"""The curves of several runs in one picture. Runs that differ only in their seed share a line."""

import io
import math
from collections import defaultdict
from collections.abc import Container, Mapping, Sequence
from pathlib import Path
from typing import get_args

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from doublecross.agents.checkpoints import checkpoints
from doublecross.agents.network.weights import readable
from doublecross.configs.base import read_settings
from doublecross.core.errors import InputError, one_of, suggest
from doublecross.core.files import write_atomically
from doublecross.core.types import Array, PathLike
from doublecross.train.config.sections import Measure
from doublecross.train.run.curves import Curves, read_curves

TAGS = ("score/doublecross", "score/chainrule", "rating/elo", "losses/value_loss")
_MEASURES = tuple(f"evaluate/{name}" for name in get_args(Measure))
FORMATS = ("png", "pdf", "svg", "jpg", "jpeg", "eps")
_COLOURS = 10
_DASHES = ("-", "--", ":", "-.")
MAX_LINES = _COLOURS * len(_DASHES)  # that can be told apart


def usual_tags(known: Container[str]) -> list[str]:
    """Those of `TAGS` that some runs have, and any `report.measures` that they took."""
    return [tag for tag in TAGS + _MEASURES if tag in known] or ["charts/minutes"]


def _recipe(run: Path) -> str:
    """All that runs must share to be seeds of one experiment: settings, network and ranks."""
    settings = str(read_settings(run / "config.yaml") | {"seed": None})
    for _, weights in readable(checkpoints(run)[::-1]):
        state = weights.header.state or {}
        shapes = sorted((name, tensor.shape) for name, tensor in weights.network.items())
        return f"{settings} {state.get('network_class')} {shapes} {len(state.get('ranks', ()))}"
    return settings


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
    columns, rows = min(2, len(tags)), (len(tags) + 1) // 2
    abreast = max(1, min(4, 60 * columns // (max(map(len, groups)) + 10)))
    legend_inches = 0.22 * math.ceil(len(groups) / abreast)
    figure = Figure((5.5 * columns, 3.4 * rows + legend_inches), dpi=100, layout="constrained")
    lines = {}
    for panel, tag in enumerate(tags, 1):
        axes = figure.add_subplot(rows, columns, panel, title=tag)
        for number, (label, group) in enumerate(groups.items()):
            if seeds := [_curve(curves, tag, axis) for curves in group if tag in curves]:
                x, ys = _align(seeds)
                colour = f"C{number % _COLOURS}"
                style = "o" if len(x) == 1 else _DASHES[number // _COLOURS % len(_DASHES)]
                (lines[label],) = axes.plot(x, ys.mean(0), style, color=colour)
                axes.fill_between(x, ys.min(0), ys.max(0), color=colour, alpha=0.2, lw=0)
        axes.set_xlabel("lines drawn" if axis == "steps" else axis)
        if axis != "minutes":
            axes.xaxis.set_major_formatter(EngFormatter())
        axes.grid(alpha=0.3)
    labels = [" " + label.replace("$", r"\$") for label in lines]  # never hidden, never maths
    figure.legend(lines.values(), labels, loc="outside lower center", ncols=abreast, frameon=False)
    image = io.BytesIO()
    figure.savefig(image, format=kind)
    return image.getvalue()


def _align(curves: list[tuple[Array, Array]]) -> tuple[Array, Array]:
    """Read every curve at the points of them all, over the stretch that they all cover."""
    start = max(xs[0] for xs, _ in curves)
    end = min(xs[-1] for xs, _ in curves)
    x = np.unique(np.clip(np.concatenate([xs for xs, _ in curves]), start, end))
    return x, np.array([np.interp(x, *curve) for curve in curves])


def _curve(curves: Curves, tag: str, axis: str) -> tuple[Array, Array]:
    steps, values = curves[tag]
    return steps if axis == "steps" else np.interp(steps, *curves[f"charts/{axis}"]), values
