"""Several ranks, GPUs and Windows. The last two are mocked."""

import asyncio
import itertools
import mimetypes
import os
import subprocess
import sys
import time
import types
from pathlib import Path

import pytest
import torch
from test_training import TINY, Table

from doublecross.agents.checkpoints import checkpoints
from doublecross.core import ranks, shell
from doublecross.play.server import make_app
from doublecross.train import export, train
from doublecross.train.run.process import pick_device
from doublecross.train.sweeps.jobs import place_of

TORCHRUN = (
    "-m",
    "torch.distributed.run",
    "--nproc-per-node=2",
    "--standalone",
    "--local-addr=127.0.0.1",
)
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
    loop.Experience.collect = fail
status = run("train", "start/config.yaml", "init_from=start", "steps=500", "--out", "run")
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


def test_more_ranks_than_gpus_share_them(monkeypatch):
    chosen = []
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.setattr(torch.cuda, "set_device", chosen.append)
    for rank in range(3):
        monkeypatch.setenv("LOCAL_RANK", str(rank))
        assert pick_device("auto").index == chosen[-1]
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

    train("quick", tmp_path / "run", [*TINY, "steps=1"], network=Table())
    theirs = OnGpu()
    assert len(export(tmp_path / "run", tmp_path, games=10, onnx=False, network=theirs).tiers) == 3
    assert theirs.device == "cuda"


def test_windows_commands_lose_their_quotes_and_keep_their_backslashes(monkeypatch):
    monkeypatch.setattr(shell, "os", types.SimpleNamespace(name="nt"))
    words = [r"C:\Program Files\bot.exe", r"D:\Zoë's\a#1.txt"]
    assert shell.join_command(*words) == f'"{words[0]}" {words[1]}'
    assert shell.split_command(shell.join_command(*words)) == words


def test_scripts_are_served_as_scripts_whatever_the_registry_says(monkeypatch):
    mimetypes.init()
    monkeypatch.setitem(mimetypes.types_map, ".js", "text/plain")
    app, sent = make_app(lobby=None), []

    async def send(message):
        sent.append(message)

    request = {
        "type": "http",
        "method": "HEAD",
        "path": "/app.js",
        "headers": [(b"host", b"localhost")],
    }
    asyncio.run(app(request, asyncio.Event().wait, send))
    assert dict(sent[0]["headers"])[b"content-type"].startswith(b"text/javascript")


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
