"""No run and no sweep mixes two experiments."""

import importlib
import json
import shutil
import sys
from pathlib import Path

import pytest
import torch

from doublecross.agents.checkpoints import checkpoints
from doublecross.agents.network.weights import latest_header
from doublecross.arena import tournament
from doublecross.core.sources import describe_code
from doublecross.envs import InputError
from doublecross.train import export, load_config, train
from doublecross.train.run import record
from doublecross.train.sweeps import sweep

SMALL = {"board": "2x2", "steps": 1500, "threads": 1, "report": {"games": 0}}
SMALL |= {"network": {"width": 16, "rounds": 1, "hidden": 16}}
GAMES = ["rollout.games=16"]
STOP = {"callbacks": [lambda update: update.stop()]}
MINE = """
import helper
from doublecross.agents.network import Network
from doublecross.train import PPO

SIGN = 1
calls = []


def scaled(loss, by=1.0):
    calls.append(loss.item())
    return SIGN * by * helper.WEIGHTS["loss"] * loss


class Mine(PPO):
    def loss(self, network, batch, progress):
        loss, metrics = super().loss(network, batch, progress)
        return scaled(loss), metrics


class Net(Network):
    pass


UNUSED = 1
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [str(tmp_path), *sys.path])
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    edit("", "")
    yield
    edit("", "")


def edit(old, new):
    """Write the user's modules with one change, as a new process would find them."""
    for name, text in (("mine", MINE), ("moved", MINE), ("helper", 'WEIGHTS = {"loss": 1}')):
        Path(f"{name}.py").write_text(text.replace(old, new))
        sys.modules.pop(name, None)
    importlib.invalidate_caches()


def record_of(run):
    return json.loads(Path(run, "run.json").read_text())


@pytest.mark.parametrize(
    ("old", "new", "differs"),
    [
        ("return scaled(loss)", "return -scaled(loss)", True),
        ("SIGN = 1", "SIGN = -1", True),
        ("by=1.0", "by=2.0", True),
        ('"loss": 1', '"loss": 2', True),
        ("Mine(PPO):", "Mine(PPO):\n    plays = 'sampling'", True),
        ("UNUSED = 1", "UNUSED = 2", False),
        ("SIGN = 1", "# A remark.\n\nSIGN = (1)", False),
    ],
)
def test_a_class_is_known_by_all_that_it_uses_and_by_nothing_else(old, new, differs):
    before = describe_code(importlib.import_module("mine").Mine)
    assert "def scaled" in before["source"]
    edit(old, new)
    assert (describe_code(importlib.import_module("mine").Mine) != before) == differs


def test_an_object_is_known_by_its_arguments():
    class Tuned:
        def __init__(self, rate):
            self.rate, self.count = rate, id(self)

    first, same, other = (describe_code(Tuned(rate)) for rate in (1, 1, 2))
    assert first == same != other


def test_a_run_resumes_with_its_code_wherever_that_is_and_with_other_code_only_by_force(command):
    train(SMALL, "run", GAMES, algorithm="mine.Mine", **STOP)
    assert torch.__version__.startswith(record_of("run")["versions"]["torch"])
    assert "class Mine(PPO)" in record_of("run")["code"]["mine.Mine"]["source"]
    for name in ("mine.Mine", "moved.Mine"):
        train("run", "run", resume=True, algorithm=name, **STOP)

    edit("SIGN = 1", "SIGN = -1")
    resume, before = ("train", "run", "--resume", "--algorithm=moved.Mine"), record_of("run")
    status, _, err = command(*resume)
    assert (status, "other code in moved.Mine" in err, record_of("run")) == (2, True, before)
    assert command(*resume, "--force")[0] == 0
    *usual, forced = record_of("run")["history"]
    assert [(x["event"], x.get("forced", False)) for x in usual] == [
        ("start", False),
        *[("resume", False)] * 2,
    ]
    assert (forced["forced"], forced["changes"]) == (True, ["other code in moved.Mine"])
    assert forced["before"]["code"] == before["code"]
    assert "forced to go on at step" in latest_header(Path("run")).card["learns_from"]


def test_an_edit_of_our_own_source_is_other_code_but_a_new_release_is_not(monkeypatch):
    train(SMALL, "run", GAMES, **STOP)
    monkeypatch.setattr(record, "_trainer_digest", lambda: "edited")
    with pytest.raises(InputError, match="doublecross's own trainer"):
        train("run", "run", resume=True)
    monkeypatch.setattr(record, "version", lambda name: "9.0")
    train("run", "run", resume=True)
    assert record_of("run")["history"][-1]["versions"]["doublecross"] == "9.0"


def test_the_digest_of_our_source_covers_all_that_an_update_runs():
    covered = {path for pattern in record._TRAINER for path in record._PACKAGE.glob(pattern)}
    around = {"__init__.py", "exploiter.py", "config", "run", "sweeps", "tiers"}
    folder = record._PACKAGE / "train"
    left = {path.relative_to(folder).parts[0] for path in {*folder.rglob("*.py")} - covered}
    assert left == around


