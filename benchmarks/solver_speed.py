"""The solver beside that of release 0.1.0, on the same positions, from an empty table each time."""

import argparse
import json
import os
import subprocess
import sys
import time

import numpy as np
from release import checkout

from doublecross.agents import Solver, load, solve
from doublecross.envs import Position
from doublecross.envs.rules import Games


def timed(position, part="margin", **limits):
    solution, start = solve(position, **limits), time.perf_counter()
    return getattr(solution, part), time.perf_counter() - start


def safe_random_play(open_lines, seed):
    position, bot = Position("5x5"), load("greedy", seed=seed)
    while len(position.legal) > open_lines:
        position.draw(bot.choose(position.games)[0])
    return position


def batches(threads, moves):
    """As training asks: every line of many small positions, with one table throughout."""
    solver = Solver("5x5", megabytes=256, threads=threads)
    total, start = 0, time.perf_counter()
    for batch in np.array(moves):
        games = Games.new(solver.board, len(batch))
        for lines in batch.T:
            games.draw(lines)
        total += int(solver.line_margins(games.positions(), clip=7).max(1).sum())
    return total, time.perf_counter() - start


def measure(work):
    """Return each row's answers and times, with whichever release is imported."""
    timed(Position("2x2"))  # compiles
    rows = {f"Empty {board}": [timed(Position(board))] for board in ("3x3", "3x4")}
    for lines, games in work["positions"].items():
        rows[f"5x5, {lines} lines open"] = [timed(Position("5x5", moves)) for moves in games]
    for threads in (1, 2):
        rows[f"Batches, threads={threads}"] = [batches(threads, work["batches"])]
    return rows


def compare(count):
    work = {
        "positions": {
            lines: [safe_random_play(lines, seed).moves for seed in range(count)]
            for lines in (34, 38, 42)
        },
        "batches": [
            [safe_random_play(31, 200 * k + g).moves for g in range(200)] for k in range(20)
        ],
    }
    command = [sys.executable, __file__, "--measure"]
    environment = os.environ | {"PYTHONPATH": str(checkout())}
    theirs = subprocess.check_output(command, input=json.dumps(work), env=environment, text=True)
    for (name, ours), old in zip(measure(work).items(), json.loads(theirs).values(), strict=True):
        (answers, now), (old_answers, then) = np.transpose(ours), np.transpose(old)
        assert (answers == old_answers).all(), name
        medians = f"{np.median(then):.2g} s | {np.median(now):.2g} s"
        print(f"| {name} | {medians} | {then.sum() / now.sum():.1f} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--positions", type=int, default=31)
    parser.add_argument("--empty-4x4", action="store_true", help="only this, with 8 GB")
    parser.add_argument("--measure", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.measure:
        print(json.dumps(measure(json.load(sys.stdin))))
    elif options.empty_4x4:
        timed(Position("2x2"))
        values, seconds = timed(Position("4x4"), "values", megabytes=8192)
        print(f"The first lines of 4x4 are worth {set(values.values())}: {seconds:.0f} s")
    else:
        compare(options.positions)
