"""Sweeps: what they plan, what they add up, and that they outlast kills and failures."""

import csv
import json
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import psutil
import pytest
import torch
from paths import EXAMPLES
from scipy import stats
from training import TORCHRUN

from doublecross.agents.checkpoints import checkpoints
from doublecross.agents.network.weights import read_weights
from doublecross.arena import tournament
from doublecross.core.errors import InputError
from doublecross.core.ranks import Ranks
from doublecross.train import load_config, train
from doublecross.train.sweeps import Findings, sweep
from doublecross.train.sweeps.axes import Axis, read_axes
from doublecross.train.sweeps.findings import _by_games, across_seeds, in_words
from doublecross.train.sweeps.plan import Plan
from doublecross.train.sweeps.search import Search

TINY = "quick", "board=2x2", "steps=3000", "report.games=4", "rollout.games=32"
TINY += ("report.steps=1000", "solver.megabytes=1", "threads=1")
COMMAND = sys.executable, "-m", "doublecross.cli"


def plan(*vary, source="quick", overrides=(), network=None):
    return Plan(source, overrides, read_axes(vary), network, None, Ranks())


def rows(path):
    with open(path, newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize(
    ("text", "axis"),
    [
        ("Optim.Learning-Rate = 3e-4, 1e-3,", Axis("optim.learning_rate", ("3e-4", "1e-3"))),
        ("boards=[2x2, 3x3],{3x3: 1, 4x4: 2}", Axis("boards", ("[2x2, 3x3]", "{3x3: 1, 4x4: 2}"))),
        ("init_from='a,b',../c", Axis("init_from", ("'a,b'", "../c"))),
        ("ppo.clip=1e-2..0.4", Axis("ppo.clip", ("1e-2", "0.4"), is_range=True)),
    ],
)
def test_what_varies_is_read_as_typed(text, axis):
    assert read_axes(text) == [axis]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--vary ppo.clap=1,2", "Did you mean 'ppo.clip'"),
        ("--vary ppo.clip=0.1,7", "ppo.clip"),
        ("--vary ppo.clip", "--vary ppo.clip=0.1,0.2"),
        ("--vary ppo.clip=0.1,0.10", "are the same"),
        ("--vary ppo.clip=0.1 --vary ppo.clip=0.2", "varies twice"),
        ("--vary seed=1,2", "--seeds"),
        ("--vary ppo.clip=0.1..0.2", "--search"),
        ("--vary ppo.clip=0.2..0.1 --search 2", "low to high"),
        ("--vary ppo.clip=0.1..2 --search 2", "ppo.clip"),
        ("--search 2", "something to tune"),
        ("--seeds 0", "1 or more"),
        ("--seeds 1000000000", "the limit is 197"),
        ("--games 0", "games"),
        ("--jobs 0", "jobs"),
        ("network_class=os.getpid", "--network os.getpid"),
        ("--network nowhere.Net", "Cannot import"),
    ],
)
def test_a_mistake_is_refused_before_any_work(command, tmp_path, arguments, cause):
    status, _, err = command("sweep", "quick", *arguments.split(), "--out", tmp_path / "study")
    assert (status, cause in err) == (2, True), err
    assert not (tmp_path / "study").exists()


def test_the_grid_has_every_combination_in_folders_of_their_own():
    settings = plan("ppo.clip=0.1,0.3", "boards=[2x2],{2x2: 2},{2x2: 3}").grid(1)
    found = [(s.config.ppo.clip, s.config.boards["2x2"]) for s in settings]
    assert found == [(clip, weight) for clip in (0.1, 0.3) for weight in (1, 2, 3)]
    assert len({s.folder.lower() for s in settings}) == 6
    assert not any(set(s.folder) & set(":/\\{}[] ") for s in settings)
    assert settings[0].config.report.steps * 10 == settings[0].config.steps


def test_whole_configs_compare_under_their_names():
    source = {"small": load_config("quick"), "../large": load_config("quick", ["board=4x4"])}
    settings = plan(source=source, overrides=["seed=4"]).grid(1)
    found = [(s.name, s.config.board, s.config.seed) for s in settings]
    assert found == [("small", "3x3", 4), ("../large", "4x4", 4)]
    assert Path(settings[1].folder).name == settings[1].folder


