"""Pictures: curves, with a panel for each measure, and heat maps of scores."""

import base64
import io
import math
import zlib
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from doublecross.core.types import Array

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_COLOURS = 10
_DASHES = ("-", "--", ":", "-.")
MAX_LINES = _COLOURS * len(_DASHES)  # that can be told apart
_WILD = 100  # times a panel's usual values
_MOST_LABELS, _MOST_NUMBERS = 30, 12  # along a heat map's side


class Line(NamedTuple):
    x: Array
    y: Array
    low: Array
    high: Array


def _as_text(label: str) -> str:
    """Keep Matplotlib from reading a user's text as mathematics."""
    return label.replace("$", r"\$")


def as_address(png: bytes) -> str:
    """Return what an `img` takes as its `src`."""
    return f"data:image/png;base64,{base64.b64encode(png).decode()}"


def _to_bytes(figure: "Figure", kind: str = "png") -> bytes:
    """A text with letters that its font lacks also gets installed fonts that have them."""
    from matplotlib import font_manager as fonts
    from matplotlib.text import Text

    def lacking(font: Any, letters: set[str]) -> set[str]:
        return {x for x in letters if not fonts.get_font(font).get_char_index(ord(x))}

    for text in figure.findobj(Text):
        families = list(text.get_fontfamily())
        lost = lacking(fonts.findfont(text.get_fontproperties()), {*text.get_text()} - {"\n"})
        for font in fonts.fontManager.ttflist if lost else ():
            if lost and "Last Resort" not in font.name and lacking(font.fname, lost) != lost:
                lost = lacking(font.fname, lost)
                text.set_fontfamily(families := [*families, font.name])
    figure.savefig(image := io.BytesIO(), format=kind)
    return image.getvalue()


def _styles(identities: Mapping[str, str]) -> dict[str, int]:
    """Give each label the style that its identity hashes to, or else the next that is free."""
    styles: dict[str, int] = {}
    for label, identity in sorted(identities.items(), key=lambda item: item[1]):
        first = zlib.crc32(identity.encode(errors="replace"))
        order = [k // _COLOURS * _COLOURS + (first + k) % _COLOURS for k in range(MAX_LINES)]
        styles[label] = next((k for k in order if k not in styles.values()), order[0])
    return styles


def _tame_range(lines: Sequence[Line]) -> tuple[float, float] | None:
    """The range of the usual values, if a run that diverged has others that would flatten them."""
    values = np.concatenate([[0], *(x for line in lines for x in (line.low, line.high))])
    usual = [np.nanmedian(np.abs(line.low)) for line in lines if np.isfinite(line.low).any()]
    tame = values[np.abs(values) <= _WILD * max(1, min(usual, default=0))]
    if np.isfinite(values).sum() == len(tame) or np.nanmax(np.abs(values)) < _WILD**2:
        return None
    return tame.min(), 1.05 * tame.max() or 1


def draw_curves(
    panels: Mapping[str, Mapping[str, Line]],
    x_label: str,
    kind: str = "png",
    log_x: bool = False,
    identities: Mapping[str, str] | None = None,
) -> bytes:
    """Return a picture of each panel's lines.

    A label has one colour in all of them. With `identities`, it has that colour in other pictures.
    """
    from matplotlib.figure import Figure  # this takes half a second
    from matplotlib.ticker import EngFormatter

    labels = list(dict.fromkeys(label for lines in panels.values() for label in lines))
    styles = _styles(identities) if identities else {label: k for k, label in enumerate(labels)}
    columns, rows = min(2, len(panels)), (len(panels) + 1) // 2
    abreast = max(1, min(5, 60 * columns // (max(map(len, labels), default=0) + 10)))
    legend_inches = 0.22 * math.ceil(len(labels) / abreast)
    figure = Figure((5.5 * columns, 3.4 * rows + legend_inches), dpi=100, layout="constrained")
    drawn = {}
    for panel, (title, lines) in enumerate(panels.items(), 1):
        axes = figure.add_subplot(rows, columns, panel, title=_as_text(title), xlabel=x_label)
        for label, (x, y, low, high) in lines.items():
            dashes, colour = divmod(styles[label], _COLOURS)
            style = "o" if len(x) == 1 else _DASHES[dashes % len(_DASHES)]
            (drawn[label],) = axes.plot(x, y, style, color=f"C{colour}")
            axes.fill_between(x, low, high, color=f"C{colour}", alpha=0.2, lw=0)
        if limits := _tame_range(list(lines.values())):
            axes.set(ylim=limits, title=f"{_as_text(title)} (wilder values are cut off)")
        axes.set_xscale("log" if log_x else "linear")
        axes.xaxis.set_major_formatter("{x:g}" if axes.get_xlim()[1] < 1e3 else EngFormatter())
        axes.tick_params("x", which="minor", labelbottom=False)
        axes.grid(alpha=0.3)
    texts = [" " + _as_text(label) for label in drawn]  # a leading _ would hide one
    figure.legend(drawn.values(), texts, loc="outside lower center", ncols=abreast, frameon=False)
    return _to_bytes(figure, kind)


def draw_heat_maps(tables: Mapping[str, tuple[Sequence[str], Array]]) -> bytes:
    """Return a picture of each title's names [K] and scores [K, K], with NaN for no games."""
    from matplotlib.figure import Figure

    columns, rows = min(3, len(tables)), math.ceil(len(tables) / 3)
    side = max(4.6 + 0.05 * max(map(len, names)) for names, _ in tables.values())
    figure = Figure((side * columns, (side - 0.4) * rows), dpi=100, layout="constrained")
    for panel, (title, (names, scores)) in enumerate(tables.items(), 1):
        axes = figure.add_subplot(rows, columns, panel, facecolor="0.6")
        image = axes.imshow(scores, cmap="RdBu", vmin=0, vmax=1)
        ticks = range(len(names))[:: -math.ceil(len(names) / _MOST_LABELS)]
        labels = [_as_text(names[k]) for k in ticks]
        axes.set_xticks(ticks, labels, rotation=90, fontsize="small")
        axes.set_yticks(ticks, labels, fontsize="small")
        axes.set_title(_as_text(title), fontsize="medium", wrap=True)
        for (a, b), score in np.ndenumerate(scores if len(names) <= _MOST_NUMBERS else scores[:0]):
            if a != b and not np.isnan(score):
                ink = "white" if abs(score - 0.5) > 0.3 else "black"
                axes.text(b, a, f"{score:.2f}", color=ink, size=7, ha="center", va="center")
        figure.colorbar(image, label="the row's score against the column", shrink=0.8)
    return _to_bytes(figure)
