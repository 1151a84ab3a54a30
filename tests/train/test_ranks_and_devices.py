"""Several ranks, and GPUs, which are mocked."""

import itertools
import os
import subprocess
import sys
import types

import pytest
import torch
from training import OWN, TINY, TORCHRUN, Table, experience, learner

from doublecross.agents.network import Network
from doublecross.agents.network.raw import FlatNetwork, PlanesNetwork
from doublecross.core import ranks
from doublecross.envs import make_board
from doublecross.train import PPO, export, load_config, train
from doublecross.train.algorithms.table import make_algorithm
from doublecross.train.run.process import pick_device
from doublecross.train.sweeps.jobs import place_of

# Rank 1 works in an empty folder, as on another machine, and then meets an error of its own.
TWO_MACHINES = """
import os, sys
from pathlib import Path
from doublecross.cli.main import main
from doublecross.core.errors import DoublecrossError
from doublecross.train import loop

def run(*arguments):
    try:
        main(list(arguments))
    except SystemExit as stopped:
        return stopped.code

def fail(*_):
    raise DoublecrossError("The fan has stopped.")

rank = os.environ["RANK"]
os.chdir(rank)
if os.environ["CASE"] == "error" and rank == "1":
    loop.Collector.collect = fail
status = run("train", "start/config.yaml", "init_from=start", "steps=500", "--out", "run")
if not status:  # ranks can join again
    status = run("tournament", "random", "greedy", "--board=2x2", "--games=2")
names = [path.read_text() for path in Path("/proc/self/task").glob("*/comm")]
threads = sum("gloo" in name for name in names)
sys.stdout.write(f"rank {rank}: status {status}, gloo threads {threads}\\n")
"""


@pytest.mark.parametrize(("case", "status"), [("whole", 0), ("error", 2)])
@pytest.mark.slow
def test_only_the_leader_needs_files_and_every_rank_ends_cleanly(case, status, tmp_path):
    train("quick", tmp_path / "0" / "start", [*TINY, "steps=1"])
    (tmp_path / "1").mkdir()
    (tmp_path / "ranks.py").write_text(TWO_MACHINES)
    command = [sys.executable, *TORCHRUN, "ranks.py"]
    done = subprocess.run(
        command, cwd=tmp_path, env=os.environ | {"CASE": case}, capture_output=True, text=True
    )
    for rank in (0, 1):
        assert f"rank {rank}: status {status}, gloo threads 0" in done.stdout, done.stderr
    assert ("Error on rank 1: The fan has stopped." in done.stderr) == (case == "error")
    assert (done.returncode, list((tmp_path / "1").iterdir())) == (0, [])


def test_a_networks_buffers_are_averaged_over_the_ranks(rng):
    class Halving(ranks.Ranks):
        def average(self, tensor):
            tensor /= 2

    config, network = load_config("quick", TINY), Table()
    network.register_buffer("running_mean", torch.ones(1))
    ours = learner(config, network)
    ours.ranks = Halving()
    ours.update({config.variant: experience(config).batch(network, 0)}, 0, rng)
    assert network.running_mean == 0.5


@pytest.fixture
def chosen(monkeypatch):
    """There seem to be two GPUs, and this lists those that are picked."""
    chosen = []
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.setattr(torch.cuda, "set_device", chosen.append)
    return chosen


def test_auto_keeps_a_network_that_our_kernels_run_faster_on_the_cpu(chosen):
    board, hooked = make_board("3x3"), Network()
    hooked.register_forward_hook(print)
    fast = Network(), Network(64), PlanesNetwork(board, 32, 4, 128)
    slow = Network(96), Network(40), hooked, FlatNetwork(board, 32, 4, 128), Table()
    for networks, auto in ((fast, "cpu"), (slow, "cuda")):
        for network in networks:
            picked = [pick_device(name, network, 1024).type for name in ("auto", "cpu", "cuda")]
            assert picked == [auto, "cpu", "cuda"]
            assert pick_device("auto", network, load_config("large").optim.minibatch).type == "cuda"


def test_an_algorithm_makes_its_own_weights_on_the_networks_device():
    class Weighted(PPO):
        def __init__(self):
            self.layer = torch.nn.Linear(1, 1)

    made = make_algorithm(Weighted, load_config("quick"), Network().to("meta"), None)
    assert made.layer.weight.is_meta and torch.zeros(1).is_cpu


def test_more_ranks_than_gpus_share_them(chosen, monkeypatch):
    for rank in range(3):
        monkeypatch.setenv("LOCAL_RANK", str(rank))
        assert pick_device("auto", Table(), 2).index == chosen[-1]
    assert chosen == [0, 1, 0]


def test_the_runs_of_a_sweep_spread_over_the_gpus_of_all_ranks(monkeypatch):
    monkeypatch.setenv("LOCAL_WORLD_SIZE", "4")
    places = []
    for slot, rank in itertools.product(range(2), range(4)):  # as the runs are handed out
        monkeypatch.setenv("LOCAL_RANK", str(rank))
        places.append(place_of(slot))
    assert places == [*range(8)]


def test_tensors_travel_between_ranks_by_the_cpu(monkeypatch):
    sent = []
    on_gpu = types.SimpleNamespace(is_cuda=True, cpu=lambda: "on the CPU")
    monkeypatch.setattr(torch.distributed, "all_gather_object", lambda _, value: sent.append(value))
    ranks.Ranks(0, 2).gather({"pool": [{"weight": on_gpu}], "seed": 3})
    assert sent == [{"pool": [{"weight": "on the CPU"}], "seed": 3}]


def test_exporting_brings_a_users_network_to_the_cpu(tmp_path):
    class OnGpu(Table):
        device = "cuda"

        def cpu(self):
            self.device = "cpu"
            return self

        def forward(self, x):
            assert self.device == "cpu"
            return super().forward(x)

    train("quick", tmp_path / "run", [*OWN, "steps=1"], network=Table())
    theirs = OnGpu()
    assert len(export(tmp_path / "run", tmp_path, games=10, onnx=False, network=theirs).tiers) == 3
    assert theirs.device == "cuda"
