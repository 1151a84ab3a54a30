"""How well and how fast the trainer learns: the tables of docs/results.md.

The last checkpoint of each run is scored over 1,000 games from the empty board.
"""

import argparse
import itertools
import resource
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import gymnasium
import numpy as np
from strength import SEED, against_perfect_play, score

from doublecross.agents import Player, load
from doublecross.arena import play_match
from doublecross.envs.observations import Observer
from doublecross.train.plot import read_curves

EVERYTHING = ["5x5", "solver.cutoff_share=0.9"]
ABLATIONS = {
    "everything": EVERYTHING,
    "no-teacher": [*EVERYTHING, "solver.teacher_weight=0"],
    "no-cutoffs": [*EVERYTHING, "solver.cutoff_share=0"],
    "no-starts": [*EVERYTHING, "starts.share=0"],
    "no-narrowing": [*EVERYTHING, "rollout.narrow=false"],
    "plain": ["plain"],
}


def train(run, *arguments, launcher=()):
    """Train in a process of its own. A run that is already there is finished, not repeated."""
    command = [sys.executable, *launcher, "-m", "doublecross.cli", "train", *arguments]
    start = time.perf_counter()
    subprocess.run([*command, "--out", run, "--resume"], check=True, capture_output=True)
    memory = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 2**20
    print(f"{run}: {time.perf_counter() - start:.0f} s in all, peak {memory:.2f} GB", flush=True)
    return str(run)


def recipe(options):
    for seed in options.seeds:
        run = train(options.out / f"5x5-{seed}", "5x5", f"seed={seed}")
        score(run, "doublecross", "5x5")


def small(options):
    against_perfect_play(train(options.out / "3x3", "3x3"))


def ablation(options):
    def one(job):
        seed, name = job
        settings = f"seed={seed}", f"minutes={options.minutes}", "threads=1", "report.games=0"
        return train(options.out / f"{name}-{seed}", *ABLATIONS[name], *settings)

    with ThreadPoolExecutor(options.jobs) as pool:
        for run in pool.map(one, itertools.product(options.seeds, ABLATIONS)):
            score(run, "doublecross", "5x5")


def ranks(options):
    speeds = []
    for count in (1, 2):
        launcher = "-m", "torch.distributed.run", "--standalone", f"--nproc-per-node={count}"
        settings = "minutes=0.5", "threads=1", "report.games=0"
        run = train(options.out / f"ranks-{count}", "5x5", *settings, launcher=launcher)
        steps, minutes = read_curves(run)["charts/minutes"]
        speeds.append((steps[-1] - steps[2]) / (minutes[-1] - minutes[2]) / 60)
    print(f"One rank: {speeds[0]:,.0f} steps/s. Two: {speeds[1] / speeds[0]:.2f} times that")


def maskable(options):
    """sb3-contrib's MaskablePPO with its defaults, against `greedy`, for the same time."""
    from sb3_contrib import MaskablePPO

    class Trained(Player):
        def choose(self, games):
            seen = Observer(self.board)(games)
            lines, _ = model.predict(seen, action_masks=seen["action_mask"], deterministic=True)
            return lines.astype(np.int64)

    game = gymnasium.make("doublecross.envs:DotsAndBoxes-v0", opponent="greedy", reward="margin")
    model, end = MaskablePPO("MultiInputPolicy", game, seed=0), time.time() + 60 * options.minutes
    model.learn(10**9, callback=lambda *_: time.time() < end)
    match = play_match(Trained(game.unwrapped.board), load("doublecross", seed=SEED), 1000)
    print(f"MaskablePPO, {model.num_timesteps:,} of its own moves: {match.points.mean():.3f}")


if __name__ == "__main__":
    parts = {f.__name__: f for f in (recipe, small, ablation, ranks, maskable)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--out", type=Path, default=Path("runs/benchmarks"))
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("--minutes", type=float, default=2, help="for ablation and maskable")
    parser.add_argument("--jobs", type=int, default=2, help="ablation runs at a time")
    options = parser.parse_args()
    parts[options.part](options)
