"""A user's algorithm, callbacks and opponents. Only a flag ever imports the algorithm."""

import runpy
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from paths import EXAMPLES
from training import TINY, ending, interrupted

from doublecross.agents import load, solve
from doublecross.agents.checkpoints import checkpoints
from doublecross.agents.network.weights import read_weights
from doublecross.arena import play_match, tournament
from doublecross.envs import InputError
from doublecross.train import PPO, Algorithm, load_config, train
from doublecross.train.run.curves import read_curves
from doublecross.train.run.state import join, split
from doublecross.train.sweeps import sweep

SHORT = [*TINY, "steps=1000"]


@pytest.fixture(autouse=True)
def examples(tmp_path, monkeypatch):
    for name in ("dqn.py", "dqn.yaml", "mmd.py", "ownership.py", "ppo_selfplay.py"):
        shutil.copy(EXAMPLES / name, tmp_path)
        monkeypatch.delitem(sys.modules, name.removesuffix(".py"), raising=False)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "more"),
    [("dqn.DQN", ("algorithm_arguments.replay=600", "boards=[3x3, 2x2]")), ("mmd.MMD", ())],
)
def test_the_examples_resume_exactly_and_only_with_their_flag(name, more, command):
    more = "steps=4500", *more
    train("quick", "whole", [*TINY, *more], algorithm=name)
    assert ending(interrupted(Path("broken"), *more, algorithm=name))[0] < 4500
    del sys.modules[name.split(".")[0]]
    status, _, err = command("train", "broken", "--resume")
    assert (status, f"--algorithm {name}" in err) == (2, True)
    assert name.split(".")[0] not in sys.modules
    status, _, err = command("train", "broken", "--resume", "--algorithm", "ppo")
    assert status == 2
    assert command("train", "broken", "--resume", "--algorithm", name)[0] == 0
    assert ending(Path("broken")) == ending(Path("whole"))


@pytest.mark.slow
def test_dqn_learns():
    small = "board=2x2", "steps=12000", "rollout.games=32", "report.games=0", "network.rounds=2"
    train("dqn.yaml", "run", small, algorithm="dqn.DQN")
    assert play_match(load("run", seed=0), load("random", "2x2", 1), 400).points.mean() > 0.85


def test_the_ownership_example_learns_who_gets_the_boxes_in_the_kernels(recwarn):
    keys = "board=4x4", "steps=20000", "rollout.games=32", "report.games=0"
    train("selfplay", "run", keys, algorithm="ownership.Ownership", network="ownership.Net")
    _, losses = read_curves("run")["losses/ownership_loss"]
    assert losses[-3:].mean() < 0.85 * losses[0]
    assert [x.message for x in recwarn if "runs in torch" in str(x.message)] == []


def test_a_subclass_is_thread_safe_only_if_it_adds_no_code_or_says_so():
    class Mixin:
        def loss(self, *arguments): ...

    def subclass(*bases, **members):
        return type("Own", bases, members)

    assert subclass(PPO).thread_safe and subclass(PPO, plays="sampling").thread_safe
    assert not subclass(PPO, loss=Mixin.loss).thread_safe
    assert not subclass(Mixin, PPO).thread_safe
    assert subclass(promised := subclass(Mixin, PPO, thread_safe=True)).thread_safe
    assert not subclass(promised, act=Mixin.loss).thread_safe


def test_the_magnet_starts_from_the_weights_of_init_from():
    kl = []
    log = [lambda update: kl.append(update.metrics["losses/magnet_kl"])]
    frozen = "optim={learning_rate: 1e-9, muon_rate: 0}", "rollout.games=8", "report.games=0"
    train(
        "quick", "run", ["init_from=hard", "steps=1", *frozen], algorithm="mmd.MMD", callbacks=log
    )
    assert kl == [pytest.approx(0, abs=1e-5)]


