"""Play a classic network against the `hard` of earlier releases, on boards of every size.

Recipes for the shipped network are chosen by this. It needs a clone with its history.
"""

import argparse
import subprocess
from pathlib import Path

import numpy as np
from size import sized

from doublecross.agents import load
from doublecross.arena import play_match
from doublecross.arena.match import wilson
from doublecross.core.files import write_atomically
from doublecross.envs import random_shapes

RELEASES = {"0.3.0": "96aaaa7", "0.4.0": "cdd1afc"}
SHARES = {"5x5": 1, "7x7": 0.3, "9x9": 0.2, "12x12": 0.1, "shapes": 0.3}  # of the games


def hard_of(release):
    path = Path(f"runs/benchmarks/hard-{release}.safetensors")
    command = ["git", "show", f"{RELEASES[release]}:agents/tiers/classic/hard.safetensors"]
    write_atomically(path, subprocess.check_output(command, cwd=Path(__file__).parent))
    return path


def points(names, boards, games, seed, openings):
    """The first one's points from about so many games, shared among the boards."""
    rng, each = np.random.default_rng(seed), max(2, games // len(boards) // 2 * 2)
    pairs = ([load(name, x, seed + seat) for seat, name in enumerate(names)] for x in boards)
    return np.hstack([play_match(*two, each, rng if openings else None).points for two in pairs])


def score(points):
    return "{:.3f} ({:.3f} to {:.3f})".format(points.mean(), *wilson(points.mean(), len(points)))


def compare(player, release, games, seed):
    print(f"| Against {release} | From the empty board | With openings |")
    names, everything = (player, hard_of(release)), []
    for board, share in sized(SHARES, {"3x3": 0}).items():
        boards = random_shapes(10, (15, 50), seed) if board == "shapes" else [board]
        both = [points(names, boards, int(share * games), seed, x) for x in (False, True)]
        print(f"| {board} | {' | '.join(map(score, both))} |", flush=True)
        everything += both
    # Each match counts the same, however many games it has.
    mean = np.mean([x.mean() for x in everything])
    games = len(everything) ** 2 / sum(1 / len(x) for x in everything)
    print("Overall: {:.3f} ({:.3f} to {:.3f})".format(mean, *wilson(mean, games)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("player", help="a run, a checkpoint or a tier, with any options")
    parser.add_argument("--releases", nargs="+", choices=RELEASES, default=[*RELEASES])
    parser.add_argument("--games", type=int, default=2000, help="in each match on 5x5")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    for release in options.releases:
        compare(options.player, release, options.games, options.seed)
