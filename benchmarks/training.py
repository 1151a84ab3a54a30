"""How well and how fast the trainer learns: the tables of docs/results.md.

The last checkpoint of each run is scored from the empty board. A run that is already in
the `--out` folder is finished, not repeated.
"""

import argparse
import time
from pathlib import Path

import gymnasium
import numpy as np
from size import sized
from strength import NO_LIMIT, SEED, score

from doublecross.agents import Player, Solver, load
from doublecross.arena import play_match
from doublecross.arena.habits import positions_from_play, thrown_away
from doublecross.arena.match import wilson
from doublecross.envs.observations import Observer
from doublecross.train import load_config
from doublecross.train.sweeps import sweep

RECIPE_MINUTES = sized(load_config("5x5").minutes, 0.01)
HELD_OUT = "doublecross", "chainrule"
NO_SOLVER = "supervision.weight=0", "solver.cutoff_share=0"
ABLATIONS = {
    "everything": ["5x5"],
    "alphazero": ["5x5", "algorithm=alphazero", "rollout.games=96", "alphazero.reuse=2"],
    "no-cycles": ["5x5", "network.cycles=false"],
    "no-hard-examples": ["5x5", "hard_examples.count=0"],
    "no-margin-head": ["5x5", "ppo.margin_weight=0"],
    "no-scripted-positions": ["5x5", "scripted_positions.games=0"],
    "no-supervision": ["5x5", "supervision.weight=0"],
    "no-cutoffs": ["5x5", "solver.cutoff_share=0"],
    "no-starts": ["5x5", "starts.share=0"],
    "no-pruning": ["5x5", "rollout.prune=false"],
    "with-pool": ["5x5", "pool={share: 0.2, size: 4, every: 20}"],
    "no-muon": ["5x5", "optim.muon_rate=0"],
    "no-solver": ["5x5", *NO_SOLVER],
    "neither": ["5x5", *NO_SOLVER, "rollout.prune=false"],
    "raw-input": ["5x5", "observation=planes", "rollout.prune=false"],
}
JUDGED_GAMES = sized(3000, 4)
BRIEFLY = sized((), ("steps=3000", "rollout.games=32", "report.games=0"))


def train(options, config, *overrides, seeds=1, jobs=1):
    """Sweep, and return the runs' folders by setting. Each part's report is in its folder."""
    out = options.out / options.part
    overrides = *overrides, *BRIEFLY
    findings = sweep(config, out, overrides, seeds=seeds, jobs=jobs, games=2, resume=True)
    folders = {}
    for run in findings.runs:
        assert not run["error"], run["error"]
        print(f"{run['folder']}: {run['steps_done']:,} steps in {run['seconds']:.0f} s")
        folders.setdefault(run["setting"], []).append(str(out / run["folder"]))
    return folders


def recipe(options):
    for run in train(options, "5x5", "seed=1", *options.set, seeds=options.seeds)["default"]:
        for bot in HELD_OUT:
            score(run, bot, "5x5")
        score(run, "hard", "5x5", 2000, opening=None)


def quick(options):
    for run in train(options, "quick", "seed=1", "threads=1", seeds=options.seeds)["default"]:
        for bot in ("doublecross", "perfect"):
            score(run, bot, "3x3")


def ablation(options):
    configs = {}
    for name in options.only:
        base, *changes = ABLATIONS[name]
        configs[name] = load_config(base, [*options.set, *changes])  # the ablated part comes last
    settings = "seed=1", f"minutes={options.minutes or 2}", "threads=1", "report.games=0"
    folders = train(options, configs, *settings, seeds=options.seeds, jobs=options.jobs)
    solver, loose = Solver("5x5", megabytes=512), load("hard:temperature=1", seed=SEED)
    games = positions_from_play(loose, 34, JUDGED_GAMES, np.random.default_rng(SEED))

    def metrics(run):
        thrown = thrown_away(load(run, seed=SEED), games, solver, NO_LIMIT).mean()
        return score(run, "doublecross", "5x5"), thrown

    table = {name: np.transpose([metrics(run) for run in runs]) for name, runs in folders.items()}
    for name, by_metric in table.items():
        cells = (f"{s.mean():.3f} ({', '.join(f'{x:.3f}' for x in s)}) |" for s in by_metric)
        print(f"| {name} |", *cells)


def maskable(options):
    """sb3-contrib's MaskablePPO with its defaults, against `greedy`, for the time of `5x5`."""
    from sb3_contrib import MaskablePPO

    class Trained(Player):
        def choose(self, games):
            seen = Observer(self.board)(games)
            lines, _ = model.predict(seen, action_masks=seen["action_mask"], deterministic=True)
            return lines.astype(np.int64)

    game = gymnasium.make("doublecross.envs:DotsAndBoxes-v0", opponent="greedy", reward="margin")
    for seed in range(1, options.seeds + 1):
        model = MaskablePPO("MultiInputPolicy", game, seed=seed)
        end = time.monotonic() + 60 * (options.minutes or RECIPE_MINUTES)
        model.learn(10**9, callback=lambda *_, end=end: time.monotonic() < end)
        print(f"MaskablePPO, seed {seed}, after {model.num_timesteps:,} of its own moves:")
        for bot in ("doublecross", "greedy"):
            points = play_match(
                Trained(game.unwrapped.board), load(bot, seed=SEED), sized(1000, 2)
            ).points
            low, high = wilson(points.mean(), len(points))
            print(f"| {bot} | {points.mean():.3f} ({low:.3f} to {high:.3f}) |", flush=True)


if __name__ == "__main__":
    parts = {f.__name__: f for f in (recipe, quick, ablation, maskable)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("--out", type=Path, default=Path("runs/benchmarks"))
    parser.add_argument("--seeds", type=int, default=sized(3, 1), help="how many, from seed 1")
    parser.add_argument("--minutes", type=float, help="for ablation and maskable")
    parser.add_argument("--jobs", type=int, default=2, help="ablation runs at a time")
    parser.add_argument(
        "--only", nargs="+", choices=ABLATIONS, default=sized(list(ABLATIONS), ["no-muon"])
    )
    parser.add_argument("--set", nargs="+", default=[], help="overrides for recipe and ablation")
    options = parser.parse_args()
    for part in options.parts:
        parts[part](argparse.Namespace(**vars(options), part=part))