@pytest.mark.slow
def test_the_study_of_populations_draws_both_measures_and_its_heat_maps(tmp_path):
    brief = ["board=1x2", "steps=9000", "report.steps=4500", "pool.every=1"]
    options = {"vary": ["pool={share: 0.5},{sampling: nash}"], "seeds": 1, "games": 10}
    found = sweep(EXAMPLES / "populations.yaml", tmp_path, brief, checkpoints=True, **options)
    assert all(
        row["evaluate_exploitability_boxes"] > row["evaluate_exploitability"] for row in found.runs
    )
    assert (tmp_path / "report.html").read_text().count("data:image/png") == 3
    with open(tmp_path / "crossplay.csv") as file:
        rows = list(csv.DictReader(file))
    assert len({row["setting"] for row in rows}) == 2
    assert np.mean([float(row["score"]) for row in rows]) == pytest.approx(0.5)


@pytest.mark.slow
def test_on_a_phone_each_figure_stands_under_its_heading(tmp_path, browser):
    sweep(TINY[0], tmp_path, TINY[1:], seeds=1, games=4)
    page = browser.new_page(viewport={"width": 360, "height": 700})
    page.goto((tmp_path / "report.html").as_uri())
    lefts = "cells => cells.map(cell => Math.round(cell.getBoundingClientRect().left))"
    for table in ("#settings", "#runs"):
        headings, figures = (page.locator(f"{table} {x}").evaluate_all(lefts) for x in ("th", "td"))
        assert headings == figures
        assert len(set(headings[1:]) - {0}) > 4  # in one row


def test_intervals_are_students():
    values = [0.2, 0.5, 0.6]
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    assert across_seeds(values) == pytest.approx((1.3 / 3, *expected))
    assert across_seeds([0.2]) == (0.2, None, None)


def test_seeds_that_tie_still_have_the_noise_of_their_games():
    standings = tournament({"a": "hard", "b": "hard", "greedy": "random"}, board="5x5", games=20)
    by_games = _by_games({"": standings}, {"a", "b"})
    # Wilson's lower end for 40 wins in 40 games is 40 / (40 + 1.96²).
    assert across_seeds([1, 1], by_games["score_greedy"]) == pytest.approx((1, 0.9124, 1), 1e-4)
    assert np.ptp(by_games["elo"]) > 50
    assert across_seeds([0, 0]) == (0, None, None)


def test_the_verdict_follows_welchs_test(rng):
    seen = set()
    for _ in range(30):
        ratings = {"a": rng.normal(30, 10, 3).tolist(), "b": rng.normal(0, 20, 4).tolist()}
        settings = [
            {"setting": k, "seeds": len(v)}
            | dict(zip(("elo", "elo_low", "elo_high"), across_seeds(v), strict=True))
            for k, v in ratings.items()
        ]
        runs = [{"setting": k, "elo": x, "error": None} for k, v in ratings.items() for x in v]
        differ = stats.ttest_ind(*ratings.values(), equal_var=False).pvalue < 0.05
        assert ("is ahead" in in_words(Findings(settings, runs, {}))) == differ
        seen.add(differ)
    assert seen == {True, False}


def test_a_search_closes_in_on_the_best_and_keeps_to_each_keys_type():
    vary = "ppo.entropy=0..1", "rollout.games=2..200", "optim.learning_rate=1e-5..1e-1"
    search = Search(plan(*vary), 40)
    tried = []
    while len(tried) < 40:
        for setting in search.propose(tried, 2):
            tried.append((setting.values, -abs(setting.config.ppo.entropy - 0.8)))
    assert len({str(values) for values, _ in tried}) == 40
    assert sum(score for _, score in tried[-10:]) / 10 > -0.15  # at random it is -0.34
    assert all(values["rollout.games"].isdigit() for values, _ in tried)
    assert sum(float(values["optim.learning_rate"]) < 1e-3 for values, _ in tried[:10]) >= 2


