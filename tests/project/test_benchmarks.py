"""Every part of every benchmark runs, at a tiny size."""

import re
import subprocess
import sys

import pytest
from paths import ROOT

from doublecross.agents.names import shipped_tier
from doublecross.envs import make_board

FOLDER = ROOT / "benchmarks"
HELPERS = {"size.py", "expert.mjs"}
ARGUMENTS = {
    "calibration.py": ["", "--fit"],
    "coach.py": [""],
    "devices.py": [""],
    "env_speed.py": [""],
    "fast_paths.py": ["kernels muon threads"],
    "javascript.py": ["kept hard large"],
    "rooms.py": [""],
    "solver_check.py": [""],
    "solver_speed.py": ["", "--empty-4x4"],
    "strength.py": [
        "bots tiers mask elsewhere variants levels memory",
        "perfect expert speed shapes truth exploitability openspiel",
    ],
    "training.py": ["headline alone discovery teacher variants ablation raw"],
    "training_speed.py": [""],
}


def test_none_is_left_out():
    assert {path.name for path in FOLDER.glob("*.*")} == {*ARGUMENTS, *HELPERS, "web_speed.mjs"}


@pytest.mark.slow
@pytest.mark.parametrize(("name", "arguments"), [(k, x) for k in ARGUMENTS for x in ARGUMENTS[k]])
def test_it_prints_figures(name, arguments, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DOUBLECROSS_TINY", "1")
    command = [sys.executable, FOLDER / name, *arguments.split()]
    assert re.search(r"\d", subprocess.check_output(command, text=True))


@pytest.mark.slow
def test_the_javascripts_speed(monkeypatch):
    monkeypatch.setenv("DOUBLECROSS_TINY", "1")
    command = ["node", FOLDER / "web_speed.mjs", shipped_tier("hard", make_board("5x5"))]
    assert "12x12: the longest" in subprocess.check_output(command, text=True)
