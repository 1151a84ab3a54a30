"""What self-play learns with no solver and no pruning: tables and a picture of docs/results.md.

Every run has one core. One that is already in the `--out` folder is finished, not repeated.
"""

import argparse
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from size import sized
from strength import SEED
from training import train

from doublecross.agents import Solver, load
from doublecross.agents.checkpoints import checkpoint_steps, checkpoints
from doublecross.arena import play_match
from doublecross.arena.habits import habits, judgement
from doublecross.arena.match import wilson
from doublecross.train import load_config
from doublecross.train.run.curves import read_curves

SETTINGS = "seed=1", "threads=1", "report.games=0"
# The best of the settings that were tried for PPO. It needs far more exploration than usual.
PPO = "algorithm=ppo", "ppo={entropy: 0.12, final_entropy: 0.005}", "rollout.box_reward=0.15"
ABLATIONS = {
    "everything": [],
    "ppo": [*PPO, "rollout={games: 256, length: 8}", "starts={earliest: 0.36, latest: 0.7}"],
    "only-5x5": ["board=5x5"],
    "no-starts": ["starts.share=0"],
}
SKILLS = ["takes a box", "draws a safe line", "double-deals", "keeps control", "score"]


def skills(path, games):
    """Against `doublecross`: how often a network does each thing when it should, and its score."""
    player = load(path, seed=SEED)
    match = play_match(player, load("doublecross", player.board, SEED + 1), games)
    solver = Solver(player.board, megabytes=16)
    found = habits(match, 0, solver) | judgement(match, 0, solver)
    names = "misses_box", "needless_third_side", "double_deals", "loses_control"
    missed, needless, dealt, lost = np.array([found[name] for name in names], float)
    return 1 - missed, 1 - needless, dealt, 1 - lost, match.points.mean()


def report(folders):
    games = sized(1000, 20)
    for name, runs in folders.items():
        *_, deals, _, scores = np.transpose([skills(run, games) for run in runs])
        each = (f"{x:.3f} ({'{:.3f} to {:.3f}'.format(*wilson(x, games))})" for x in scores)
        print(f"| {name} | {scores.mean():.3f} | {', '.join(each)} | {deals.mean():.0%} |")


def selfplay(options):
    often = "checkpoints={seconds: 2, keep: 24}"  # the first skills come within seconds
    report(train(options, "selfplay", *SETTINGS, often, seeds=options.seeds, jobs=options.jobs))


def raw(options):
    report(train(options, "raw", *SETTINGS, seeds=options.seeds, jobs=options.jobs))


def raw5x5(options):
    """One seed, with the starts of `selfplay`."""
    starts = f"starts={load_config('selfplay').starts.model_dump_json()}"
    report(train(options, "raw", *SETTINGS, "board=5x5", starts, "minutes=30"))


def ablation(options):
    configs = {name: load_config("selfplay", changes) for name, changes in ABLATIONS.items()}
    report(train(options, configs, *SETTINGS, "minutes=1", seeds=options.seeds, jobs=options.jobs))


def discovery(options):
    """Draw when each skill appears, in the runs of `selfplay`."""
    minutes = np.geomspace(1 / 30, load_config("selfplay").minutes, 80)
    seeds = []
    for config in sorted((options.out / "selfplay").glob("runs/*/*/config.yaml")):
        paths = checkpoints(config.parent)
        clock = read_curves(config.parent)["charts/minutes"]
        times = np.log(np.interp([checkpoint_steps(path) for path in paths], *clock))
        found = np.transpose([skills(path, sized(200, 20)) for path in paths])
        known = ~np.isnan(found)  # a weak network never has a won position to keep
        seeds.append(
            [
                np.interp(np.log(minutes), times[k], y[k], left=np.nan)
                if k.any()
                else minutes * np.nan
                for y, k in zip(found, known, strict=True)
            ]
        )

    figure = Figure((9, 3.8), dpi=110, layout="constrained")
    axes = figure.add_subplot(
        xscale="log", xlabel="minutes of self-play on one core", ylim=(0, 1.02)
    )
    for label, ys in zip(SKILLS, np.transpose(seeds, (1, 0, 2)), strict=True):
        style = {"color": "black", "ls": "--"} if label == "score" else {}
        (line,) = axes.plot(minutes, ys.mean(0), label=label, **style)
        axes.fill_between(minutes, ys.min(0), ys.max(0), color=line.get_color(), alpha=0.15, lw=0)
    ticks = [0.05, 0.1, 0.25, 0.5, 1, 2, 5, 15]
    axes.set_xticks(ticks, map(str, ticks))
    axes.set(ylabel="share of its chances", title="On 5x5, against the bot doublecross")
    axes.grid(alpha=0.3)
    figure.legend(loc="outside right center", frameon=False)
    figure.savefig(options.out / "discovery.png")


if __name__ == "__main__":
    parts = {f.__name__: f for f in (selfplay, raw, raw5x5, ablation, discovery)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("--out", type=Path, default=Path("runs/benchmarks/alone"))
    parser.add_argument("--seeds", type=int, default=sized(3, 1), help="how many, from seed 1")
    parser.add_argument("--jobs", type=int, default=2, help="runs at a time")
    options = parser.parse_args()
    for part in options.parts:
        parts[part](argparse.Namespace(**vars(options), part=part))
