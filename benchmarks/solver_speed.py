"""The time to find an exact margin on one core, from an empty table each time."""

import argparse
import time

import numpy as np

from doublecross.agents import NotSolvedError, load, solve
from doublecross.envs import Position


def timed(position, part="margin", **limits):
    solution, start = solve(position, **limits), time.perf_counter()
    return getattr(solution, part), time.perf_counter() - start


def safe_random_play(open_lines, seed):
    position, bot = Position("5x5"), load("greedy", seed=seed)
    while len(position.legal) > open_lines:
        position.draw(bot.choose(position.games)[0])
    return position


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--positions", type=int, default=31)
    parser.add_argument("--empty-4x4", action="store_true", help="try only this, for 20 minutes")
    options = parser.parse_args()
    timed(Position("2x2"))  # compiles
    if options.empty_4x4:
        try:
            print(
                "Empty 4x4: {:+} in {:.0f} s".format(
                    *timed(Position("4x4"), seconds=1200, megabytes=8192)
                )
            )
        except NotSolvedError as error:
            print(error)
    else:
        for board in ("3x3", "3x4"):
            print("Empty {}: {:+} in {:.3f} s".format(board, *timed(Position(board))))
        for lines in (34, 38, 42):
            positions = [safe_random_play(lines, seed) for seed in range(options.positions)]
            for part in ("outcome", "margin"):
                times = [timed(position, part)[1] for position in positions]
                low, median, high = np.percentile(times, [25, 50, 75])
                print(f"{lines} open, {part}: median {median:.3f} s ({low:.3f} to {high:.3f})")
