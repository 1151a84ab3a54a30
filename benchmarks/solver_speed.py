"""The solver's time for exact margins, from an empty table each time."""

import argparse
import time

import numpy as np
from size import sized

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
    for batch in moves:
        games = Games.new(solver.board, len(batch))
        for lines in batch.T:
            games.draw(lines)
        total += int(solver.line_margins(games.positions(), clip=7).max(1).sum())
    return total, time.perf_counter() - start


def table():
    rows = {f"The empty {x}": [timed(Position(x))] for x in sized(("3x3", "3x4"), ["2x3"])}
    for lines in sized((34, 38, 42), [30]):
        positions = (safe_random_play(lines, seed) for seed in range(sized(31, 2)))
        rows[f"5x5 with {lines} lines open"] = list(map(timed, positions))
    moves = [safe_random_play(31, seed).moves for seed in range(sized(4000, 20))]
    for threads in (1, 2):
        rows[f"Batches, threads={threads}"] = [batches(threads, np.array_split(moves, 20))]
    for name, answers in rows.items():
        print(f"| {name} | {np.median([seconds for _, seconds in answers]):.2g} s |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--empty-4x4", action="store_true", help="only this, with 8 GB")
    timed(Position("2x2"))  # compiles
    if parser.parse_args().empty_4x4:
        values, seconds = timed(Position(sized("4x4", "2x2")), "values", megabytes=8192)
        print(f"The first lines are worth {set(values.values())}: {seconds:.0f} s")
    else:
        table()
