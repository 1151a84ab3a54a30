"""Release 0.1.0, taken from git, to measure against.

Run as a program, this is that release's `expert`, for the seconds a move that it is given.
"""

import io
import json
import shlex
import subprocess
import sys
import tarfile
from pathlib import Path

COMMIT = "0cb7d74"
FOLDER = Path("runs/benchmarks/0.1.0").resolve()


def checkout():
    """Return a folder from which the release imports as `doublecross`."""
    package = FOLDER / "doublecross"
    if not (package / "__init__.py").exists():
        root = Path(__file__).resolve().parent.parent
        archive = subprocess.check_output(["git", "archive", COMMIT], cwd=root)
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(package, filter="data")
        (package / "__init__.py").touch()
    return FOLDER


def released(variant):
    """The path of its `hard`."""
    return str(checkout() / "doublecross" / "agents" / "tiers" / variant / "hard.safetensors")


def released_expert(seconds):
    """The name of its `expert`, as a player."""
    checkout()
    return "program:" + shlex.join([sys.executable, __file__, str(seconds)])


def serve(seconds):
    sys.path.insert(0, str(FOLDER))
    from doublecross.agents import load
    from doublecross.envs import Position

    board = json.loads(input())["board"]
    expert = load(f"expert:seconds={seconds}", board, 0)
    expert.choose(Position(board).games)  # compiles
    print("ready", flush=True)
    for request in map(json.loads, sys.stdin):
        games = Position(board).games
        games.drawn[0] = list(map(int, request["drawn"]))
        games.score[0] = [request["owners"].count(seat) for seat in (0, 1)]
        games.to_play[0] = request["to_play"]
        print(expert.choose(games)[0], flush=True)


if __name__ == "__main__":
    serve(float(sys.argv[1]))
