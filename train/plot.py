"""The curves of several runs in one picture. Runs that differ only in their seed share a line."""

import io
import logging
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from doublecross.agents.checkpoints import checkpoints
from doublecross.agents.network import readable
from doublecross.core.errors import InputError, one_of, suggest
from doublecross.core.files import write_atomically
from doublecross.core.types import Array, PathLike
from doublecross.train.config import load_config

TAGS = ("score/doublecross", "score/chainrule", "rating/against_past_selves", "losses/value_loss")
FORMATS = ("png", "pdf", "svg", "jpg", "jpeg", "eps")

# Dropping the points that a resumed run replaced is what we want, and TensorBoard warns of it.
logging.getLogger("tensorboard").addFilter(lambda record: "out of order" not in str(record.msg))


def read_curves(run: PathLike) -> dict[str, Array]:
    """Return each of a run's curves as [2, points]: steps and values."""
    events = EventAccumulator(str(run), size_guidance={"scalars": 0, "images": 1}).Reload()
    return {
        tag: np.array([(point.step, point.value) for point in events.Scalars(tag)]).reshape(-1, 2).T
        for tag in events.Tags()["scalars"]
    }


def _recipe(run: Path) -> str:
    """All that runs must share to be seeds of one experiment: settings, network and ranks."""
    settings = load_config(run / "config.yaml").model_dump_json(exclude={"seed"})
    for _, weights in readable(checkpoints(run)[::-1]):
        state = weights.header.state or {}
        shapes = sorted((name, tensor.shape) for name, tensor in weights.network.items())
        return f"{settings} {state.get('network_class')} {shapes} {len(state.get('ranks', ()))}"
    return settings


def _groups(runs: Sequence[PathLike]) -> dict[str, list[dict[str, Array]]]:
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
    runs: Sequence[PathLike], out: PathLike, tags: Sequence[str] = TAGS, by_minutes: bool = False
) -> None:
    """Write a picture with a panel for each tag. Seeds are drawn as their mean and their range."""
    kind = one_of("picture format", Path(out).suffix.removeprefix(".") or "png", FORMATS)
    groups = _groups(runs)
    known = sorted({tag for group in groups.values() for curves in group for tag in curves})
    for tag in tags:
        if tag not in known:
            advice = suggest(tag, known) if known else "They have no curves yet."
            raise InputError(f"These runs have no curve {tag!r}. {advice}")
    columns, rows = min(2, len(tags)), (len(tags) + 1) // 2
    figure = Figure((5.5 * columns, 3.4 * rows), dpi=100, layout="constrained")
    for number, tag in enumerate(tags, 1):
        axes = figure.add_subplot(rows, columns, number, title=tag)
        for colour, (label, group) in enumerate(groups.items()):
            seeds = [_curve(curves, tag, by_minutes) for curves in group if tag in curves]
            if seeds:
                x, ys = _align(seeds)
                style = f"C{colour}" + ("o" if len(x) == 1 else "-")
                axes.plot(x, ys.mean(0), style, label=" " + label.replace("$", r"\$"))
                axes.fill_between(x, ys.min(0), ys.max(0), color=f"C{colour}", alpha=0.2, lw=0)
        axes.set_xlabel("minutes" if by_minutes else "lines drawn")
        if not by_minutes:
            axes.xaxis.set_major_formatter(EngFormatter())
        axes.grid(alpha=0.3)
    figure.axes[0].legend()
    image = io.BytesIO()
    figure.savefig(image, format=kind)
    write_atomically(out, image.getvalue())


def _align(curves: list[tuple[Array, Array]]) -> tuple[Array, Array]:
    """Read every curve at the points of them all, over the stretch that they all cover."""
    start = max(xs[0] for xs, _ in curves)
    end = min(xs[-1] for xs, _ in curves)
    x = np.unique(np.clip(np.concatenate([xs for xs, _ in curves]), start, end))
    return x, np.array([np.interp(x, *curve) for curve in curves])


def _curve(curves: dict[str, Array], tag: str, by_minutes: bool) -> tuple[Array, Array]:
    steps, values = curves[tag]
    return np.interp(steps, *curves["charts/minutes"]) if by_minutes else steps, values
