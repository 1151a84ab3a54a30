"""How well the trainer learns: the tables and the picture of docs/results.md.

Each run has one core, and two run at a time, unless the part says otherwise. Its last checkpoint is
scored from the empty board. A run that is already in the `--out` folder is finished, not repeated.
"""

import argparse
import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from size import sized
from strength import SEED

from doublecross.agents import Solver, load
from doublecross.agents.checkpoints import checkpoint_steps, checkpoints
from doublecross.arena import play_match
from doublecross.arena.habits import habits, judgement
from doublecross.arena.match import wilson
from doublecross.train import train
from doublecross.train.run.curves import read_curves

RING = "shape-111111-111111-110011-110011-111111-111111"
TAUGHT = "teacher=solver minutes=3"
# Each row has its name, and what it changes in the config `selfplay`.
PARTS = {
    "headline": {"5x5 on two cores": "minutes=1.5"},
    "alone": {"5x5": "", "3x3": "board=3x3 minutes=1", "7x7": "board=7x7 minutes=10"},
    "teacher": {x: f"board={x} {TAUGHT}" for x in ("4x4", "7x7", "9x9", "3x8", "tri6", RING)},
    "variants": {
        "misere": "board=4x4 minutes=1 misere=true",
        "no-extra-turn": "board=4x4 minutes=1 extra_turn=false",
    },
    "ablation": {
        "everything": "minutes=1",
        "no-late-starts": "minutes=1 starts.share=0",
        "no-resigning": "minutes=1 rollout.resign_share=0",
        "alphazero": "minutes=1 algorithm=alphazero",
        "teacher": "minutes=1 teacher=solver",
    },
    "raw": {"planes": "board=3x3 minutes=2 observation=planes"},
}
SKILLS = ["takes a box", "draws a safe line", "double-deals", "keeps control", "score"]
BRIEFLY = sized([], ["steps=3000", "rollout.games=32"])


def trained(folder, seed, changes, threads):
    keys = [*changes.split(), f"seed={seed}", f"threads={threads}", "report.games=0", *BRIEFLY]
    steps = train("selfplay", folder, keys, resume=True).steps
    player = load(folder, seed=SEED)
    # Where chains do not count, `doublecross` is just `greedy`.
    judge, games = ("doublecross", 1000) if player.board.classic else ("solver", 200)
    match = play_match(player, load(judge, player.board, SEED + 1), sized(games, 2))
    return match.points, steps


def table(parts, threads, options):
    rows = {
        options.out / part / name: changes
        for part in parts
        for name, changes in [*PARTS[part].items()][: sized(None, 1)]
        if not options.only or name in options.only
    }
    with ProcessPoolExecutor(2 // threads, multiprocessing.get_context("spawn")) as pool:
        runs = {
            f"{folder.parent.name}, {folder.name}": [
                pool.submit(trained, folder / f"{seed}", seed, changes, threads)
                for seed in range(1, options.seeds + 1)
            ]
            for folder, changes in rows.items()
        }
        for name, seeds in runs.items():
            points, steps = zip(*(run.result() for run in seeds), strict=True)
            each = ((x.mean(), *wilson(x.mean(), len(x))) for x in points)
            scores = ", ".join("{:.3f} ({:.3f} to {:.3f})".format(*x) for x in each)
            print(
                f"| {name} | {np.mean(steps):,.0f} | {np.mean(points):.3f} | {scores} |", flush=True
            )


def skills(path):
    """Against `doublecross`: how often a network does each thing when it should, and its score."""
    player = load(path, seed=SEED)
    match = play_match(player, load("doublecross", player.board, SEED + 1), sized(100, 20))
    solver = Solver(player.board, megabytes=16)
    found = habits(match, 0, solver) | judgement(match, 0, solver)
    names = "misses_box", "needless_third_side", "double_deals", "loses_control"
    missed, needless, dealt, lost = np.array([found[name] for name in names], float)
    return 1 - missed, 1 - needless, dealt, 1 - lost, match.points.mean()


def discovery(options):
    """Draw when each skill appears, in the 5x5 runs of the part `alone`."""
    minutes = np.geomspace(1 / 60, 5, 80)
    seeds = []
    for run in sorted((options.out / "alone" / "5x5").iterdir()):
        paths = checkpoints(run)
        clock = read_curves(run)["charts/minutes"]
        times = np.log(np.interp([checkpoint_steps(path) for path in paths], *clock))
        curves = np.full((len(SKILLS), len(minutes)), np.nan)
        for curve, found in zip(curves, np.transpose(list(map(skills, paths))), strict=True):
            if (known := ~np.isnan(found)).any():  # a weak network has no won position to keep
                curve[:] = np.interp(np.log(minutes), times[known], found[known], left=np.nan)
        seeds.append(curves)

    figure = Figure((9, 3.8), dpi=110, layout="constrained")
    axes = figure.add_subplot(
        xscale="log", xlabel="minutes of self-play on one core", ylim=(0, 1.02)
    )
    for label, ys in zip(SKILLS, np.transpose(seeds, (1, 0, 2)), strict=True):
        style = {"color": "black", "ls": "--"} if label == "score" else {}
        (line,) = axes.plot(minutes, ys.mean(0), label=label, **style)
        axes.fill_between(minutes, ys.min(0), ys.max(0), color=line.get_color(), alpha=0.15, lw=0)
    ticks = [0.02, 0.05, 0.1, 0.25, 0.5, 1, 2, 5]
    axes.set_xticks(ticks, map(str, ticks))
    axes.set(ylabel="share of its chances", title="PPO on 5x5, against the bot doublecross")
    axes.grid(alpha=0.3)
    figure.legend(loc="outside right center", frameon=False)
    figure.savefig(options.out / "discovery.png")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=[*PARTS, "discovery"])
    parser.add_argument("--only", nargs="+", help="the names of some rows")
    parser.add_argument("--seeds", type=int, default=sized(3, 1))
    parser.add_argument("--out", type=Path, default=Path("runs/benchmarks"))
    options = parser.parse_args()
    table([part for part in options.parts if part == "headline"], 2, options)
    table([part for part in options.parts if part not in ("headline", "discovery")], 1, options)
    if "discovery" in options.parts:
        discovery(options)
