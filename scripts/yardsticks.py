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

from doublecross.arena.sample import Recipe, sample_positions
from doublecross.arena.solved import SHIPPED, VERSION, SolvedPositions, part_name
from doublecross.core.files import write_atomically
from doublecross.envs import Board, make_board

_ON_3X3 = [(4, 10, 100), (11, 16, 100), (17, 22, 100)]
_VARIANT_4X4 = [(4, 12, 100), (13, 18, 100)]
PARTS = {
    make_board("2x2"): Recipe(12, [(3, 9, 30)]),
    make_board("2x3"): Recipe(17, [(4, 9, 60), (10, 15, 60)]),
    make_board("3x3"): Recipe(24, _ON_3X3),
    make_board("4x4"): Recipe(26, [(6, 17, 100), (18, 23, 100), (24, 28, 100)]),
    make_board("5x5"): Recipe(34, [(8, 24, 100), (25, 32, 100), (33, 37, 100), (38, 42, 50)]),
    make_board("7x7"): Recipe(40, [(10, 34, 100), (35, 54, 100)], largest=30),
    make_board("tri5"): Recipe(28, [(6, 20, 100), (21, 30, 100)]),
    make_board("3x3", misere=True): Recipe(18, _ON_3X3),
    make_board("4x4", misere=True): Recipe(16, _VARIANT_4X4),
    make_board("3x3", extra_turn=False): Recipe(18, _ON_3X3),
    make_board("4x4", extra_turn=False): Recipe(16, _VARIANT_4X4),
}


def make_part(board: Board) -> SolvedPositions:
    rng = np.random.default_rng([VERSION, zlib.crc32(part_name(board).encode())])
    part = sample_positions(board, PARTS[board], rng)
    assert part
    return SolvedPositions._make(column.astype(np.int8) for column in part)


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
