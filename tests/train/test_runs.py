"""Whole runs: their folders, and what they survive."""

import errno
import os
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image
from tensorboard.summary.writer.record_writer import RecordWriter
from training import OWN, PLAIN, TINY, TORCHRUN, Table, ending, interrupted

from doublecross.agents import Solver, load
from doublecross.agents.checkpoints import DamagedCheckpointWarning, checkpoints
from doublecross.agents.network import Network
from doublecross.agents.network.weights import read_weights
from doublecross.arena import play_match
from doublecross.core.lock import locked
from doublecross.envs import DoublecrossError, InputError
from doublecross.envs.features import SUMMARY
from doublecross.train import load_config, train
from doublecross.train.run.curves import read_curves
from doublecross.train.run.plot import _across_seeds, _groups, plot

COMMAND = ["-m", "doublecross.cli", "train", "quick", *TINY]


def wait_for_checkpoints(run, count, process):
    while len(checkpoints(run)) < count:
        assert process.poll() is None
        time.sleep(0.005)


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    train("quick", run := tmp_path_factory.mktemp("undisturbed"), TINY)
    return run


def assert_resumes_exactly(run, undisturbed):
    train("quick", run, TINY, resume=True)
    assert ending(run) == ending(undisturbed)
    ours, theirs = (read_curves(r)["losses/value_loss"] for r in (run, undisturbed))
    assert ours.tolist() == theirs.tolist()


def test_resume_after_ctrl_c(tmp_path, undisturbed):
    assert ending(interrupted(tmp_path))[0] < 4000
    assert_resumes_exactly(tmp_path, undisturbed)


@pytest.mark.slow
def test_resume_after_kill(tmp_path, undisturbed):
    with subprocess.Popen([sys.executable, *COMMAND, "--out", tmp_path]) as process:
        wait_for_checkpoints(tmp_path, 6, process)
        process.kill()
    assert ending(tmp_path)[0] < 6000
    assert_resumes_exactly(tmp_path, undisturbed)


@pytest.mark.parametrize("damage", [lambda data: data[:999], lambda data: data[:-9] + b"123456789"])
def test_a_damaged_checkpoint_falls_back_and_says_so(tmp_path, undisturbed, damage):
    newest = checkpoints(interrupted(tmp_path))[-1]
    newest.write_bytes(damage(newest.read_bytes()))
    with pytest.warns(DamagedCheckpointWarning, match=f"{newest.name} is damaged. Falling back"):
        assert_resumes_exactly(tmp_path, undisturbed)


def test_a_full_disk_stops_the_run_cleanly(tmp_path, undisturbed, monkeypatch):
    def full(_):
        if len(checkpoints(tmp_path)) >= 4:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        with pytest.raises(DoublecrossError, match=r"(?s)No space left.*intact"):
            train("quick", tmp_path, TINY)
    assert len(list((tmp_path / "checkpoints").iterdir())) == 4
    assert_resumes_exactly(tmp_path, undisturbed)


