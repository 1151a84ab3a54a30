"""Boards of any outline, made at random. They give a player boards that it has never seen."""

import numpy as np

from doublecross.core.checks import shown, whole
from doublecross.core.errors import InputError
from doublecross.envs.board import MAX_SIDE, Board, make_board

MOST_BOXES = 400
_FILLED = 0.7, 0.85  # the least and the most of its grid that a shape covers
_MAX_COUNT = 10_000


def random_shapes(count: int, boxes: tuple[int, int] = (15, 50), seed: int = 0) -> list[Board]:
    """Return different shapes, each in one piece. None is a rectangle.

    Args:
        count: How many shapes to make.
        boxes: The fewest and the most boxes in one.
        seed: A seed always gives the same shapes, in the same order.

    Raises:
        InputError: An argument is out of range, or too few shapes of that size came up.
    """
    fewest, most = boxes
    for name, value, low, high in (
        ("count", count, 1, _MAX_COUNT),
        ("The fewest boxes", fewest, 3, MOST_BOXES),
        ("The most boxes", most, fewest, MOST_BOXES),
        ("seed", seed, 0, 2**63),
    ):
        if whole(value) is None or not low <= value <= high:
            raise InputError(
                f"{name} must be a whole number from {low} to {high}, not {shown(value)}."
            )
    rng = np.random.default_rng(seed)
    names: dict[str, None] = {}
    for _ in range(100 * count):
        filled = _grow(int(rng.integers(fewest, most + 1)), rng)
        if not filled.all():
            names["-".join(["shape", *("".join(map(str, row)) for row in filled)])] = None
        if len(names) == count:
            return list(map(make_board, names))
    raise InputError(f"Only {len(names)} shapes of {fewest} to {most} boxes came up. Allow more.")


def _grow(boxes: int, rng: np.random.Generator) -> np.ndarray:
    """Add boxes to a grid one at a time, each beside an earlier one, and trim the empty margin."""
    area = boxes / rng.uniform(*_FILLED)
    rows = int(np.ceil(np.sqrt(area * rng.uniform(0.6, 1))))
    filled = np.zeros((rows, min(MAX_SIDE, int(np.ceil(area / rows)))), int)
    filled[tuple(rng.integers(filled.shape))] = 1
    order = rng.random(filled.shape)  # fixed, so that a box that comes late stays a hole
    for _ in range(boxes - 1):
        around = np.pad(filled, 1)
        beside = around[:-2, 1:-1] | around[2:, 1:-1] | around[1:-1, :-2] | around[1:-1, 2:]
        filled.flat[np.where(beside > filled, order, np.inf).argmin()] = 1
    return filled[np.ix_(filled.any(1), filled.any(0))]
