"""The share of won 5x5 positions that a player throws away, by open lines.

python benchmarks/mistakes.py [PLAYER ...]

The positions come from four kinds of play, and are the same for every player. Release 0.1.0's
`hard` is read from git, and is always listed first.
"""

import argparse

import numpy as np
from release import released
from strength import NO_LIMIT, SEED

from doublecross.agents import Solver, load
from doublecross.arena.habits import positions_from_play, thrown_away
from doublecross.arena.match import wilson


def share(thrown):
    low, high = wilson(thrown.mean(), len(thrown))
    return f"{thrown.mean():.1%} ({low:.1%} to {high:.1%})"


def main(options):
    old = released("5x5")
    names = {"0.1.0": old} | {name: name for name in options.players}
    sources = {"greedy": "greedy", "chainrule": "chainrule"}
    sources |= {"0.1.0": f"{old}:temperature=1", "hard": "hard:temperature=1"}
    solver = Solver("5x5", megabytes=1024, threads=options.threads)
    rng = np.random.default_rng(SEED)
    print("| Open lines | Play | Won positions |", *(f"{name} |" for name in names))
    for open_lines in options.open:
        table = {}
        for source, name in sources.items():
            games = positions_from_play(load(name, "5x5", SEED), open_lines, options.games, rng)
            players = (load(player, "5x5", SEED) for player in names.values())
            table[source] = np.array([thrown_away(p, games, solver, NO_LIMIT) for p in players])
        table["all"] = np.hstack(list(table.values()))
        for source, thrown in table.items():
            cells = (f"{share(row)} |" for row in thrown)
            print(f"| {open_lines} | {source} | {thrown.shape[1]} |", *cells, flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("players", nargs="*", default=["hard"])
    parser.add_argument("--open", type=int, nargs="+", default=[30, 34, 38])
    parser.add_argument("--games", type=int, default=1000, help="of each kind of play")
    parser.add_argument("--threads", type=int, default=2)
    main(parser.parse_args())
