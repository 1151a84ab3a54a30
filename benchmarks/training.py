"""How well the trainer learns: the tables and the picture of docs/results.md.

Each run has one core, and two run at a time, unless its row gives it both. Its last checkpoint is
scored from the empty board. A run that is already in the `--out` folder is finished, not repeated.
It needs a clone with its history.
"""

import argparse
import multiprocessing
import shutil
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from releases import hard_of
from size import sized
from strength import SEED

from doublecross.agents import Solver, load
from doublecross.agents.checkpoints import checkpoint_steps, checkpoints
from doublecross.agents.names import shipped_tier
from doublecross.arena import play_match
from doublecross.arena.field import level_ratings, performance
from doublecross.arena.habits import habits, judgement
from doublecross.arena.match import wilson
from doublecross.core.plots import Line, draw_curves
from doublecross.train import train
from doublecross.train.run.curves import read_curves
from doublecross.train.sweeps.findings import across_seeds

sys.path.append(str(Path(__file__).parents[1] / "examples"))
RING = "shape-111111-111111-110011-110011-111111-111111"
FIRST_SEED = 1001  # tuning used lower ones
OWNERSHIP = {"algorithm": "ownership.Ownership", "network": "ownership.Net"}
# Each row has its name, its number of seeds, and what it changes in the config `selfplay`.
PARTS = {
    "early": {"200,000 steps": (10, "steps=200000")},
    "headline": {"20 seconds": (10, "threads=2 minutes=0.33")},
    "extended": {"20 seconds": (10, "threads=2 minutes=0.66")},  # from copies of those runs
    "long": {"5x5": (1, "threads=2 minutes=3")},
    "large": {"5x5": (2, "threads=2 steps=4300000")},  # of the config `large`
    "boards": {x: (1, f"threads=2 minutes=3 board={x}") for x in ("9x9", "tri6", RING)},
    "teacher": {
        x: (1, f"threads=2 minutes=2 teacher=solver board={x}") for x in ("9x9", "tri6", RING)
    },
    "small": {
        "3x3": (2, "board=3x3 minutes=0.5"),
        "misere": (2, "board=4x4 minutes=0.5 misere=true"),
        "no-extra-turn": (2, "board=4x4 minutes=0.5 extra_turn=false"),
    },
    "planes": {"5x5": (1, "minutes=9 observation=planes boards=[] network.rounds=6")},
    "ablation": {
        "everything": (3, "minutes=0.4"),
        "no-exploration": (3, "minutes=0.4 ppo.exploration=0"),
        "no-filter": (3, "minutes=0.4 ppo.advantage_filter=0"),
        "no-average": (3, "minutes=0.4 optim.average=0"),
        "no-resigning": (3, "minutes=0.4 rollout.resign_share=0"),
        "no-late-starts": (2, "minutes=0.4 starts.share=0"),
        "alphazero": (2, "minutes=0.4 algorithm=alphazero"),
    },
    "ownership": {
        "ownership": (5, "steps=800000 rollout.games=128"),
        "whole-games": (5, "steps=800000 rollout.whole_games=true rollout.games=128"),
    },
}
SKILLS = ["takes a box", "draws a safe line", "double-deals", "keeps control", "score"]
BRIEFLY = sized([], ["steps=3000", "rollout.games=32"])


