"""On a real GPU. Without one these are skipped, and `test_ranks_and_devices.py` has the mocks."""

import copy
import subprocess
import sys

import numpy as np
import psutil
import pytest
import torch
from test_further_outputs import Pulling, WithPair
from training import OWN, TINY, TORCHRUN, Table, ending, experience, interrupted, learner

from doublecross.agents import load
from doublecross.agents.network import Network
from doublecross.agents.network.agreement import kernel_parameters
from doublecross.agents.network.fused import run_fused
from doublecross.agents.network.inputs import to_tensors
from doublecross.core.beside import CAN_FORK
from doublecross.envs import make_board
from doublecross.envs.features import encode
from doublecross.envs.rules import Positions
from doublecross.train import export, load_config, train
from doublecross.train.algorithms.muon import Muon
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


def gradients(network, batches, run):
    """Of a loss on every output, which runs the network on all the batches before going back."""
    outputs = [y for x in batches for y in run(x)]
    loss = sum((y.clamp(min=-50) + 1).square().mean() for y in outputs)
    return [*outputs, *torch.autograd.grad(loss, [*network.parameters()])]


def test_the_graphs_agree_with_the_layers_as_batches_grow_and_shrink_and_weights_move(rng):
    network = Network().cuda()
    parameters = kernel_parameters(network)
    for sizes in ({"5x5": 40}, {"3x3": 9, "5x5": 30}, {"7x7": 90, "2x2": 1}, {"5x5": 7}):
        batches = []
        for name, count in sizes.items():
            drawn = (rng.random((count, make_board(name).line_count)) < 0.4).astype(np.int8)
            batches.append(to_tensors(encode(name, Positions(drawn, np.zeros(count, int))), "cuda"))
        ours = gradients(network, batches, lambda x: run_fused(network, x, parameters))
        assert "Fused" in ours[0].grad_fn.name()
        for a, b in zip(ours, gradients(network, batches, network.layers), strict=True):
            assert a.shape == b.shape and (a - b).norm() <= 1e-3 * b.norm()
        with torch.no_grad():
            for weights in parameters:
                weights += torch.randn_like(weights) / 50


def test_muons_graph_follows_its_rate_and_a_restored_state():
    matrices = [torch.randn(32, 48, device=device) for device in ("cuda", "cpu")]
    matrices[1].copy_(matrices[0])
    muons = [Muon([matrix], 0.1, 0.2) for matrix in matrices]
    for matrix in matrices:
        matrix.grad = torch.zeros_like(matrix)
    for step, gradient in enumerate(torch.randn(6, 32, 48)):
        for matrix, muon in zip(matrices, muons, strict=True):
            matrix.grad.copy_(gradient)
            muon.param_groups[0]["lr"] = 0.1 / (1 + step)
            if step == 3:
                muon.load_state_dict(copy.deepcopy(muon.state_dict()))
            muon.step()
    assert torch.allclose(matrices[0].cpu(), matrices[1], atol=1e-4)


def test_collectors_play_in_forks_on_the_cpu_while_the_gpu_learns(tmp_path):
    keys = "rollout={games: 24, collectors: 3, overlap_after: 2}", "steps=2000", "report.games=2"
    before, forks = len(psutil.Process().children()), []
    count = [lambda _: forks.append(len(psutil.Process().children()) - before)]
    train("selfplay", tmp_path, [*keys, "device=cuda", "threads=4"], callbacks=count)
    assert forks[-1] == 3 * CAN_FORK
    assert train(tmp_path, tmp_path, ["steps=3000"], resume=True).steps >= 3000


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