def test_a_search_repeats_nothing_and_skips_what_is_invalid():
    search = Search(plan("starts.earliest=0,0.5", "starts.latest=0.4,0.6"), 9)
    assert len(search.propose([], 9)) == 3


@pytest.mark.slow
def test_a_search_resumes_with_more_trials(command, tmp_path):
    arguments = "sweep", *TINY, "--vary", "ppo.clip=0.05..0.4", "--games", 4, "--out", tmp_path
    assert command(*arguments, "--search", 1)[0] == 0
    (first,) = rows(tmp_path / "summary.csv")
    status, out, _ = command(*arguments, "--search", 2, "--resume")
    summary = rows(tmp_path / "summary.csv")
    assert (status, len(summary)) == (0, 2)
    assert (first["setting"], first["merit"]) in [(r["setting"], r["merit"]) for r in summary]
    assert float(summary[0]["merit"]) >= float(summary[1]["merit"])
    assert f"The best trial is {summary[0]['setting']}" in out


@pytest.mark.parametrize(
    ("vary", "cause"),
    [
        ("init_from=hard,runs/gone", "init_from=runs/gone: init_from: there is no"),
        ("device=cpu,cuda", "finds no CUDA GPU"),
        ("report.opponents=greedy,gredy", "Did you mean 'greedy'"),
    ],
)
def test_what_would_stop_one_run_is_refused_before_any(vary, cause, tmp_path, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(InputError, match=cause):
        sweep(TINY[0], tmp_path / "study", TINY[1:], vary=[vary])
    assert not (tmp_path / "study").exists()


FRAGILE = """
import os, time, pathlib, torch
from doublecross.envs.features import ROLES, SUMMARY, TOKENS

class Net(torch.nn.Module):
    def __init__(self, mood="calm"):
        super().__init__()
        self.mood, self.calls = mood, 0
        self.logits = torch.nn.Embedding(TOKENS, ROLES)
        self.value = torch.nn.Linear(SUMMARY, 1)

    def forward(self, x):
        print("{ chatter")
        if torch.is_grad_enabled() and self.mood != "calm":
            os._exit(9)
        if torch.is_grad_enabled() and list(pathlib.Path().glob("study/**/step-*")):
            while os.path.exists("hold"):
                pathlib.Path("held").write_text(str(os.getpid()))
                time.sleep(0.5)
        return self.logits(x.tokens).flatten()[x.slots], self.value(x.summary)[:, 0]
"""


def wait_for(condition):
    deadline = time.monotonic() + 240
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.slow
def test_a_sweep_outlasts_a_kill_and_a_crash(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    Path("fragile.py").write_text(FRAGILE)
    Path("hold").touch()
    arguments = "sweep", *TINY, "--vary", "network_arguments.mood=calm,<b>", "--seeds", "2"
    arguments += "--network", "fragile.Net", "--games", "10", "--out", "study"
    with subprocess.Popen([*COMMAND, *arguments, "--jobs", "1"]) as first:
        wait_for(lambda: Path("held").exists() and Path("held").read_text())
        (worker,) = psutil.Process(first.pid).children()
        first.kill()
    wait_for(lambda: not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE)
    Path("hold").unlink()

    assert "--resume" in command(*arguments)[2]
    assert "has ppo.clip=0.2, not 0.1" in command(*arguments, "ppo.clip=0.1", "--resume")[2]
    assert "same --vary" in command(*arguments, "--vary", "ppo.clip=0.2", "--resume")[2]
    status, _, err = command(*arguments, "--resume")
    assert (status, "2 of 4 runs failed" in err, "status 9" in err) == (1, True, True)

    calm, crashed = rows("study/summary.csv")
    assert (calm["network_arguments.mood"], calm["seeds"], calm["failed"]) == ("calm", "2", "0")
    assert (crashed["seeds"], crashed["failed"], crashed["elo"]) == ("0", "2", "")
    results = json.loads(Path("study/tournament/results.json").read_text())
    elo = {player["name"]: player["elo"] for player in results["players"]}
    ratings = [elo[name] - elo["greedy"] for name in elo if "calm" in name]
    figures = [float(calm[key]) for key in ("elo", "elo_low", "elo_high")]
    mean, low, high = across_seeds(ratings)
    assert figures[0] == pytest.approx(mean, abs=0.1)
    assert figures[1] - 0.1 < low < high < figures[2] + 0.1
    evaluations = [(r["seed"], r["step"]) for r in rows("study/curves.csv") if r["score/greedy"]]
    assert evaluations == [(seed, step) for seed in "01" for step in ("1000", "2000", "3000")]
    page = Path("study/report.html").read_text("utf-8")
    assert "mood=&lt;b&gt;, seed 1" in page
    assert "<b>" not in page
    assert Path("study/curves.png").read_bytes().startswith(b"\x89PNG")

    train(TINY[0], "alone", TINY[1:], network="fragile.Net")
    resumed, alone = (
        read_weights(checkpoints(Path(run))[-1]).network
        for run in (f"study/runs/{calm['setting']}/seed-0", "alone")
    )
    torch.testing.assert_close(dict(resumed), dict(alone), rtol=0, atol=0)


@pytest.mark.slow
def test_ranks_share_the_runs_without_a_shared_disk(tmp_path):
    script = tmp_path / "apart.py"
    script.write_text(
        "import os\n"
        "os.makedirs(os.environ['RANK']); os.chdir(os.environ['RANK'])\n"
        "from doublecross.cli.main import main; main()"
    )
    arguments = "sweep", *TINY, "--vary", "board=2x2,1x3", "--seeds=1", "--games=4", "--out=study"
    subprocess.run(
        [sys.executable, *TORCHRUN, script, *arguments],
        cwd=tmp_path,
        check=True,
        timeout=400,
    )
    logs = [[log.parent.name for log in (tmp_path / rank).rglob("*.log")] for rank in "01"]
    assert logs == [["board=2x2"], ["board=1x3"]]
    study = tmp_path / "0" / "study"
    assert [row["seeds"] for row in rows(study / "summary.csv")] == ["1", "1"]
    assert len(list(study.glob("tournament-*/report.html"))) == 2

    shutil.rmtree(tmp_path / "1")
    study = study.rename(tmp_path / "moved")
    theirs = [study / "tournament-mine" / "journal.jsonl", study / "tournament-2x2" / "notes.txt"]
    for path in theirs:
        path.parent.mkdir(exist_ok=True)
        path.write_text("mine")
    before = {path: path.stat().st_mtime_ns for path in [*(study / "runs").rglob("*"), *theirs]}
    journal = (study / "tournament-2x2" / "journal.jsonl").read_bytes()
    sweep(TINY[0], study, TINY[1:], vary={"board": ["2x2", "1x3"]}, seeds=1, games=4, resume=True)
    assert (study / "tournament-2x2" / "journal.jsonl").read_bytes() == journal
    options = {"vary": {"board": ["2x2", "1x3"]}, "seeds": 1, "games": 6, "resume": True}
    findings = sweep(TINY[0], study, TINY[1:], **options)
    assert {path: path.stat().st_mtime_ns for path in before} == before
    assert [standings.config.games for standings in findings.tournaments.values()] == [6, 6]
    (study / "sweep.json").write_text('{"version": 4}')
    with pytest.raises(InputError, match="Upgrade"):
        sweep(TINY[0], study, TINY[1:], **options)


@pytest.mark.slow
def test_ctrl_c_lets_a_sweeps_runs_save(tmp_path):
    def interrupt(what, done, due):
        if done:
            seen.append(checkpoints(run)[-1])
            signal.raise_signal(signal.SIGINT)

    run, seen = tmp_path / "runs" / "default" / "seed-0", []
    keys = ["board=2x2", "report.games=0", "checkpoints.seconds=1000"]
    with pytest.raises(KeyboardInterrupt):
        sweep("selfplay", tmp_path, keys, seeds=1, on_progress=interrupt)
    assert checkpoints(run)[-1] > seen[0]
    assert "Traceback" not in run.with_suffix(".log").read_text()
