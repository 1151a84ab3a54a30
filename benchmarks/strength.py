"""Scores from the empty board, seats alternating: the tables of docs/results.md.

python benchmarks/strength.py bots tiers mask elsewhere variants release
python benchmarks/strength.py perfect expert5 expert4 speed
"""

import subprocess
import sys
import time
from pathlib import Path

import numpy as np

from doublecross.agents import Solver, load
from doublecross.agents.player import random_lines
from doublecross.arena import play_match, tournament
from doublecross.arena.match import wilson
from doublecross.core.files import write_atomically
from doublecross.envs import Position
from doublecross.envs.chains import narrowed_mask
from doublecross.envs.rules import WAIT, Games

SEED = 20261225  # no checkpoint was chosen on this
NO_LIMIT = 10**12  # nodes
EXPERT = "expert:seconds=0.25"  # a quarter of its default, to keep the matches short


def released(variant):
    """The path of release 0.1.0's `hard`, taken from git."""
    path = Path("runs/benchmarks/0.1.0") / f"{variant}.safetensors"
    blob = f"0cb7d74:agents/tiers/{variant}/hard.safetensors"
    write_atomically(
        path, subprocess.check_output(["git", "show", blob], cwd=Path(__file__).parent)
    )
    return str(path)


def score(a, b, board, games=1000, seed=SEED, opening=0, **rules):
    standings = tournament([a, b], board=board, games=games, seed=seed, opening=opening, **rules)
    line = "{score:.3f} ({score_low:.3f} to {score_high:.3f}) | {wins}-{draws}-{losses}"
    pair = standings.summary["pairs"][0]
    print(f"| {standings.config.variant} | {a} | {b} | {line.format_map(pair)} |", flush=True)
    return pair["score"]


def against_perfect_play(name, games=1008):
    """The share of 3x3 games won as second player. All 24 first lines come equally often."""
    board, rng = Position("3x3").board, np.random.default_rng(SEED)
    player, solver, batch = load(name, board, SEED), Solver(board), Games.new(board, games)
    batch.draw(np.arange(games) % board.line_count)
    while not batch.over.all():
        lines = np.full(games, WAIT)
        first, second = (~batch.over & (batch.to_play == seat) for seat in (0, 1))
        margins = solver.line_margins(batch.positions(first))
        lines[first] = random_lines(rng, margins == margins.max(1, keepdims=True))
        lines[second] = player.choose(batch.select(second))
        batch.draw(lines, may_wait=True)
    print(
        f"{name} wins {(batch.margin < 0).sum()} of {games} as second player against perfect play"
    )


def bots():
    score("doublecross", "greedy", "5x5")
    score("chainrule", "doublecross", "5x5")
    score("solver", "doublecross", "5x5", 200)


def tiers():
    for board in ("3x3", "4x4", "5x5"):
        for bot in ("doublecross", "chainrule"):
            score("hard", bot, board)
    score("hard", "solver", "5x5", 400)


def mask():
    """How much of `hard` is the scripted narrowed mask."""
    hard, bot = load("hard", seed=SEED), load("doublecross", seed=SEED + 1)
    turns = play_match(hard, bot, 1000).decisions(0)
    offered = np.concatenate([narrowed_mask(hard.board, games.drawn).sum(1) for games, _ in turns])
    print(f"The mask leaves one line on {(offered == 1).mean():.0%} of hard's moves.")
    hard.sampling = hard.sampling.model_copy(update={"narrow": False})
    points = play_match(hard, bot, 1000).points
    low, high = wilson(points.mean(), len(points))
    print(f"Without it, hard scores {points.mean():.3f} ({low:.3f} to {high:.3f}).")


def elsewhere():
    for board in ("6x6", "7x7", "8x8", "9x9", "12x12", "4x9", "tri5", "tri8"):
        score("hard", "doublecross", board, 500)


def variants():
    for board in ("3x3", "4x4"):
        score("hard", "solver", board, 200, misere=True)
    score("hard", "solver", "4x4", 200, extra_turn=False)


def release():
    """Against release 0.1.0's `hard`, with the tournament's openings."""
    for board in ("3x3", "4x4", "5x5"):
        score("hard", released(board), board, 2000, opening=None)
    score("hard", released("4x4-misere"), "4x4", opening=None, misere=True)
    score("hard", released("4x4-no-extra-turn"), "4x4", opening=None, extra_turn=False)


def perfect():
    against_perfect_play("hard")
    against_perfect_play("expert", 216)


def expert5():
    score(EXPERT, "solver", "5x5", 100)


def expert4():
    score(EXPERT, "solver", "4x4", 100)


def speed():
    for players, games in ((["greedy", "doublecross"], 10_000), (["hard", "medium"], 1000)):
        tournament(players, games=2)
        start = time.perf_counter()
        played = tournament(players, games=games).summary["games"]
        print(f"{played:,} games of {' and '.join(players)}: {time.perf_counter() - start:.2f} s")


PARTS = bots, tiers, mask, elsewhere, variants, release, perfect, expert5, expert4, speed

if __name__ == "__main__":
    parts = {f.__name__: f for f in PARTS}
    if not sys.argv[1:] or set(sys.argv[1:]) - set(parts):
        sys.exit(__doc__)
    for name in sys.argv[1:]:
        parts[name]()
