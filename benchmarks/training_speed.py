"""Steps a second and peak memory, beside release 0.3.0 on the same configs. They take turns.

It takes the release from git, so it needs a clone with its history. Run it on an idle machine.
"""

import io
import json
import os
import resource
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import numpy as np
from size import sized

RELEASE = "96aaaa7"
BOTH = ["version=1", "threads=2", "minutes=null", "report.games=0"]
CONFIGS = {  # that release's files, and what is changed in them
    "selfplay": [
        *("algorithm=ppo", "ppo={entropy: 0.12, final_entropy: 0.005}", "steps=150000"),
        "rollout={box_reward: 0.15, games: 256, length: 8, overlap: false}",
        "starts={earliest: 0.25, latest: 0.55}",
    ],
    "5x5": ["steps=100000"],
}


def speed(config, *overrides):
    """Steps a second, with whichever release is imported. The first updates are left out."""
    from doublecross.train import train

    updates = []
    with tempfile.TemporaryDirectory() as out:
        train(config, out, overrides, callbacks=[updates.append])
    first, last = updates[len(updates) // 5], updates[-1]
    return (last.steps - first.steps) / (last.seconds - first.seconds)


def check_out(folder):
    """Return a folder from which the release imports."""
    package = folder.resolve() / "doublecross"
    if not package.exists():
        archive = subprocess.check_output(
            ["git", "archive", RELEASE], cwd=Path(__file__).parents[1]
        )
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(package, filter="data")
        for path in list((package / "root").iterdir()):
            path.rename(package / path.name)
    return package.parent


def compare(name, release):
    config = release / "doublecross" / "configs" / "train" / f"{name}.yaml"
    keys = [*BOTH, *CONFIGS[name], *sized([], ["steps=500", "rollout.games=16"])]
    command = [sys.executable, __file__, config, *keys]
    # Compiling the release would take a minute, so at a tiny size we stand in for it.
    sides = os.environ | sized({"PYTHONPATH": str(release)}, {}), os.environ
    turns = [
        [json.loads(subprocess.check_output(command, env=side)) for side in sides]
        for _ in range(sized(3, 1))
    ]
    (old, old_memory), (new, new_memory) = np.median(turns, 0)
    ratios = sorted(ours[0] / theirs[0] for theirs, ours in turns)
    print(f"| {name} | {old:,.0f} | {new:,.0f} | {np.median(ratios):.2f}", end=" ")
    print(f"({ratios[0]:.2f} to {ratios[-1]:.2f}) | {old_memory:.0f} MB | {new_memory:.0f} MB |")


if __name__ == "__main__":
    if sys.argv[1:]:
        rate = speed(*sys.argv[1:])
        print(json.dumps([rate, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024]))
    else:
        for name in sized(CONFIGS, ["selfplay"]):
            compare(name, check_out(Path("runs/benchmarks/0.3.0")))