def trained(folder, seed, changes):
    keys = ["threads=1", *changes.split(), f"seed={seed}", "report.games=0", *BRIEFLY]
    if folder.parts[-3] == "extended" and not folder.exists():
        shutil.copytree(folder.parents[2].joinpath("headline", *folder.parts[-2:]), folder)
    classes = OWNERSHIP if folder.parent.name == "ownership" else {}
    config = "large" if folder.parts[-3] == "large" else "selfplay"
    steps = train(config, folder, keys, resume=True, **classes).steps
    player = load(folder, seed=SEED, network=classes.get("network"))
    # Where chains do not count, `doublecross` is just `greedy`.
    judge, games = ("doublecross", 1000) if player.board.classic else ("solver", 200)
    # The classic network of one release stays a fixed yardstick when ours is trained again.
    fixed = shipped_tier("hard", player.board).parent.name == "classic"
    names = judge, hard_of("0.4.0") if fixed else "hard"
    bot, hard = (load(name, player.board, SEED + 1) for name in names)
    games = sized(games if player.board.cell_count < 50 else games // 2, 2)
    against_hard = play_match(player, hard, games, np.random.default_rng(SEED)).points
    return play_match(player, bot, games).points, against_hard, steps


def table(parts, options):
    rows = [
        (options.out / part / name, options.seeds or seeds, changes)
        for part in parts
        for name, (seeds, changes) in [*PARTS[part].items()][: sized(None, 1)]
        if not options.only or name in options.only
    ]
    for jobs in (1, 2):
        with ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn")) as pool:
            runs = {
                f"{folder.parent.name}, {folder.name}": [
                    pool.submit(trained, folder / f"{seed}", seed, changes)
                    for seed in range(FIRST_SEED, FIRST_SEED + seeds)
                ]
                for folder, seeds, changes in rows
                if ("threads=2" in changes) == (jobs == 1)
            }
            for name, seeds in runs.items():
                points, hard, steps = zip(*(run.result() for run in seeds), strict=True)
                each = ", ".join(f"{x.mean():.2f}" for x in points)
                cells = name, f"{np.mean(steps):,.0f}", pooled(points), each, pooled(hard)
                print(f"| {' | '.join(cells)} |", flush=True)


def pooled(points):
    """The mean, with Student's interval across the seeds, or for one seed that of its games."""
    means = [x.mean() for x in points]
    mean, low, high = across_seeds(means, wilson(np.mean(means), np.size(points)))
    low, high = wilson(mean, np.size(points)) if low is None else (low, high)
    return f"{mean:.3f} ({max(low, 0):.3f} to {min(high, 1):.3f})"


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
    """Draw when each skill appears, in the runs of the part `headline`."""
    seconds = np.geomspace(0.3, 20, 60)
    seeds = []
    for run in sorted(options.out.glob("headline/*/*")):
        paths = checkpoints(run)
        clock = read_curves(run)["charts/minutes"]
        times = np.log(60 * np.interp([checkpoint_steps(path) for path in paths], *clock))
        curves = np.full((len(SKILLS), len(seconds)), np.nan)
        for curve, found in zip(curves, np.transpose(list(map(skills, paths))), strict=True):
            if (known := ~np.isnan(found)).any():  # a weak network has no won position to keep
                curve[:] = np.interp(np.log(seconds), times[known], found[known], left=np.nan)
        seeds.append(curves)
    lines = {
        label: Line(seconds, ys.mean(0), ys.min(0), ys.max(0))
        for label, ys in zip(SKILLS, np.transpose(seeds, (1, 0, 2)), strict=True)
    }
    panels = {"PPO on 5x5: the share of its chances": lines}
    picture = draw_curves(panels, "seconds of self-play on two cores", log_x=True)
    (options.out / "discovery.png").write_bytes(picture)


def search(options):
    """Draw Elo against visits, for some checkpoints of the longest run on 5x5."""
    run = max(options.out.glob("[lh]*/*/*"), key=lambda run: checkpoint_steps(checkpoints(run)[-1]))
    minutes, levels = read_curves(run)["charts/minutes"], level_ratings(load(run).board)
    visits, games, lines = np.array(sized([1, 4, 16, 64], [1, 2])), sized(300, 2), {}
    for share in (1 / 8, 1 / 4, 1 / 2, 1):
        path = min(
            checkpoints(run), key=lambda x: abs(checkpoint_steps(x) - share * minutes[0, -1])
        )
        ratings = []
        for count in visits:
            player, rng = load(f"{path}:visits={count}", seed=SEED), np.random.default_rng(SEED)
            points = [play_match(player, load(x, seed=SEED), games, rng).points for x in levels]
            ratings.append(performance(np.ravel(points), np.repeat([*levels.values()], games)))
        seconds = 60 * np.interp(checkpoint_steps(path), *minutes)
        lines[f"{seconds:.0f} s of training"] = Line(visits, *np.transpose(ratings))
        print(f"{seconds:.0f} s:", *(f"{x.elo:.0f}" for x in ratings), flush=True)
    picture = draw_curves({"Elo on 5x5, with greedy at 0": lines}, "visits", log_x=True)
    (options.out / "search.png").write_bytes(picture)


PICTURES = {"discovery": discovery, "search": search}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=[*PARTS, *PICTURES])
    parser.add_argument("--only", nargs="+", help="the names of some rows")
    parser.add_argument("--seeds", type=int, default=sized(None, 1), help="for every row")
    parser.add_argument("--out", type=Path, default=Path("runs/benchmarks"))
    options = parser.parse_args()
    table([part for part in options.parts if part in PARTS], options)
    for name in filter(PICTURES.__contains__, options.parts):
        PICTURES[name](options)
