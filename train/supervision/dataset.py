"""Solved positions as arrays, for supervised work. `docs/studies.md` describes the file."""

import io
import json
import math
import warnings
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from doublecross.adapters.text import text_rows
from doublecross.agents.bots import GreedyBot
from doublecross.agents.solver import Solver
from doublecross.core.checks import MEMORY, as_whole
from doublecross.core.errors import InputError, argument
from doublecross.core.files import Content, write_together
from doublecross.core.machine import cores
from doublecross.core.progress import Progress
from doublecross.core.types import Array
from doublecross.envs.board import Board, make_board
from doublecross.envs.rules import WAIT, Games
from doublecross.train.data.solved import DRAWN, VERSION
from doublecross.train.selfplay.starts import scripted_lines
from doublecross.train.supervision.labels import in_test_set, line_margins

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
    training and test sets is fair. None is in the test set of `evaluate`.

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
    games, _, margins = solved_games(make_board(board), count, smallest, largest, seed, on_progress)
    return _arrays(games, margins)


def _arrays(games: Games, margins: Array) -> dict[str, Array]:
    drawn, lead = games.positions()
    return {
        "version": np.array(VERSION),
        "board": np.array(games.board.name),
        **{rule: np.array(value) for rule, value in games.board.rules.items()},
        "drawn": drawn,
        "lead": lead,
        "mask": drawn == 0,
        "margins": margins,
        "symmetries": games.board.symmetries,
    }


def solved_games(
    board: Board,
    count: int,
    smallest: int,
    largest: int,
    seed: int,
    on_progress: Callable[[int], None] | None,
) -> tuple[Games, Array, Array]:
    """Return some games, the moves [N, L] that led there, and their lines' margins [N, L]."""
    count = as_whole("count", count, 1)
    if not as_whole("smallest", smallest) <= as_whole("largest", largest) <= MAX_SIZE:
        raise InputError(f"Sizes go from smallest to largest, up to the limit of {MAX_SIZE}.")
    if count * (board.line_count * _BYTES_A_LINE + 100) > MEMORY:
        raise InputError(f"{count:,} positions do not fit in memory. Lower {argument('count')}.")
    rng = np.random.default_rng(as_whole("seed", seed))
    solver = Solver(board, megabytes=256, threads=cores())
    seen = set[bytes]()
    found, margins = [], []
    made = barren = 0
    while made < count and barren < _BARREN_ROUNDS:
        moves, fits = _sample(solver, smallest, largest, rng)
        moves, positions = moves[fits], Games.after(board, moves).positions(fits)
        new = _unseen(board, positions.drawn, seen, count - made)
        made, barren = made + len(new), 0 if len(new) else barren + 1
        mask = positions.drawn[new] == 0
        limits = np.full(len(new), board.cell_count)
        labels = line_margins(solver, positions.select(new), mask, limits)
        found.append(moves[new])
        margins.append(np.where(mask, labels, DRAWN).astype(np.int16))
        if on_progress:
            on_progress(made)
    if not made:
        raise InputError(f"No position on {board} has a size from {smallest} to {largest}.")
    if made < count:
        message = f"Only {made:,} distinct positions came up on {board} at these sizes."
        warnings.warn(message, stacklevel=3)
    return Games.after(board, moves := np.concatenate(found)), moves, np.concatenate(margins)


def _sample(solver: Solver, smallest: int, largest: int, rng: np.random.Generator) -> Any:
    """Return games' moves [N, L] up to a position of the right size, and [N] which have one."""
    games = Games.new(solver.board, _GAMES)
    bot = GreedyBot(solver.board, int(rng.integers(1 << 63)))
    moves = np.full(games.drawn.shape, WAIT, np.int16)
    fitting, lengths = np.zeros((2, _GAMES), int)
    rows = np.arange(_GAMES)
    for move in range(solver.board.line_count):
        if not len(games):
            break
        sizes = solver.sizes(games.positions())
        fits = (smallest <= sizes) & (sizes <= largest)
        fitting[rows] += fits
        lengths[rows[fits & (rng.random(len(games)) * fitting[rows] < 1)]] = move
        moves[rows, move] = lines = scripted_lines(bot, games, rng)
        games.draw(lines)
        going = (sizes >= smallest) & ~games.over
        games, rows = games.select(going), rows[going]
    moves[np.arange(solver.board.line_count) >= lengths[:, None]] = WAIT
    return moves, fitting > 0


def _unseen(board: Board, drawn: Array, seen: set[bytes], most: int) -> Array:
    """Return up to `most` rows that are new under every symmetry, and add them to `seen`."""
    rows: list[int] = []
    held_out = in_test_set(board, drawn)
    for row, images in enumerate(np.packbits(drawn[:, board.symmetries], axis=2)):
        key = min(image.tobytes() for image in images)
        if key not in seen and not held_out[row] and len(rows) < most:
            seen.add(key)
            rows.append(row)
    return np.array(rows, int)


def write_datasets(
    paths: Sequence[Path],
    solved: tuple[Games, Array, Array],
    validation: float,
    on_progress: Progress,
) -> list[int]:
    """Write what `solved_games` returned, with a random share in any second file. Count each's."""
    games, moves, margins = solved
    held_out = np.random.default_rng(0).permutation(len(games)) < math.ceil(validation * len(games))
    if held_out.all():
        raise InputError(f"No position is left to train on. Lower {argument('validation')}.")
    parts = [np.flatnonzero(~held_out), np.flatnonzero(held_out)][: len(paths)]

    def text(rows: Array) -> Iterator[str]:
        for done, row in enumerate(text_rows(games.select(rows), moves[rows], margins[rows])):
            if done % 1000 == 0:
                on_progress("prompts written", done, len(rows))
            yield json.dumps(row) + "\n"

    def content(path: Path, rows: Array) -> Content:
        if path.suffix.lower() == ".jsonl":
            return text(rows)
        arrays: Any = _arrays(games.select(rows), margins[rows])
        np.savez_compressed(file := io.BytesIO(), **arrays)
        return file.getvalue()

    write_together({path: content(path, rows) for path, rows in zip(paths, parts, strict=True)})
    return [*map(len, parts)]
