"""Set up a virtual environment, then run the demo or the tests. Needs only Python 3.11 or newer.

python3 scripts/run.py demo [--from WHEEL_OR_URL]
python3 scripts/run.py test [PYTEST ARGUMENTS]
python3 scripts/run.py slow [PYTEST ARGUMENTS]      # the tests that `test` leaves out
python3 scripts/run.py manual                       # the manual as a site, in build/manual
python3 scripts/run.py floors [PYTEST ARGUMENTS]    # the tests, on the oldest versions allowed
python3 scripts/run.py torchless [PYTEST ARGUMENTS] # those that need no torch, on this Python
python3 scripts/run.py trainers [LIBRARY ...]       # the examples for other libraries' trainers
python3 scripts/run.py firefox                      # the pages, in Firefox with geckodriver
"""

import argparse
import itertools
import os
import platform
import shutil
import subprocess
import sys
import venv
from pathlib import Path
from subprocess import DEVNULL

ROOT = Path(__file__).resolve().parent.parent
# Editors and mypy cannot follow the mapping of our folders into one package. In strict mode,
# setuptools builds that package out of links, under build/, and they can follow those.
EDITABLE = ("--config-settings", "editable_mode=strict", "-e")
IN_PARALLEL = ("-n", "2", "--dist", "loadfile")
WARM_UP = ("tournament", "solver", "expert:nodes=200", "hard", "--board=4x4", "--games=2")
# Most of these libraries pin another Gymnasium or PettingZoo.
TRAINERS = {
    "sb3": "sb3-contrib==2.9.2",
    "torchrl": "torchrl==0.15.0",
    "rllib": "ray[rllib]==2.61.0",
    "tianshou": "tianshou==2.1.0",
    "agilerl": "agilerl==2.58.0 peft==0.22.0",  # which it imports, but does not ask for
    "trl": "trl==1.21.0",
}
TORCHLESS = ("core", "envs", "agents", "analysis", "arena", "adapters", "cli")  # folders of tests
OFFLINE = {"RAY_USAGE_STATS_ENABLED": "0", "WANDB_MODE": "disabled"}


def run(*command: object, cwd: Path | None = None, **environment: str) -> None:
    words = [str(word) for word in command]
    print("\n$", Path(words[0]).name, *words[1:], flush=True)
    if status := subprocess.run(words, cwd=cwd, env=os.environ | environment).returncode:
        sys.exit(status)


def install(folder: Path, *what: object, pins: Path = ROOT / "constraints.txt") -> Path:
    """Install into the environment at `folder`, and return where its programs are."""
    programs = folder / ("Scripts" if os.name == "nt" else "bin")
    if not any(programs.glob("pip*")):
        venv.create(folder, with_pip=True)
    print("Installing. The first time, this takes a few minutes.")
    run(programs / "python", "-m", "pip", "install", "-q", "-c", pins, *what)
    return programs


def demo(source: str | None) -> None:
    programs = (
        install(Path(".venv-demo"), source) if source else install(ROOT / ".venv", *EDITABLE, ROOT)
    )
    command = programs.resolve() / "doublecross"
    out = next(path for k in itertools.count(1) if not (path := Path(f"runs/demo-{k}")).exists())
    tiers = [out / "tiers" / f"{tier}.safetensors" for tier in ("easy", "medium", "hard")]
    run(command, "train", "quick", "--out", out)
    run(command, "export", out, "--out", out / "tiers")
    options = "--games", 1000, "--opening", 0, "--out", out / "tournament"
    run(command, "tournament", *tiers, "doublecross", *options)


def test(arguments: list[str]) -> None:
    programs = install(ROOT / ".venv", "--no-compile", *EDITABLE, f"{ROOT}[dev]")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # so that each import is compiled only once
    # The linters leave a core idle. It compiles kernels that each test process would otherwise.
    with subprocess.Popen([programs / "doublecross", *WARM_UP], stdout=DEVNULL, stderr=DEVNULL):
        lint(programs)
    run(programs / "pytest", *IN_PARALLEL, *arguments, cwd=ROOT)


def slow(arguments: list[str]) -> None:
    programs = install(ROOT / ".venv", "--no-compile", *EDITABLE, f"{ROOT}[dev]")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    run(programs / "pytest", "-n", "2", "-m", "slow", *arguments, cwd=ROOT)


