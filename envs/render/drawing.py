"""A position as a picture. One list of shapes is painted as SVG or as pixels."""

import functools
import io
from collections.abc import Iterator, Mapping, Sequence
from html import escape
from typing import Any, NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from doublecross.core.files import write_atomically
from doublecross.core.types import Array, PathLike
from doublecross.envs.board import Board
from doublecross.envs.notation import column_name, line_names
from doublecross.envs.render.text import NAMES, caption, initials
from doublecross.envs.render.view import View

PAPER = "#fbf9f4"
INK = "#2b2f36"
FAINT = "#e6e1d6"
UNOWNED = "#f0ece2"
GREY = "#7c8088"
LAST = "#e0186c"
POLICY = "#a78bfa"
SEAT_INK = ("#1d5fb4", "#b45309")
SEAT_FILL = ("#c9def8", "#fcdfb3")
_MARGIN = 0.7  # in line lengths, as are all sizes here
_SMOOTHING = 2
_LEAST_SHOWN = 0.005


class Shape(NamedTuple):
    kind: str  # polygon, line, dot or text
    points: Array  # [K, 2]
    colour: str
    size: float = 0
    text: str = ""


def _dot_labels(board: Board) -> Iterator[tuple[Array, str]]:
    """Yield the rows' numbers and the columns' letters, each with its place."""
    if not board.triangular:
        rows, columns = (sorted(set(places)) for places in zip(*board.dots, strict=True))
        yield from ((np.array([columns[0] - 0.38, row]), str(row + 1)) for row in rows)
        yield from ((np.array([c, rows[0] - 0.38]), column_name(c)) for c in columns)
        return
    for (row, column), dot in zip(board.dots, board.dot_xy, strict=True):
        if column == 0:
            yield dot - [0.38, 0], str(row + 1)
        if row == column:
            yield dot + np.array([0.33, -0.12]), column_name(column)


def geometry(board: Board) -> dict[str, Any]:
    """Return what a web page needs to draw the board, as JSON."""
    return {
        "dots": board.dot_xy.round(3).tolist(),
        "lines": board.line_dots.tolist(),
        "cells": board.cell_dots.tolist(),
        "names": line_names(board),
        "labels": [[*place.round(3).tolist(), text] for place, text in _dot_labels(board)],
        "drawnAtStart": np.flatnonzero(board.start_drawn).tolist(),
    }