@pytest.mark.slow
def test_a_sweep_varies_an_algorithms_arguments():
    options = {"vary": ["algorithm_arguments.alpha=0,5"], "seeds": 1, "games": 2}
    with pytest.raises(InputError, match=r"algorithm='module\.Class'"):
        sweep("quick", "refused", SHORT, **options)
    found = sweep("quick", "study", [*SHORT, "threads=1"], algorithm="mmd.MMD", **options)
    runs = [Path("study", row["folder"]) for row in found.runs]
    assert [load_config(run).algorithm for run in runs] == ["mmd.MMD"] * 2
    free, held = (read_curves(run)["losses/magnet_kl"][1, -1] for run in runs)
    assert held < free
    assert found._repr_html_().count("<tr>") == 3


class Broken(PPO):
    def __init__(self, config, fault):
        super().__init__(config)
        self.fault = fault

    def act(self, network, positions, mask, rng):
        lines, recorded = super().act(network, positions, mask, rng)
        return (positions.drawn + mask).argmin(1) if self.fault == "pruned" else lines, recorded

    def targets(self, trajectory):
        wrong = {"shape": {"x": np.zeros(3)}, "name": {"mask": trajectory.own}}.get(self.fault, {})
        return {} if self.fault == "column" else super().targets(trajectory) | wrong

    def state_dict(self):
        return {"x": object() if self.fault == "state" else 0}


@pytest.mark.parametrize(
    ("algorithm", "arguments", "cause"),
    [
        ("mmd.MMD", "{alpah: 1}", "Did you mean 'alpha'"),
        ("mmd.Nope", "{}", "Cannot import"),
        ("mmd.py", "{}", "like module.Class"),
        ("builtins.object", "{}", "subclass of doublecross.train.Algorithm"),
        (Algorithm, "{}", "needs a method targets"),
        ("dqn.DQN", "{replay: many}", r"DQN failed: TypeError.*dqn.py, line"),
        (Broken, "{fault: state}", "cannot hold the object"),
    ],
)
def test_a_wrong_algorithm_is_refused_before_any_work(algorithm, arguments, cause):
    with pytest.raises(InputError, match=cause):
        train("quick", "run", [*SHORT, f"algorithm_arguments={arguments}"], algorithm=algorithm)
    assert not Path("run").exists()


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("shape", "a row for each decision"),
        ("name", "'mask' needs another name"),
        ("column", "Broken failed: AttributeError: The batch has no column 'lines'"),
        ("pruned", "outside the mask|already drawn"),
    ],
)
def test_an_algorithms_mistake_is_named(fault, cause):
    with pytest.raises(InputError, match=cause):
        train("quick", "run", [*SHORT, f"algorithm_arguments.fault={fault}"], algorithm=Broken)


def test_a_class_called_ppo_is_not_taken_for_ours():
    mine = type("PPO", (PPO,), {"__module__": "mine"})
    train("quick", "run", SHORT, algorithm=mine(load_config("quick")))
    with pytest.raises(InputError, match=r"algorithm=mine\.PPO, not ppo"):
        train("quick", "run", SHORT, resume=True)


def test_any_plain_state_comes_back_as_it_was():
    plain = {"n": 1, 2: (None, [0.5, "x"]), "inner": {"tensor": "a word"}, (1, 2): float("inf")}
    tensors = {}
    stored = split([plain, np.arange(3)[::-1], torch.ones(2), np.float32(2)], tensors)
    same, array, tensor, number = join(stored, tensors)
    assert (same, type(array), type(tensor), number) == (plain, np.ndarray, torch.Tensor, 2)
    assert array.tolist() == [2, 1, 0]


def test_each_callback_gets_its_own_record_of_every_update_and_can_stop_the_run():
    def stop(update):
        update.metrics.clear()
        if update.updates == 9:
            update.stop()

    kept = []
    settings = [*TINY, "checkpoints.seconds=999", "report={games: 2, steps: 2000}"]
    status = train("quick", "run", settings, callbacks=[stop, kept.append])
    assert [update.updates for update in kept] == [*range(1, 10)]
    assert ending(Path("run"))[0] == status.steps == kept[-1].steps
    curves = read_curves("run")
    assert [u.metrics["losses/value_loss"] for u in kept] == pytest.approx(
        curves["losses/value_loss"][1]
    )
    assert set().union(*(u.metrics for u in kept)) >= {"charts/SPS", "time/update", "score/greedy"}
    assert train("run", "run", resume=True).progress == 1


