"""Make the test set and the field's ratings again: python scripts/yardsticks.py [PART ...]

Their games are played by scripts with fixed seeds, and the values are exact, so the same files come
out every time. Naming parts, such as `7x7`, keeps the others as they are. New tiers need
`--only levels`, which rates four of them against the field.
"""

import argparse
import io
import json
import time
import zlib

import numpy as np

from doublecross.agents import load
from doublecross.arena import field, solved
from doublecross.arena.sample import Recipe, sample_positions
from doublecross.arena.solved import SolvedPositions, part_name
from doublecross.core.files import write_atomically
from doublecross.envs import Board, make_board

SEED = 1
FIELD_GAMES = 400
LEVEL_GAMES = 100
_ON_3X3 = [(4, 10, 100), (11, 16, 100), (17, 22, 100)]
_VARIANT_4X4 = [(4, 12, 100), (13, 18, 100)]
_VARIANTS = [(True, True), (False, False), (True, False)]
PARTS = {
    make_board("2x2"): [Recipe(12, [(3, 9, 30)])],
    make_board("2x3"): [Recipe(17, [(4, 9, 60), (10, 15, 60)])],
    make_board("3x3"): [Recipe(24, _ON_3X3)],
    make_board("4x4"): [Recipe(26, [(6, 17, 100), (18, 23, 100), (24, 28, 100)])],
    make_board("5x5"): [Recipe(34, [(8, 24, 100), (25, 32, 100), (33, 37, 100), (38, 42, 50)])],
    make_board("7x7"): [
        Recipe(40, [(10, 34, 100), (35, 54, 100)], largest=30),
        Recipe(40, [(55, 60, 100), (61, 66, 80), (67, 69, 20)], largest=35, results_only=True),
        Recipe(40, [(70, 71, 20)], largest=38, tries=9000, results_only=True, megabytes=4096),
    ],
    make_board("tri5"): [Recipe(28, [(6, 20, 100), (21, 30, 100)])],
} | {
    make_board(name, misere=misere, extra_turn=extra_turn): [recipe]
    for misere, extra_turn in _VARIANTS
    for name, recipe in (("3x3", Recipe(18, _ON_3X3)), ("4x4", Recipe(16, _VARIANT_4X4)))
}


def make_part(board: Board) -> SolvedPositions:
    rng = np.random.default_rng([SEED, zlib.crc32(part_name(board).encode())])
    samples = [sample_positions(board, recipe, rng, _show) for recipe in PARTS[board]]
    columns = zip(*filter(None, samples), strict=True)
    return SolvedPositions._make(np.concatenate(column).astype(np.int8) for column in columns)


def _show(what: str, done: float, due: int) -> None:
    print(f"  {time.strftime('%X')}  {done:.1f} of {due} {what}", flush=True)


def main() -> None:
    boards = {part_name(board): board for board in PARTS}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"Any of {', '.join(boards)}. Default: all.")
    parser.add_argument("--only", choices=["positions", "field", "levels"])
    options = parser.parse_args()
    if unknown := set(options.parts) - set(boards):
        parser.error(f"There is no part {unknown.pop()}. Choose from {', '.join(boards)}.")
    for name in options.parts or boards:
        print(boards[name], flush=True)
        if options.only in (None, "positions"):
            part = {f"{name}/{key}": x for key, x in make_part(boards[name])._asdict().items()}
            with np.load(solved.SHIPPED) as stored:
                arrays = {**stored, **part, "version": np.array(solved.VERSION)}
            np.savez_compressed(file := io.BytesIO(), **arrays)
            write_atomically(solved.SHIPPED.resolve(), file.getvalue())
        if options.only in (None, "field"):
            _store("boards", name, field.measure_anchors(boards[name], FIELD_GAMES)._asdict())
        if options.only != "positions":
            levels = (load(level, boards[name], SEED) for level in field.RATED)
            elos = (field.play_field(x, LEVEL_GAMES, SEED, lambda *_: None)["elo"] for x in levels)
            _store("levels", name, dict(zip(field.RATED, elos, strict=True)))


def _store(section: str, name: str, ratings: object) -> None:
    whole = json.loads(field.SHIPPED.read_bytes())
    whole.setdefault(section, {})[name] = ratings
    write_atomically(field.SHIPPED.resolve(), json.dumps(whole, indent=1) + "\n")


if __name__ == "__main__":
    main()
