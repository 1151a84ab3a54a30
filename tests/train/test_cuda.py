"""On a real GPU. Without one these are skipped, and `test_ranks_and_devices.py` has the mocks."""

import copy
import subprocess
import sys

import numpy as np
import pytest
import torch
from test_further_outputs import Pulling, WithPair
from training import OWN, TINY, TORCHRUN, Table, ending, experience, interrupted, learner

from doublecross.agents import load
from doublecross.agents.network import Network
from doublecross.train import export, load_config, train
from doublecross.train.run.curves import read_curves

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="There is no CUDA GPU")


def test_an_update_moves_the_weights_as_on_the_cpu():
    config = load_config("5x5", ["rollout.games=64", "solver.megabytes=1", "optim.epochs=1"])
    first = Network(cycles=True)
    batches = {config.variant: experience(config).batch(first, 0)}
    moves, metrics = [], []
    for device in ("cpu", "cuda"):
        ours = learner(config, network := copy.deepcopy(first).to(device))
        metrics.append(ours.update(batches, 0, np.random.default_rng(0)))
        pairs = zip(network.parameters(), first.parameters(), strict=True)
        moves.append(torch.cat([(new.cpu() - old).flatten() for new, old in pairs]))
    assert metrics[1] == pytest.approx(metrics[0], rel=0.02, abs=1e-3)
    assert (moves[1] - moves[0]).norm() < 0.05 * moves[0].norm()


@pytest.mark.parametrize("devices", [("cuda", "cuda"), ("cuda", "cpu"), ("cpu", "cuda")])
@pytest.mark.parametrize("key", ["algorithm=ppo", "algorithm=alphazero", "observation=planes"])
def test_a_run_resumes_on_either_device(key, devices, tmp_path):
    before, after = ([key, f"device={device}"] for device in devices)
    stopped_at, _ = ending(interrupted(tmp_path, *before))
    assert train("quick", tmp_path, [*TINY, *after], resume=True).steps >= 6000 > stopped_at


def test_a_users_network_is_exported_and_loaded_after_it_trained_there(tmp_path):
    train("quick", tmp_path / "run", [*OWN, "device=cuda"], network=(theirs := Table()))
    assert theirs.logits.is_cuda and theirs.logits.any()
    export(tmp_path / "run", tmp_path, games=10, network=theirs)
    exported = load(tmp_path / "hard.safetensors", "3x3", network=theirs)
    assert exported.network.logits.tolist() == theirs.logits.tolist()


def test_an_algorithms_own_weights_train_and_resume_there(tmp_path):
    given = {"network": WithPair, "algorithm": Pulling}
    stops = [lambda update: update.updates == 5 and update.stop()]
    train("quick", tmp_path, [*OWN, "device=cuda"], callbacks=stops, **given)
    train(tmp_path, tmp_path, resume=True, **given)
    assert read_curves(tmp_path)["losses/own"][1, -1] == pytest.approx(-1, abs=0.1)


def test_two_ranks_share_a_gpu(tmp_path):
    command = [*TORCHRUN, "-m", "doublecross.cli", "train", "quick", *TINY, "device=cuda"]
    subprocess.run([sys.executable, *command, "--out", tmp_path], check=True)
    assert ending(tmp_path)[0] >= 6000
