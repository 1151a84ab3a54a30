"""How often the coach gives a verdict once no safe line is left, and how often it is right."""

import time

import numpy as np
from size import sized

from doublecross.agents import Solver, load
from doublecross.analysis.coach import advise
from doublecross.arena import play_match
from doublecross.arena.match import wilson
from doublecross.envs import Position
from doublecross.envs.chains import line_facts

GAMES = sized(1000, 10)
SEED = 20_262_612


def first_without_safe_lines(board, moves):
    position = Position(board)
    while line_facts(board, position.drawn[None]).safe.any():
        position.draw(moves[len(position.moves)])
    return position


def share(hits):
    low, high = wilson(np.mean(hits), len(hits))
    return f"{np.mean(hits):.1%} ({low:.1%} to {high:.1%})"


for name, player in [
    *(("5x5", player) for player in ("greedy", "careless", "hard:temperature=1")),
    *((name, "greedy") for name in ("3x3", "4x4", "7x7", "tri6")),
]:
    match = play_match(load(player, name, SEED), load(player, name, SEED + 1), GAMES)
    solver = Solver(match.board)
    given, right, seconds = [], [], 0
    for moves in match.moves:
        position = first_without_safe_lines(match.board, moves[moves >= 0])
        start = time.perf_counter()
        favoured = advise(position).favoured
        seconds += time.perf_counter() - start
        given.append(favoured is not None)
        if favoured is not None:
            (result,) = solver.margins(position.games.positions(), clip=1)
            right.append(result == (1 if favoured == position.to_play else -1))
    cells = name, f"`{player}`", share(given), share(right), f"{1000 * seconds / GAMES:.1f} ms"
    print("|", " | ".join(cells), "|", flush=True)
