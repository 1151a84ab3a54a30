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
SCORE = r"[01]\.\d{3} \([01]\.\d{3} to [01]\.\d{3}\)"
RATE = r"[1-9][\d,]*"
# For each command line, what it must print. Where a figure is known at this size, that is here.
ARGUMENTS = {
    "calibration.py": {
        "": [r"(?s)games:\n\| \d+% \| [1-9].*positions:\n\|"],
        "--fit": [r"ODDS = \[.+,.+,"],
    },
    "coach.py": {"": [r"\| 5x5 \| `greedy` \| [\d.]+% \(", r"\| tri6 \| `greedy` \| [\d.]+% \("]},
    "devices.py": {"": [rf"\| `large` \| {RATE} \|", rf"after 15 s: {SCORE}"]},
    "env_speed.py": {
        "": [rf"VectorEnv\(4096\): {RATE} steps/s; OpenSpiel: {RATE};", r"games: .* MB, 9\.9 times"]
    },
    "fast_paths.py": {
        "kernels muon threads": [
            rf"\| {work} \| {way} \| [\d.]+ ms \| 1\.00 \|"
            for work, way in [("gradient", "our kernels"), ("Muon", "ours"), ("two threads", ".*")]
        ]
    },
    "javascript.py": {"kept hard large": [r"\| expert \| 100\.0%", rf"\| doublecross \| {SCORE}"]},
    "releases.py": {"random": [r"\| 3x3 \| 0\.000 .* \| 0\.000 ", r"Overall: 0\.000"]},
    "rooms.py": {"": ["80 moves, none lost"]},
    "solver_check.py": {"": [r"1,001 line values, 0 wrong\s*$"]},
    "solver_speed.py": {
        "": [r"\| The empty 2x3 \| [\d.e-]+ s", r"threads=2 \| [\d.e-]+ s"],
        "--empty-4x4": [r"The first lines are worth \{0, 2\}"],
    },
    "strength.py": {
        "bots tiers mask elsewhere variants levels memory": [
            r"\| 5x5 \| doublecross \| greedy \| 1\.000 \(0\.342 to 1\.000\) \| 2-0-0 \|",
            r"Without it, hard scores 0\.000",
            rf"\| 2x2, misère, no extra turn \| hard \| solver \| {SCORE}",
        ],
        "perfect expert speed master shapes truth exploitability openspiel": [
            r"\| master \| 20 open \| 0\.0%",
            r"\| 3x3 \| hard \| perfect \| 0\.500",
            r"\| doublecross \| 2x2 \| 0\.6333 \|",
            rf"\| easy \| 2 \| {SCORE}",
        ],
    },
    "training.py": {
        "headline discovery search teacher ablation planes ownership": [
            rf"\| {part}, .* \| {RATE} \| {SCORE} \| .* \| {SCORE} \|"
            for part in ("headline", "teacher", "ablation", "planes", "ownership")
        ]
    },
    "training_speed.py": {"": [rf"\| selfplay, 0\.4\.0 on two \| {RATE} \| {RATE} MB \|"]},
}


def test_none_is_left_out():
    assert {path.name for path in FOLDER.glob("*.*")} == {*ARGUMENTS, *HELPERS, "web_speed.mjs"}


@pytest.mark.slow
@pytest.mark.parametrize(("name", "arguments"), [(k, x) for k in ARGUMENTS for x in ARGUMENTS[k]])
def test_it_prints_its_figures(name, arguments, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DOUBLECROSS_TINY", "1")
    command = [sys.executable, FOLDER / name, *arguments.split()]
    printed = subprocess.check_output(command, text=True)
    assert [x for x in ARGUMENTS[name][arguments] if not re.search(x, printed)] == [], printed
    assert not re.search(r"\b(nan|inf)\b", printed)


@pytest.mark.slow
def test_the_javascripts_speed(monkeypatch):
    monkeypatch.setenv("DOUBLECROSS_TINY", "1")
    command = ["node", FOLDER / "web_speed.mjs", shipped_tier("hard", make_board("5x5"))]
    assert "12x12: the longest" in subprocess.check_output(command, text=True)
