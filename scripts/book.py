"""Build the 4x4 opening book, or check it.

The book holds every position with many lines open that `perfect` can meet, in either seat, when it
keeps to the book's lines and its opponent does anything at all.
"""

import argparse
import collections
import time
from collections.abc import Callable, Container, Iterator

import numpy as np
from rich.progress import track

from doublecross.agents.solver import UNSOLVED, Solver
from doublecross.agents.solver.book import (
    BOARD,
    SHIPPED,
    Book,
    keys_of,
    pack_lines,
    positions_of,
    unpack_lines,
)
from doublecross.core.machine import cores
from doublecross.core.types import Array, PathLike
from doublecross.envs.rules import Games

Move = tuple[int, bool]  # the key that a line leads to, and whether the mover goes again

FEWEST_OPEN = 34  # from here on, solving is quick enough
EMPTY = int(keys_of(Games.new(BOARD, 1).positions())[0])


def moves_from(key: int) -> dict[int, Move]:
    drawn, (lead,) = positions_of(np.array([key]))
    lines = np.flatnonzero(drawn[0] == 0)
    games = Games.new(BOARD, len(lines))
    games.drawn[:] = drawn
    games.score[:, int(lead < 0)] = abs(lead)
    again = games.draw(lines) > 0
    return dict(
        zip(lines, zip(keys_of(games.positions()).tolist(), again, strict=True), strict=True)
    )


def levels(lines_of: Callable[[int], Container[int]]) -> Iterator[tuple[int, list[int]]]:
    """Yield the keys of our turns, by open lines. `lines_of` gives our lines in those yielded."""
    ours, theirs = {EMPTY}, {EMPTY}
    for open_lines in range(BOARD.line_count, FEWEST_OPEN - 1, -1):
        yield open_lines, sorted(ours)
        turns = {True: set[int](), False: set[int]()}
        for key in ours | theirs:
            for line, (child, again) in moves_from(key).items():
                if key in ours and line in lines_of(key):
                    turns[bool(again)].add(child)
                if key in theirs:
                    turns[not again].add(child)
        ours, theirs = turns[True], turns[False]


def solve_level(solver: Solver, keys: list[int]) -> Iterator[tuple[int, int, list[int]]]:
    """Yield each key with its result and lines.

    Every position that a line leads to multiplies the book. So a key gets all the good lines to
    those that are in it already, or else one line, to the position that most other keys can use.
    """
    moves = {key: moves_from(key) for key in keys}
    sought = collections.Counter(move for key in keys for move in set(moves[key].values()))
    kept = set[Move]()
    for key in track(keys, f"{len(keys):,} positions"):
        position = positions_of(np.array([key]))
        result = int(solver.margins(position, clip=1)[0])
        options = {move: line for line, move in moves[key].items()}
        sizes = solver.sizes(positions_of(np.array([child for child, _ in options])))
        costs = {
            move: (move not in kept, -sought[move], size)
            for move, size in zip(options, sizes, strict=True)
        }
        good = set[Move]()
        for move in sorted(options, key=costs.__getitem__):
            if good and move not in kept:
                break
            only = np.arange(BOARD.line_count) == options[move]
            if solver.line_margins(position, only, clip=1).max() == result:
                good.add(move)
        kept |= good
        sought.subtract(options.keys())
        yield key, result, [line for line, move in moves[key].items() if move in good]


def build(solver: Solver, path: PathLike) -> None:
    found: dict[int, tuple[int, list[int]]] = {}
    for open_lines, keys in levels(lambda key: found[key][1]):
        start = time.monotonic()
        for key, result, lines in solve_level(solver, keys):
            found[key] = result, lines
        print(
            f"{open_lines} lines open: {len(keys):,} in {time.monotonic() - start:.0f} s",
            flush=True,
        )
        keys = sorted(found)
        masks = np.array([np.isin(np.arange(BOARD.line_count), found[key][1]) for key in keys])
        results = np.array([found[key][0] for key in keys], np.int8)
        Book(np.array(keys), results, pack_lines(masks)).save(path)


def check(solver: Solver, book: Book, samples: int) -> list[str]:
    """Return the faults: positions that are missing, and those of a sample that solve otherwise."""
    rows = {key: row for row, key in enumerate(book.keys.tolist())}
    masks = unpack_lines(book.lines)
    for open_lines, keys in levels(lambda key: np.flatnonzero(masks[rows[key]])):
        if missing := [key for key in keys if key not in rows or not masks[rows[key]].any()]:
            return [f"{len(missing)} positions with {open_lines} lines open are missing."]
    return solved_otherwise(solver, book, np.random.default_rng().permutation(len(rows))[:samples])


def solved_otherwise(solver: Solver, book: Book, rows: Array) -> list[str]:
    masks = unpack_lines(book.lines)
    faults = []
    for row in track(np.sort(rows), "Solving again"):
        position = positions_of(book.keys[[row]])
        results = solver.line_margins(position, masks[row], clip=1)
        found = {*results[results != UNSOLVED], *solver.margins(position, clip=1)}
        if found != {book.results[row]}:
            faults.append(f"Position {book.keys[row]} is {found}, not {book.results[row]}.")
    return faults


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["build", "check"])
    parser.add_argument("--book", default=SHIPPED)
    parser.add_argument("--megabytes", type=int, default=8192)
    parser.add_argument("--threads", type=int, default=cores())
    parser.add_argument("--samples", type=int, default=100, help="the positions to solve again")
    options = parser.parse_args()
    solver = Solver(BOARD, megabytes=options.megabytes, threads=options.threads)
    if options.action == "build":
        build(solver, options.book)
    faults = check(solver, Book.load(options.book), options.samples)
    print("\n".join(faults) or "The book is whole, and the sample agrees.")
    raise SystemExit(bool(faults))