def test_a_callbacks_error_loses_nothing():
    with pytest.raises(ZeroDivisionError):
        settings = [*TINY, "checkpoints.seconds=999"]
        train("quick", "run", settings, callbacks=[lambda update: 1 / (9 - update.updates)])
    assert read_weights(checkpoints(Path("run"))[-1]).header.state["status"]["updates"] == 9
    with pytest.raises(InputError, match="a list of functions"):
        train("quick", "other", TINY, callbacks=print)


def test_the_pool_and_the_evaluation_take_any_named_player(trained):
    shutil.copy(checkpoints(trained)[0], "rival.safetensors")
    pool = "pool={share: 1, size: 1, players: [easy, rival.safetensors]}"
    settings = [*SHORT, pool, "report={games: 4, opponents: [rival.safetensors, level3]}"]
    assert train("quick", "run", settings).opponent == "rival.safetensors"
    scores = {tag for tag in read_curves("run") if tag.startswith("score/")}
    assert scores == {"score/rival.safetensors", "score/level3"}
    shutil.copy(checkpoints(trained)[-1], "rival.safetensors")
    with pytest.raises(InputError, match=r"other data in rival\.safetensors"):
        train("run", "run", resume=True)
    for wrong in ("pool.players=[hrad]", "report={games: 2, opponents: hrad}"):
        with pytest.raises(InputError, match="Did you mean 'hard'"):
            train("quick", "never", [*SHORT, wrong])
    assert not Path("never").exists()


def test_training_against_a_held_out_bot_is_recorded(command):
    allowed = "pool={players: [Doublecross], allow_held_out: true}"
    _, out, _ = command("train", "quick", *SHORT, allowed, "--out", "run")
    assert "It trained against doublecross" in out
    assert load_config("run").pool.held_out() == ["doublecross"]


def test_a_notebook_shows_progress_and_tables(monkeypatch, capsys):
    train("quick", "quiet", SHORT)
    assert capsys.readouterr().out == ""
    monkeypatch.setattr("rich.console._is_jupyter", lambda: True)
    train("quick", "run", SHORT)
    assert "\r100% " in capsys.readouterr().out

    table = tournament({"<b>": "greedy", "b": "random"}, board="2x2", games=2)._repr_html_()
    assert (table.count("<tr>"), "<td>&lt;b&gt;</td>" in table) == (3, True)
    assert "<tr><td>5</td><td>b1-b2</td><td>2</td>" in solve([0, 1, 2, 3, 4], "1x2")._repr_html_()
    monkeypatch.setattr("doublecross.agents.solver.solution._DISPLAY_SECONDS", 0.01)
    assert "takes longer" in solve([], "5x5", megabytes=1)._repr_html_()


@pytest.mark.slow
def test_the_single_file_baseline_learns_and_enters_a_tournament():
    text = Path("ppo_selfplay.py").read_text()
    assert len(text.splitlines()) <= 250
    assert "doublecross.train" not in text
    example = runpy.run_path("ppo_selfplay.py")
    small = {"num_envs": 128, "num_steps": 6, "num_minibatches": 3, "hidden": 64, "ent_coef": 0.02}
    small |= {"learning_rate": 0.01, "update_epochs": 2, "box_reward": 0.5}
    example["train"](example["Args"](board="2x2", total_timesteps=80_000, **small))
    agent = "python:ppo_selfplay.Agent:path=runs/baseline/agent.pt"
    (pair,) = tournament([agent, "random"], board="2x2", games=400, opening=0).summary["pairs"]
    assert pair["score"] > 0.7
    assert "losses/clipfrac" in read_curves("runs/baseline")
