"""The strength of the JavaScript expert, under Node.

python benchmarks/javascript.py kept hard large
"""

import shlex
import sys
from pathlib import Path

import numpy as np
from size import sized
from strength import NO_LIMIT, SEED, score

from doublecross.agents import Solver, load
from doublecross.agents.names import shipped_tier
from doublecross.arena.entrants import entered
from doublecross.arena.habits import positions_from_play, thrown_away
from doublecross.arena.match import wilson
from doublecross.envs import make_board

WEIGHTS = shipped_tier("hard", make_board("5x5"))
EXPERT = "program:" + shlex.join(
    ["node", str(Path(__file__).with_name("expert.mjs")), str(WEIGHTS)]
)
GAMES = sized(150, 3)  # of each kind of play


def kept():
    """The share of won 5x5 positions in which its line keeps the win, beside `hard`'s."""
    solver = Solver("5x5", megabytes=512)
    rng = np.random.default_rng(SEED)
    sources = [load(name, "5x5", SEED) for name in ("chainrule", "hard:temperature=1")]
    with entered(EXPERT, "5x5", SEED, None) as expert:
        for open_lines in sized((30, 34, 38), [30]):
            batches = [positions_from_play(source, open_lines, GAMES, rng) for source in sources]
            won = [games.select(solver.margins(games.positions(), clip=1) > 0) for games in batches]
            for name, player in (("expert", expert), ("hard", load("hard", "5x5", SEED))):
                keeps = ~np.hstack([thrown_away(player, games, solver, NO_LIMIT) for games in won])
                figures = "{:.1%} ({:.1%} to {:.1%})".format(
                    keeps.mean(), *wilson(keeps.mean(), len(keeps))
                )
                print(f"| {open_lines} | {len(keeps)} | {name} | {figures} |", flush=True)


def hard():
    score(EXPERT, "hard", sized("5x5", "2x2"), 60)


def large():
    score(EXPERT, "doublecross", sized("9x9", "2x2"), 20)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (kept, hard, large)}
    if not sys.argv[1:] or set(sys.argv[1:]) - set(parts):
        sys.exit(__doc__)
    for name in sys.argv[1:]:
        parts[name]()