def lint(programs: Path) -> None:
    run(programs / "ruff", "check", ".", cwd=ROOT)
    run(programs / "ruff", "format", "--check", ".", cwd=ROOT)
    run(programs / "mypy", "--package=doublecross", cwd=ROOT)
    run(programs / "mypy", "scripts", cwd=ROOT)
    run(programs / "mkdocs", "build", cwd=ROOT)
    if npm := shutil.which("npm"):
        run(npm, "ci", "--no-audit", "--no-fund", cwd=ROOT)
        run(npm, "run", "check", cwd=ROOT)
    else:
        print("\nJAVASCRIPT CHECKS SKIPPED: Node is not on the PATH")


def manual() -> None:
    programs = install(ROOT / ".venv", *EDITABLE, f"{ROOT}[dev]")
    run(programs / "python", "scripts/reference.py", cwd=ROOT)
    run(programs / "mkdocs", "build", cwd=ROOT)
    print(f"Open {ROOT / 'build' / 'manual' / 'index.html'}")


def requirements(*extras: str) -> list[str]:
    import tomllib  # only after the check of Python's version

    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    optional = (need for extra in extras for need in project["optional-dependencies"][extra])
    return [*project["dependencies"], *optional]


def torchless(arguments: list[str]) -> None:
    folder = ROOT / f".venv-torchless-{platform.python_version()}"
    needs = [x for x in requirements("window", "openspiel") if not x.startswith(("torch", "onnx"))]
    install(folder, "--no-compile", *needs, "pytest", "pytest-xdist", "hypothesis")
    programs = install(folder, "--no-deps", *EDITABLE, ROOT)
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    tests = (f"tests/{name}" for name in TORCHLESS)
    run(programs / "pytest", *IN_PARALLEL, *tests, *arguments, cwd=ROOT)


def floors(arguments: list[str]) -> None:
    needs = requirements("window", "search", "openspiel")
    folder = ROOT / ".venv-floors"
    folder.mkdir(exist_ok=True)
    pins = folder / "floors.txt"
    pins.write_text("".join(need.replace(">=", "==") + "\n" for need in needs), "utf-8")
    programs = install(folder, *EDITABLE, f"{ROOT}[dev]", pins=pins)
    run(programs / "pytest", *IN_PARALLEL, *arguments, cwd=ROOT)


def trainers(libraries: list[str]) -> None:
    """Run each library's example and checks, in an environment of its own."""
    pinned = (ROOT / "constraints.txt").read_text("utf-8").splitlines()
    for library in libraries or TRAINERS:
        folder = ROOT / f".venv-{library}"
        folder.mkdir(exist_ok=True)
        pins = folder / "torch.txt"
        pins.write_text(next(line for line in pinned if line.startswith("torch==")), "utf-8")
        needs = TRAINERS[library].split()
        programs = install(folder, *needs, "pytest", *EDITABLE, ROOT, pins=pins)
        run(
            programs / "pytest",
            "-s",
            "tests/adapters/trainers.py",
            "-k",
            library,
            cwd=ROOT,
            **OFFLINE,
        )


def firefox() -> None:
    if not (shutil.which("geckodriver") and any(map(shutil.which, ("firefox-esr", "firefox")))):
        sys.exit("Put Firefox and geckodriver on the PATH. conda-forge has geckodriver.")
    programs = install(ROOT / ".venv", *EDITABLE, f"{ROOT}[dev]", "selenium")
    run(
        programs / "pytest",
        "tests/play/firefox.py",
        cwd=ROOT,
        SE_AVOID_STATS="true",
        SE_OFFLINE="true",
    )


def main() -> None:
    parser = argparse.ArgumentParser(description="Set up, then run the demo or the tests.")
    tests = {"test": test, "slow": slow, "floors": floors, "torchless": torchless}
    parser.add_argument("task", choices=["demo", *tests, "manual", "trainers", "firefox"])
    parser.add_argument(
        "--from", dest="source", help="a wheel or git URL, instead of this checkout"
    )
    options, rest = parser.parse_known_args()
    if sys.version_info < (3, 11):  # noqa: UP036 (this script runs before anything checks)
        parser.error("doublecross needs Python 3.11 or newer.")
    if options.task in tests:
        tests[options.task](rest)
    elif options.task == "trainers" and set(rest) <= TRAINERS.keys():
        trainers(rest)
    elif rest:
        parser.error(f"unknown arguments: {' '.join(rest)}")
    elif options.task == "manual":
        manual()
    elif options.task == "firefox":
        firefox()
    else:
        demo(options.source)


if __name__ == "__main__":
    main()
