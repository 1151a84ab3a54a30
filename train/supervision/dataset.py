"""Solved positions as arrays, for supervised work. `docs/studies.md` describes the file."""

import io
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from doublecross.agents.bots import GreedyBot
from doublecross.agents.solver import Solver
from doublecross.core.checks import MEMORY, as_array, as_whole
from doublecross.core.errors import InputError, argument
from doublecross.core.files import check_version, write_atomically
from doublecross.core.machine import cores
from doublecross.core.types import Array, PathLike
from doublecross.envs.board import Board, Rules, make_board
from doublecross.envs.rules import Games, Positions, as_positions
from doublecross.train.selfplay.starts import scripted_lines
from doublecross.train.supervision.labels import line_margins

VERSION = 1
DRAWN = np.iinfo(np.int16).min  # the margin of a line that is not open
MAX_SIZE = 30
_GAMES = 256  # at a time
_BARREN_ROUNDS = 20  # without a new position, before a small board counts as used up
_BYTES_A_LINE = 12


def make_dataset(
    board: str | Board,
    count: int,
    *,
    smallest: int = 4,
    largest: int = 16,
    seed: int = 0,
    on_progress: Callable[[int], None] | None = None,
) -> dict[str, Array]:
    """Return solved positions, with the exact margin of every open line.

    Each is from a scripted game of its own and no two are alike under a symmetry, so any split into
    training and test sets is fair.

    Args:
        board: The board, or its name.
        count: How many positions to make.
        smallest: The fewest strings in one.
        largest: The most strings in one.
        seed: For the games.
        on_progress: Gets how many have been made.

    Returns:
        The arrays that `doublecross dataset` writes, by name.
    """
    board = make_board(board)
    count = as_whole("count", count, 1)
    if not as_whole("smallest", smallest) <= as_whole("largest", largest) <= MAX_SIZE:
        raise InputError(f"Sizes go from smallest to largest, up to the limit of {MAX_SIZE}.")
    if count * (board.line_count * _BYTES_A_LINE + 100) > MEMORY:
        raise InputError(f"{count:,} positions do not fit in memory. Lower {argument('count')}.")
    rng = np.random.default_rng(as_whole("seed", seed))
    solver = Solver(board, megabytes=256, threads=cores())
    seen: set[bytes] = set()
    found, margins = [], []
    barren = 0
    while len(seen) < count and barren < _BARREN_ROUNDS:
        positions = _sample(solver, smallest, largest, rng)
        positions = positions.select(_unseen(board, positions.drawn, seen, count))
        barren = 0 if len(positions.lead) else barren + 1
        mask = positions.drawn == 0
        labels = line_margins(solver, positions, mask, np.full(len(mask), board.cell_count))
        found.append(positions)
        margins.append(np.where(mask, labels, DRAWN).astype(np.int16))
        if on_progress:
            on_progress(len(seen))
    if not seen:
        raise InputError(f"No position on {board} has a size from {smallest} to {largest}.")
    if len(seen) < count:
        message = f"Only {len(seen):,} distinct positions came up on {board} at these sizes."
        warnings.warn(message, stacklevel=2)
    drawn, lead = Positions.join(found)
    return {
        "version": np.array(VERSION),
        "board": np.array(board.name),
        **{rule: np.array(value) for rule, value in board.rules.items()},
        "drawn": drawn,
        "lead": lead,
        "mask": drawn == 0,
        "margins": np.concatenate(margins),
        "symmetries": board.symmetries,
    }


def _sample(solver: Solver, smallest: int, largest: int, rng: np.random.Generator) -> Positions:
    """Stop each game at a random one of its positions of the right size."""
    games = Games.new(solver.board, _GAMES)
    bot = GreedyBot(solver.board, int(rng.integers(1 << 63)))
    drawn, lead = (np.zeros_like(part) for part in games.positions())
    fitting = np.zeros(_GAMES, int)
    rows = np.arange(_GAMES)
    while len(games):
        positions = games.positions()
        sizes = solver.sizes(positions)
        fits = (smallest <= sizes) & (sizes <= largest)
        fitting[rows] += fits
        taken = fits & (rng.random(len(games)) * fitting[rows] < 1)
        drawn[rows[taken]], lead[rows[taken]] = positions.select(taken)
        games.draw(scripted_lines(bot, games, rng))
        going = (sizes >= smallest) & ~games.over
        games, rows = games.select(going), rows[going]
    return Positions(drawn, lead).select(fitting > 0)


def _unseen(board: Board, drawn: Array, seen: set[bytes], most: int) -> Array:
    """Return the rows that are new under every symmetry, and add them to `seen`."""
    rows = []
    for row, images in enumerate(np.packbits(drawn[:, board.symmetries], axis=2)):
        key = min(image.tobytes() for image in images)
        if key not in seen and len(seen) < most:
            seen.add(key)
            rows.append(row)
    return np.array(rows, int)


def write_dataset(path: PathLike, arrays: dict[str, Array]) -> None:
    """Write what `make_dataset` returned to the `.npz` file `path`."""
    file = io.BytesIO()
    np.savez_compressed(file, **arrays)  # type: ignore[arg-type]
    write_atomically(Path(path), file.getvalue())


def read_dataset(path: PathLike) -> tuple[Board, Positions, Array]:
    """Return a dataset's board, its positions and the margins of their lines."""
    try:
        with np.load(path) as file:
            if sum(part.file_size for part in file.zip.infolist()) > MEMORY / 2:
                raise InputError("It would not fit in memory")
            check_version(file["version"].item(), VERSION, "It")
            rules: Any = {key: file[key].item() for key in Rules.__annotations__}
            board = make_board(str(file["board"]), **rules)
            positions = as_positions(board, Positions(file["drawn"], file["lead"]))
            margins = as_array("Its margins", file["margins"], *positions.drawn.shape)
    except (
        OSError,
        ValueError,
        KeyError,
        TypeError,
        AttributeError,
        EOFError,
        BadZipFile,
    ) as error:
        raise InputError(f"{path} cannot be read as a dataset: {error}") from None
    return board, positions, np.where(positions.drawn, DRAWN, margins)
