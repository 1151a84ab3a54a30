"""Make the fixed test set again: python scripts/solved_positions.py [--out FILE] [--only 3x3 ...]

Its games are played by scripts with fixed seeds, and its values are exact, so the same arrays come
out every time. All of it takes about a quarter of an hour of one core.
"""

import argparse
import io
import time
import zlib
from pathlib import Path

import numpy as np

from doublecross.agents import Solver, load
from doublecross.arena.solved import DRAWN, PLAY, SHIPPED, VERSION, SolvedPositions, part_name
from doublecross.core.files import write_atomically
from doublecross.core.threads import cores
from doublecross.core.types import Array
from doublecross.envs import Board, make_board
from doublecross.envs.rules import WAIT, Games

# For each board: from how many open lines its strong player is exact, and its phases. A phase is
# its fewest and most open lines, and how many positions it has from each kind of play.
Phase = tuple[int, int, int]
_ON_3X3 = [(4, 10, 100), (11, 16, 100), (17, 22, 100)]
_VARIANT_4X4 = [(4, 12, 100), (13, 18, 100)]
PARTS: dict[Board, tuple[int, list[Phase]]] = {
    make_board("2x2"): (12, [(3, 9, 30)]),
    make_board("2x3"): (17, [(4, 9, 60), (10, 15, 60)]),
    make_board("3x3"): (24, _ON_3X3),
    make_board("4x4"): (26, [(6, 17, 100), (18, 23, 100), (24, 28, 100)]),
    make_board("5x5"): (34, [(8, 24, 100), (25, 32, 100), (33, 37, 100), (38, 42, 50)]),
    make_board("7x7"): (40, [(10, 34, 100), (35, 54, 100)]),
    make_board("tri5"): (28, [(6, 20, 100), (21, 30, 100)]),
    make_board("3x3", misere=True): (18, _ON_3X3),
    make_board("4x4", misere=True): (16, _VARIANT_4X4),
    make_board("3x3", extra_turn=False): (18, _ON_3X3),
    make_board("4x4", extra_turn=False): (16, _VARIANT_4X4),
}
_MOST_STRINGS = 30  # in a position of wild play on 7x7 there can be too many to solve


def stopped_games(board: Board, player: str, open_lines: Array, seed: int) -> tuple[Array, Games]:
    """Play games until each has so many lines open. Return their moves [N, L], and the games."""
    games, both_seats = Games.new(board, len(open_lines)), load(player, board, seed)
    moves = np.full(games.drawn.shape, WAIT)
    for move in range(board.line_count - open_lines.min()):
        going = board.line_count - move > open_lines
        moves[going, move] = both_seats.choose(games.select(going))
        games.draw(moves[:, move].copy(), may_wait=True)
    return moves, games


def make_part(board: Board) -> SolvedPositions:
    """Keep positions that no symmetry makes alike, and where some lines are better than others."""
    exact_from, phases = PARTS[board]
    players = dict(
        zip(PLAY, (f"solver:exact_from={exact_from}", "careless", "random"), strict=True)
    )
    rng = np.random.default_rng([VERSION, zlib.crc32(part_name(board).encode())])
    solver = Solver(board, megabytes=512, threads=cores())
    seen = set[bytes]()
    rows: list[tuple[object, ...]] = []
    for least, most, count in phases:
        for kind, player in enumerate(players.values()):
            wanted = len(rows) + count
            while missing := wanted - len(rows):
                stops = rng.integers(least, most + 1, missing)
                moves, games = stopped_games(board, player, stops, int(rng.integers(1 << 31)))
                near = solver.sizes(games.positions()) <= (_MOST_STRINGS if board.rows > 5 else 99)
                margins = solver.line_margins(games.positions(), (games.drawn == 0) & near[:, None])
                for k in np.flatnonzero(near):
                    drawn = games.drawn[k]
                    key = min(image.tobytes() for image in drawn[board.symmetries])
                    if key not in seen and np.ptp(margins[k, drawn == 0]):
                        seen.add(key)
                        values = np.where(drawn, DRAWN, margins[k])
                        rows.append((moves[k], values, kind, (least, most)))
    return SolvedPositions._make(np.array(column, np.int8) for column in zip(*rows, strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=SHIPPED.resolve())
    parser.add_argument("--only", nargs="+", choices=list(map(part_name, PARTS)))
    options = parser.parse_args()
    if options.only and options.out == SHIPPED.resolve():
        parser.error("--only makes a part of the set, so give another file with --out.")
    arrays = {"version": np.array(VERSION)}
    for board in PARTS:
        if not options.only or part_name(board) in options.only:
            start = time.monotonic()
            part = make_part(board)
            arrays |= {f"{part_name(board)}/{name}": x for name, x in part._asdict().items()}
            print(
                f"{board}: {len(part.moves)} positions, {time.monotonic() - start:.0f} s",
                flush=True,
            )
    file = io.BytesIO()
    np.savez_compressed(file, **arrays)  # type: ignore[arg-type]
    write_atomically(options.out, file.getvalue())


if __name__ == "__main__":
    main()