@pytest.mark.parametrize(("old", "new"), [("clip: 0.3", "clip: 0.1"), ("games: 16", "games: 24")])
def test_an_edited_config_is_refused_as_an_override_is(old, new, command):
    train(SMALL, "run", GAMES, **STOP)
    (config := Path("run/config.yaml")).write_text(config.read_text().replace(old, new))
    status, _, err = command("train", "run", "--resume")
    assert (status, old.replace(": ", "=") in err) == (2, True)
    assert command("train", checkpoints(Path("run"))[-1], "--resume", "steps=300")[0] == 0
    assert old in config.read_text()
    config.write_text(config.read_text().replace(old, new))
    assert train("run", "run", ["steps=1500"], resume=True, force=True).steps >= 1500


def test_data_may_move_but_not_change():
    for seed in (0, 1):
        tournament(["greedy", "random"], board="2x2", games=4, seed=seed, out=f"cup{seed}")
    keys = ["algorithm=imitation", "data=cup0/games.jsonl", "imitation.rows=32"]
    train(SMALL, "run", keys, **STOP)
    shutil.move("cup0/games.jsonl", "moved.jsonl")
    train("run", "run", ["data=moved.jsonl"], resume=True, **STOP)
    with pytest.raises(InputError, match=r"other data in cup1/games\.jsonl"):
        train("run", "run", ["data=[moved.jsonl, cup1/games.jsonl]"], resume=True)
    shutil.copy("cup1/games.jsonl", "moved.jsonl")
    with pytest.raises(InputError, match=r"other data in moved\.jsonl"):
        train("run", "run", resume=True)


def test_a_run_outlives_the_weights_that_it_began_with():
    train(SMALL, "first", GAMES, **STOP)
    train(SMALL, "run", [*GAMES, "init_from=first"], **STOP)
    digest = record_of("run")["data"]["init_from"]
    train("first", "first", resume=True)
    train("run", "run", resume=True, **STOP)
    shutil.rmtree("first")
    train("run", "run", resume=True)
    assert record_of("run")["data"]["init_from"] == digest


def test_an_extended_run_says_that_its_config_does_not_repeat_it(capsys):
    train(SMALL, "run", [*GAMES, "optim.schedule=constant"])
    assert record_of("run")["repeatable"]
    train("run", "run", ["steps=2000"], resume=True)
    assert "does not repeat it" in capsys.readouterr().err
    last = record_of("run")["history"][-1]
    assert (last["event"], last["changes"]) == ("extension", ["steps=1500, not 2000"])
    assert not record_of("run")["repeatable"]
    with pytest.warns(UserWarning, match="will not repeat.*extended at step"):
        train("run", "again", **STOP)


def test_a_run_that_was_killed_before_its_first_checkpoint_starts_again_where_it_was(command):
    train(SMALL, "run", GAMES, **STOP)
    shutil.rmtree("run/checkpoints")
    assert command("train", "run", "--resume")[0] == 0
    assert (len(checkpoints(Path("run"))) > 1, Path("runs").exists()) == (True, False)


def test_a_tier_is_a_config(command):
    train(SMALL, "run", GAMES)
    export("run", "tiers", games=10, onnx=False)
    assert command("train", "tiers/easy.safetensors", "--out", "again")[0] == 0
    assert load_config("again") == load_config("run")


@pytest.mark.slow
def test_a_sweep_pairs_classes_says_what_else_differs_and_refuses_other_code(command):
    Path("small.yaml").write_text(json.dumps(SMALL | {"steps": 1}))
    pairs = "{algorithm: alphazero},{algorithm: mine.Mine, network_class: mine.Net}"
    words = "sweep", "small.yaml", "--algorithm=mine.Mine", "--network=mine.Net", "--vary", pairs
    words += "--games=2", "--out=study"
    status, _, err = command(*words, "--seeds=1")
    (line,) = (x for x in err.splitlines() if x.startswith("Also differs: "))
    assert (status, "rollout.resign_share (0" in line, "algorithm" in line) == (0, True, False)
    assert line in Path("study/report.html").read_text("utf-8")
    configs = map(load_config, Path("study/runs").glob("*/seed-0"))
    paired = {(config.algorithm, config.network_class) for config in configs}
    assert paired == {("alphazero", None), ("mine.Mine", "mine.Net")}

    edit("SIGN = 1", "SIGN = -1")
    status, _, err = command(*words, "--seeds=2", "--resume")
    assert (status, "other code in mine.Mine" in err) == (2, True)
    assert list(Path("study/runs").glob("*/seed-1")) == []


@pytest.mark.slow
def test_an_edit_in_the_middle_of_a_sweep_fails_its_later_runs():
    def flip(what, done, due):
        if done >= 1:
            edit("SIGN = 1", "SIGN = -1")

    options = {"seeds": 2, "jobs": 1, "games": 2, "algorithm": "mine.Mine", "on_progress": flip}
    with pytest.warns(UserWarning, match="began with other code in mine.Mine"):
        found = sweep(SMALL, "study", ["steps=1", *GAMES], **options)
    assert [bool(run["error"]) for run in found.runs] == [False, True]
    assert found.also_differs == {}
