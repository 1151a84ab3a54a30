"""Train the shipped networks from nothing, and export them: python scripts/tiers.py [NETWORK ...]

Each network has the config of its name in `configs/tiers`, and its tiers go to the folder of that
name in `agents/tiers`. The runs are kept in `runs/tiers`. Stop it at any time, and give the same
command to go on. To make a network afresh, delete its run first.
"""

import argparse
import os
import signal
import subprocess
import sys
from pathlib import Path

from doublecross.configs.base import shipped
from doublecross.core.files import write_together
from doublecross.core.interrupts import handling

ROOT = Path(__file__).resolve().parent.parent
RUNS = Path("runs/tiers")
RANKS = {"classic": 2}  # they keep two cores busier than the two threads of one process do


def doublecross(*words: object, ranks: int = 1) -> None:
    print("\n$ doublecross", *words, flush=True)
    torchrun = ["-m", "torch.distributed.run", "--standalone", f"--nproc-per-node={ranks}"]
    command = [sys.executable, *torchrun * (ranks > 1), "-m", "doublecross.cli", *map(str, words)]
    # With one thread, the matches that choose the tiers come out the same on every run.
    environment = os.environ | {"OMP_NUM_THREADS": "1"}
    # Ctrl-C reaches the child too, which needs a moment to save its run.
    with handling(lambda *_: None, signal.SIGINT):
        if status := subprocess.run(command, env=environment, check=False).returncode:
            sys.exit(status)


def rebuild(name: str, tiers: Path) -> None:
    exported = RUNS / name / "tiers"
    if not (exported / "hard.safetensors").exists():
        doublecross("train", name, "--out", RUNS / name, "--resume", ranks=RANKS.get(name, 1))
        doublecross("export", RUNS / name, "--out", exported, "--no-onnx", "--share")
    files = exported.glob("*.safetensors")
    write_together({tiers / name / path.name: path.read_bytes() for path in files})


def main() -> None:
    networks = sorted(shipped("tiers"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("networks", nargs="*", help=f"Any of {', '.join(networks)}. Default: all.")
    parser.add_argument("--out", type=Path, default=ROOT / "agents" / "tiers")
    options = parser.parse_args()
    if unknown := set(options.networks) - set(networks):
        parser.error(f"There is no network {unknown.pop()}. Choose from {', '.join(networks)}.")
    for name in options.networks or networks:
        rebuild(name, options.out)


if __name__ == "__main__":
    main()
