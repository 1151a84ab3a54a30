"""Every line's value against brute force, on many positions of many boards and variants."""

import argparse
import itertools

import numba
import numpy as np
from size import sized

from doublecross.agents import Solver, load
from doublecross.agents.player import random_lines
from doublecross.envs import make_board
from doublecross.envs.rules import WAIT, Games


@numba.njit
def brute_force(cells, count, sign, extra_turn):
    """The value of each of `count` open lines. `cells` has each cell's open lines as bits."""
    value, by_line = np.zeros(1 << count, np.int64), np.zeros(count, np.int64)
    for left in range(1, 1 << count):
        value[left] = -9999
        for line in range(count):
            if left >> line & 1:
                closed = 0
                for cell in cells:
                    closed += cell & left == 1 << line
                rest = value[left ^ 1 << line]
                by_line[line] = sign * closed + (rest if closed and extra_turn else -rest)
                value[left] = max(value[left], by_line[line])
    return by_line


def positions(board, count, most_open, rng):
    """From tidy to messy: each game has its own share of lines drawn without looking."""
    games, bot = Games.new(board, count), load("greedy", board, 0)
    stop, messy = rng.integers(6, most_open + 1, count), rng.random(count) ** 2
    while (going := games.positions().open_lines > stop).any():
        blind = rng.random(count) < messy
        lines = np.where(blind, random_lines(rng, games.drawn == 0), bot.choose(games))
        games.draw(np.where(going, lines, WAIT), may_wait=True)
    return games.positions()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--positions", type=int, default=sized(100_000, 144))
    wanted, rng = parser.parse_args().positions, np.random.default_rng(0)
    names = ["3x3", "3x4", "4x4", "2x7", "5x5", "8x8", "tri4", "tri6"]
    rules = [(False, True)] * 3 + [(True, True), (False, False), (True, False)]
    variants = list(itertools.product(names, rules, ["empty", "swedish", "icelandic"]))
    checked = values = wrong = 0
    for name, (misere, extra_turn), start in variants:
        board = make_board(name, misere=misere, extra_turn=extra_turn, start=start)
        batch = positions(
            board, -(-wanted // len(variants)), sized(16, 8) if board.classic else sized(12, 8), rng
        )
        for drawn, lead, ours in zip(
            *batch, Solver(board, threads=2).line_margins(batch), strict=True
        ):
            lines = np.flatnonzero(drawn == 0)
            bits = np.zeros(board.line_count, np.int64)
            bits[lines] = 1 << np.arange(len(lines))
            cells = bits[board.cell_lines].sum(1)
            truth = brute_force(cells[cells > 0], len(lines), board.sign, extra_turn)
            wrong += (ours[lines] != truth + board.sign * lead).sum()
            checked, values = checked + 1, values + len(lines)
        print(f"\r{checked:,} positions, {values:,} line values, {wrong} wrong", end="", flush=True)
    print()
    raise SystemExit(bool(wrong))
