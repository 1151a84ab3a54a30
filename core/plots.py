"""Curves as a picture: a panel for each measure, and a line with a band for each label."""

import io
import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

from doublecross.core.types import Array

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_COLOURS = 10
_DASHES = ("-", "--", ":", "-.")
MAX_LINES = _COLOURS * len(_DASHES)  # that can be told apart


class Line(NamedTuple):
    x: Array
    y: Array
    low: Array
    high: Array


def as_text(label: str) -> str:
    """Keep Matplotlib from reading a user's text as mathematics."""
    return label.replace("$", r"\$")


def to_bytes(figure: "Figure", kind: str = "png") -> bytes:
    figure.savefig(image := io.BytesIO(), format=kind)
    return image.getvalue()


def draw_curves(
    panels: Mapping[str, Mapping[str, Line]], x_label: str, kind: str = "png", log_x: bool = False
) -> bytes:
    """Return a picture of each panel's lines. A label has one colour in all of them."""
    from matplotlib.figure import Figure  # this takes half a second
    from matplotlib.ticker import EngFormatter

    labels = list(dict.fromkeys(label for lines in panels.values() for label in lines))
    columns, rows = min(2, len(panels)), (len(panels) + 1) // 2
    abreast = max(1, min(5, 60 * columns // (max(map(len, labels), default=0) + 10)))
    legend_inches = 0.22 * math.ceil(len(labels) / abreast)
    figure = Figure((5.5 * columns, 3.4 * rows + legend_inches), dpi=100, layout="constrained")
    drawn = {}
    for panel, (title, lines) in enumerate(panels.items(), 1):
        axes = figure.add_subplot(rows, columns, panel, title=as_text(title), xlabel=x_label)
        for label, (x, y, low, high) in lines.items():
            dashes, colour = divmod(labels.index(label), _COLOURS)
            style = "o" if len(x) == 1 else _DASHES[dashes % len(_DASHES)]
            (drawn[label],) = axes.plot(x, y, style, color=f"C{colour}")
            axes.fill_between(x, low, high, color=f"C{colour}", alpha=0.2, lw=0)
        axes.set_xscale("log" if log_x else "linear")
        axes.xaxis.set_major_formatter("{x:g}" if axes.get_xlim()[1] < 1e3 else EngFormatter())
        axes.grid(alpha=0.3)
    texts = [" " + as_text(label) for label in drawn]  # a leading _ would hide one
    figure.legend(drawn.values(), texts, loc="outside lower center", ncols=abreast, frameon=False)
    return to_bytes(figure, kind)