def _frame(board: Board) -> tuple[float, Array]:
    """Return the pixels to a line, and the picture's width and height."""
    extent = board.dot_xy.max(0) + 2 * _MARGIN + np.array([0, 0.3])
    unit = float(np.clip(900 / extent.max(), 24, 72))
    return unit, (extent * unit // 2 * 2).astype(int)  # even, as video encoders want


def _shapes(
    position: View,
    names: Sequence[str],
    labels: Mapping[int, str] | None,
    policy: Mapping[int, float] | None,
    note: str,
) -> Iterator[Shape]:
    board = position.board
    dots = board.dot_xy + _MARGIN
    letters = initials(names)
    if not (board.rectangular or board.triangular):  # so that a hole is told from a box
        yield from (Shape("polygon", corners, UNOWNED) for corners in dots[board.cell_dots])
    for owner, corners in zip(position.owners, dots[board.cell_dots], strict=True):
        if owner >= 0:
            yield Shape("polygon", corners, SEAT_FILL[owner])
            size = 0.3 if board.triangular else 0.45
            yield Shape(
                "text", corners.mean(0, keepdims=True), SEAT_INK[owner], size, letters[owner]
            )
    ends = dots[board.line_dots]
    yield from (Shape("line", end, FAINT, 0.03) for end in ends[position.drawn == 0])
    yield from (Shape("line", end, INK, 0.07) for end in ends[position.drawn == 1])
    yield from (Shape("line", ends[line], LAST, 0.12) for line in position.moves[-1:])
    for line, chance in (policy or {}).items():
        if chance >= _LEAST_SHOWN:
            yield Shape("line", ends[line], POLICY, 0.44 * chance**0.5)
    yield from (Shape("dot", dot, INK, 0.08) for dot in dots[:, None])
    for place, text in _dot_labels(board):
        yield Shape("text", place[None] + _MARGIN, GREY, 0.2, text)
    for line, label in (labels or {}).items():
        middle = ends[line].mean(0, keepdims=True)
        yield Shape("dot", middle, PAPER, 0.17)
        yield Shape("text", middle, SEAT_INK[0], 0.24, label)
    right, bottom = dots.max(0)
    text = "; ".join(filter(None, [caption(position, names), note]))
    size = min(0.24, 1.7 * (right + _MARGIN) / len(text))
    yield Shape("text", np.array([[(right + _MARGIN) / 2, bottom + 0.55]]), INK, size, text)


def svg(
    position: View,
    names: Sequence[str] = NAMES,
    labels: Mapping[int, str] | None = None,
    policy: Mapping[int, float] | None = None,
    note: str = "",
) -> str:
    """Return the position as an SVG document, with `labels` written on their lines.

    The likelier a line is by a `policy`, the wider it is drawn. A `note` follows the caption.
    """
    unit, (width, height) = _frame(position.board)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="sans-serif" text-anchor="middle">',
        f'<rect width="100%" height="100%" fill="{PAPER}"/>',
    ]
    for kind, points, colour, size, text in _shapes(position, names, labels, policy, note):
        x, y = (points[0] * unit).round(1)
        pixels = round(size * unit, 1)
        path = " ".join(f"{x:.1f},{y:.1f}" for x, y in points * unit)
        parts.append(
            {
                "polygon": f'<polygon points="{path}" fill="{colour}"/>',
                "line": f'<polyline points="{path}" stroke="{colour}" stroke-width="{pixels}"/>',
                "dot": f'<circle cx="{x}" cy="{y}" r="{pixels}" fill="{colour}"/>',
                "text": f'<text x="{x}" y="{y}" dy=".35em" font-size="{pixels}" fill="{colour}">'
                f"{escape(text)}</text>",
            }[kind]
        )
    return "\n".join([*parts, "</svg>"])


@functools.cache
def _font(pixels: int) -> Any:
    return ImageFont.load_default(max(1, pixels))


def picture(
    position: View,
    names: Sequence[str] = NAMES,
    labels: Mapping[int, str] | None = None,
    policy: Mapping[int, float] | None = None,
    note: str = "",
) -> Image.Image:
    """Return what `svg` does as an RGB image."""
    unit, frame = _frame(position.board)
    image = Image.new("RGB", tuple(frame * _SMOOTHING), PAPER)
    pen = ImageDraw.Draw(image)
    unit = unit * _SMOOTHING
    for kind, points, colour, size, text in _shapes(position, names, labels, policy, note):
        xy = (points * unit).ravel().tolist()
        pixels = round(size * unit)
        if kind == "polygon":
            pen.polygon(xy, colour)
        elif kind == "line":
            pen.line(xy, colour, pixels)
        elif kind == "dot":
            pen.ellipse([v + side * pixels for side in (-1, 1) for v in xy], colour)
        else:
            pen.text((xy[0], xy[1]), text, colour, _font(pixels), anchor="mm")
    return image.reduce(_SMOOTHING)


def save_gif(
    position: View, path: PathLike, names: Sequence[str] = NAMES, seconds: float = 0.4
) -> None:
    """Save the game so far as an animation, at `seconds` a line."""
    palette = picture(position, names).quantize(96)
    frames = [
        picture(stage, names).quantize(palette=palette, dither=Image.Dither.NONE)
        for stage in position.stages()
    ]
    durations = [1000 * seconds] * len(position.moves) + [3000]
    gif = io.BytesIO()
    frames[0].save(gif, "GIF", save_all=True, append_images=frames[1:], duration=durations, loop=0)
    write_atomically(path, gif.getvalue())
