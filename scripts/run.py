"""Set up a virtual environment, then run the demo or the tests. Needs only Python 3.11 or newer.

python3 scripts/run.py demo [--from WHEEL_OR_URL]
python3 scripts/run.py test [PYTEST ARGUMENTS]
"""

import argparse
import itertools
import os
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PACKAGES = ("envs", "agents", "arena", "train", "play", "cli")


def run(*command: object, cwd: Path | None = None, **environment: str) -> None:
    words = [str(word) for word in command]
    print("\n$", Path(words[0]).name, *words[1:], flush=True)
    if status := subprocess.run(words, cwd=cwd, env=os.environ | environment).returncode:
        sys.exit(status)


def install(folder: Path, *what: object) -> Path:
    """Install into the environment at `folder`, and return where its programs are."""
    programs = folder / ("Scripts" if os.name == "nt" else "bin")
    if not any(programs.glob("pip*")):
        venv.create(folder, with_pip=True)
    print("Installing. The first time, this takes a few minutes.")
    run(programs / "python", "-m", "pip", "install", "-q", "-c", ROOT / "constraints.txt", *what)
    return programs


def demo(source: str | None) -> None:
    programs = (
        install(Path(".venv-demo"), source) if source else install(ROOT / ".venv", "-e", ROOT)
    )
    command = programs.resolve() / "doublecross"
    out = next(path for k in itertools.count(1) if not (path := Path(f"runs/demo-{k}")).exists())
    tiers = [out / "tiers" / f"{tier}.safetensors" for tier in ("easy", "medium", "hard")]
    run(command, "train", "quick", "--out", out)
    run(command, "export", out, "--out", out / "tiers")
    options = "--games", 1000, "--opening", 0, "--out", out / "tournament"
    run(command, "tournament", *tiers, "doublecross", *options)


def test(arguments: list[str]) -> None:
    programs = install(ROOT / ".venv", "-e", f"{ROOT}[dev]")
    run(programs / "ruff", "check", ".", cwd=ROOT)
    run(programs / "ruff", "format", "--check", ".", cwd=ROOT)
    with tempfile.TemporaryDirectory() as folder:
        # mypy cannot follow the mapping of our folders into one package, but it follows a link.
        Path(folder, "doublecross").symlink_to(ROOT, target_is_directory=True)
        packages = [f"--package=doublecross.{name}" for name in PACKAGES]
        run(programs / "mypy", *packages, cwd=ROOT, MYPYPATH=folder)
        run(programs / "mypy", "scripts", cwd=ROOT, MYPYPATH=folder)
    run(programs / "pytest", "-n", "2", "--dist", "loadfile", *arguments, cwd=ROOT)


def main() -> None:
    parser = argparse.ArgumentParser(description="Set up, then run the demo or the tests.")
    parser.add_argument("task", choices=["demo", "test"])
    parser.add_argument(
        "--from", dest="source", help="a wheel or git URL, instead of this checkout"
    )
    options, rest = parser.parse_known_args()
    if sys.version_info < (3, 11):  # noqa: UP036 (this script runs before anything checks)
        parser.error("doublecross needs Python 3.11 or newer.")
    if options.task == "test":
        test(rest)
    elif rest:
        parser.error(f"unknown arguments: {' '.join(rest)}")
    else:
        demo(options.source)


if __name__ == "__main__":
    main()
