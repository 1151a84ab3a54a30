"""Steps a second and memory, on one core and on two, and beside release 0.4.0. They take turns.

It takes the release from git, so it needs a clone with its history. Run it on an idle machine.
"""

import io
import json
import os
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import numpy as np
import psutil
from size import sized

RELEASE = "cdd1afc"
BOTH = ["minutes=null", "report.games=0"]
ROWS = {  # a shipped config and its changes.
    "selfplay": ["selfplay", "steps=500000"],
    "5x5": ["5x5", "steps=150000"],
    "large": ["large", "steps=1000000", "rollout.overlap_after=0"],
}


def speed(config, *overrides):
    """Steps a second over the second half, and megabytes at the end, with any helper process's."""
    from doublecross.train import train

    updates, megabytes = [], []

    def note(update):
        updates.append(update)
        if update.progress == 1:
            helpers = psutil.Process().children()
            shares = (x.memory_full_info().uss for x in helpers)
            megabytes.append((psutil.Process().memory_info().rss + sum(shares)) / 2**20)

    with tempfile.TemporaryDirectory() as out:
        train(config, out, overrides, callbacks=[note])
    first, last = updates[(len(updates) - 1) // 2], updates[-1]
    return (last.steps - first.steps) / (last.seconds - first.seconds), *megabytes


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
    command = [sys.executable, __file__, *ROWS[name], *BOTH]
    command += sized([], ["steps=500", "rollout.games=16"])
    # Compiling the release would take a minute, so at a tiny size we stand in for it.
    old = os.environ | sized({"PYTHONPATH": str(release)}, {})
    sides = {"one core": (1, os.environ), "two": (2, os.environ)}
    sides |= {} if name == "large" else {"0.4.0 on two": (2, old)}
    turns = [
        [
            json.loads(subprocess.check_output([*command, f"threads={threads}"], env=environment))
            for threads, environment in sides.values()
        ]
        for _ in range(sized(2, 1))
    ]
    for side, (rate, memory) in zip(sides, np.mean(turns, 0), strict=True):
        print(f"| {name}, {side} | {rate:,.0f} | {memory:.0f} MB |", flush=True)


if __name__ == "__main__":
    if sys.argv[1:]:
        print(json.dumps(speed(*sys.argv[1:])))
    else:
        for name in sized(ROWS, ["selfplay"]):
            compare(name, check_out(Path("runs/benchmarks/0.4.0")))