def test_a_disk_that_fills_under_the_curves_is_reported_once(
    tmp_path, undisturbed, monkeypatch, caplog
):
    def full(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    def fill(status):
        if status.updates == 7:
            patch.setattr(RecordWriter, "write", full)

    tracebacks = []
    with monkeypatch.context() as patch:
        patch.setattr(threading, "excepthook", tracebacks.append)
        with pytest.raises(DoublecrossError, match=r"(?s)No space left.*intact"):
            train("quick", tmp_path, TINY, on_progress=fill)
    checkpoints(tmp_path)[-1].unlink()  # so that some points of the curves are replaced
    assert_resumes_exactly(tmp_path, undisturbed)
    assert (tracebacks, caplog.text) == ([], "")


@pytest.mark.slow
def test_the_seed_matters_and_the_threads_do_not(tmp_path, undisturbed):
    train("quick", tmp_path / "a", [*TINY, "threads=1"])
    train("quick", tmp_path / "b", [*TINY, "seed=1"])
    assert ending(tmp_path / "a") == ending(undisturbed) != ending(tmp_path / "b")


def test_a_run_is_never_overwritten_shared_or_changed(undisturbed):
    before = ending(undisturbed)
    with pytest.raises(InputError, match="resume=True"):
        train("quick", undisturbed, TINY)
    with pytest.raises(InputError, match=r"ppo\.clip=0\.2, not 0\.1"):
        train("quick", undisturbed, [*TINY, "ppo.clip=0.1"], resume=True)
    with locked(undisturbed), pytest.raises(InputError, match="Another process"):
        train("quick", undisturbed, TINY, resume=True)
    assert ending(undisturbed) == before
    assert load_config(undisturbed / "config.yaml") == load_config("quick", TINY)


def test_disk_use_is_bounded_and_minutes_end_a_run(tmp_path):
    status = train("quick", tmp_path, [*TINY, "checkpoints.keep=5"])
    kept = [read_weights(path) for path in checkpoints(tmp_path)]
    assert status.updates > 10
    assert [bool(weights.state) for weights in kept] == [False, False, True, True, True]
    timed = train("quick", tmp_path / "timed", [*TINY, "steps=1e6", "minutes=0.005"])
    assert timed.seconds >= 0.3
    assert timed.steps < 1e6


def test_compiling_does_not_use_up_the_minutes(tmp_path, monkeypatch):
    now, run, compiled = time.monotonic, Solver._run, []

    def compile_for_an_hour(*arguments):
        compiled.append(True)
        return run(*arguments)

    monkeypatch.setattr(Solver, "_run", compile_for_an_hour)
    monkeypatch.setattr(time, "monotonic", lambda: now() + 3600 * bool(compiled))
    status = train("quick", tmp_path, [*TINY, "steps=1000", "minutes=30", "report.games=2"])
    assert compiled
    assert status.steps >= 1000


def test_starting_from_another_board_size(tmp_path, trained):
    frozen = "optim.learning_rate=1e-12", "optim.muon_rate=0", "report.games=0", "rollout.games=8"
    train("quick", tmp_path / "a", ["board=tri5", f"init_from={trained}", "steps=1", *frozen])
    theirs, ours = (read_weights(checkpoints(run)[-1]).network for run in (trained, tmp_path / "a"))
    torch.testing.assert_close(ours, theirs)
    with pytest.raises(InputError, match="do not fit"):
        train("5x5", tmp_path / "b", [f"init_from={trained}", "network.width=8"])


def test_a_users_own_network_trains_and_plays(tmp_path):
    train("quick", tmp_path, [*OWN, "optim.learning_rate=0.1"], network=Table())
    player = load(tmp_path, seed=0, network=Table())
    assert play_match(player, load("careless", "3x3", 1), 200).points.mean() > 0.6
    with pytest.raises(InputError, match="custom network"):
        load(tmp_path)


def test_a_users_third_output_learns_the_margin(tmp_path):
    class WithMargin(Table):
        def __init__(self):
            super().__init__()
            self.margin = torch.nn.Linear(SUMMARY, 1)

        def forward(self, x):
            return *super().forward(x), self.margin(x.summary)[:, 0]

    train("quick", tmp_path, [*OWN, "optim.learning_rate=0.03"], network=WithMargin())
    _, losses = read_curves(tmp_path)["losses/margin_loss"]
    assert losses[-3:].mean() < losses[0] / 2


def test_a_nan_output_is_named_too(tmp_path):
    with pytest.raises(DoublecrossError, match="output is NaN"):
        train("quick", tmp_path, OWN, network=Table(fails_after=0))


def test_a_nan_loss_stops_the_run_with_good_weights_saved(tmp_path):
    with pytest.raises(DoublecrossError, match=r"(?s)NaN.*intact"):
        train("quick", tmp_path, OWN, network=Table(fails_after=8))
    assert all(t.isfinite().all() for t in read_weights(checkpoints(tmp_path)[-1]).network.values())


@pytest.mark.parametrize("name", ["5x5", PLAIN | {"teacher": "solver"}, "misere", "no-extra-turn"])
def test_other_recipes_change_every_layer(name, tmp_path):
    train(name, tmp_path, [*TINY, "steps=600", "start=icelandic"])
    config = load_config(tmp_path / "config.yaml")
    torch.manual_seed(config.seed)
    untrained = Network(**config.network.model_dump()).state_dict()
    player = load(tmp_path, seed=0)
    weights = player.network.state_dict()
    assert all(t.isfinite().all() and not t.equal(untrained[key]) for key, t in weights.items())
    assert player.board is config.variant


def test_curves_and_their_picture(trained, undisturbed, tmp_path):
    curves = read_curves(trained)
    wanted = "charts/SPS", "time/update", "losses/approx_kl", "score_by_seat/doublecross_second"
    assert {*wanted, "rating/elo", "habits/double_deals"} <= curves.keys()
    assert any(tag.startswith("mistakes/") for tag in curves)
    assert all((np.diff(steps) > 0).all() for steps, _ in curves.values())
    plot([trained, undisturbed], tmp_path / "curves.png", axis="minutes")
    with Image.open(tmp_path / "curves.png") as image:
        assert image.width == 1100
        assert image.height in (1042, 1064)  # long names take a second row of the legend
    with pytest.raises(InputError, match="Did you mean 'score/greedy'"):
        plot([trained], tmp_path / "no.png", ["score/gredy"])


def test_seeds_go_on_past_one_that_ended_early():
    line = _across_seeds([([0, 5, 20], [0, 1, 4]), ([0, 10], [3, 13])])
    assert np.array(line).tolist() == [
        [0, 5, 10, 20],
        [1.5, 4.5, 7.5, 4],
        [0, 1, 2, 4],
        [3, 8, 13, 4],
    ]


@pytest.mark.slow
def test_two_ranks_play_their_own_games_and_resume(tmp_path):
    def start(run, *more):
        return subprocess.Popen([sys.executable, *TORCHRUN, *COMMAND, "--out", run, *more])

    whole, resumed = tmp_path / "whole", tmp_path / "resumed"
    assert start(whole).wait() == 0
    # A copy without the last two checkpoints stands for a run that was killed there.
    (resumed / "checkpoints").mkdir(parents=True)
    for path in (whole / "config.yaml", checkpoints(whole)[-3]):
        (resumed / path.relative_to(whole)).write_bytes(path.read_bytes())
    with pytest.raises(InputError, match="the 2 ranks"):
        train("quick", resumed, TINY, resume=True)
    assert start(resumed, "--resume").wait() == 0
    assert ending(resumed) == ending(whole)
    first, second = read_weights(checkpoints(whole)[-1]).header.state["ranks"]
    assert first["plays"][0]["rng"] != second["plays"][0]["rng"]


def test_only_seeds_of_one_experiment_share_a_line(tmp_path):
    short = [*OWN, "steps=1"]
    for name, seed, network in (("a", 0, None), ("b", 1, None), ("c", 2, Table())):
        train("quick", tmp_path / name, [*short, f"seed={seed}"], network=network)
    assert [len(runs) for runs in _groups([tmp_path]).values()] == [2, 1]
    for suffix, start in (("pdf", b"%PDF"), ("SVG", b"<?xml"), ("png", b"\x89PNG")):
        plot([tmp_path], tmp_path / f"x.{suffix}", ["losses/value_loss"])
        assert (tmp_path / f"x.{suffix}").read_bytes().startswith(start)


def test_old_checkpoints_that_are_held_open_wait_their_turn(tmp_path, monkeypatch):
    def unless_held(call, path_at):
        def guarded(*arguments, **keywords):
            if Path(arguments[path_at]) in checkpoints(tmp_path):
                raise PermissionError(13, "The file is being used by another process")
            return call(*arguments, **keywords)

        return guarded

    settings = [*TINY, "checkpoints.keep=4"]
    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", unless_held(os.replace, 1))
        patch.setattr(Path, "unlink", unless_held(Path.unlink, 0))
        train("quick", tmp_path, [*settings, "steps=3000"])
    assert len(checkpoints(tmp_path)) > 4
    train("quick", tmp_path, settings, resume=True)
    assert len(checkpoints(tmp_path)) == 4


def test_a_clock_that_does_not_tick(tmp_path, monkeypatch):
    monkeypatch.setattr(time, "monotonic", lambda: 5.0)
    assert train("quick", tmp_path, [*TINY, "steps=1000"]).steps >= 1000
