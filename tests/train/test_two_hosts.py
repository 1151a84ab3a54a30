"""Two machines under torchrun, as network namespaces that are joined to nothing but each other."""

import os
import subprocess
import sys
import time

import pytest
from training import TINY

from doublecross.agents.checkpoints import checkpoints
from doublecross.agents.network.weights import latest_header

ADDRESSES = "192.0.2.1", "192.0.2.2"
SHORTER_WAIT = """
from doublecross.cli.main import main
from doublecross.core import ranks

ranks.SILENT_SECONDS = 10
main()
"""


def ip(*words):
    subprocess.run(["ip", *words], check=True, capture_output=True)


@pytest.fixture
def hosts():
    names = [f"doublecross-{os.getpid()}-{k}" for k in range(2)]
    try:
        ip("netns", "add", names[0])
    except (OSError, subprocess.CalledProcessError):
        pytest.skip("Network namespaces need iproute2 and root.")
    try:
        ip("netns", "add", names[1])
        ip("-n", names[0], "link", "add", "wire", "type", "veth", "peer", "wire", "netns", names[1])
        for name, address in zip(names, ADDRESSES, strict=True):
            ip("-n", name, "address", "add", f"{address}/30", "dev", "wire")
            for link in ("lo", "wire"):
                ip("-n", name, "link", "set", link, "up")
        yield names
    finally:
        for name in names:
            subprocess.run(["ip", "netns", "delete", name], capture_output=True)


@pytest.mark.slow
def test_a_lost_host_stops_the_other_which_says_why_and_the_run_resumes(hosts, tmp_path):
    def start(rank, *arguments):
        (folder := tmp_path / str(rank)).mkdir(exist_ok=True)
        command = [
            "ip",
            "netns",
            "exec",
            hosts[rank],
            sys.executable,
            "-m",
            "torch.distributed.run",
        ]
        command += ["--nnodes=2", "--nproc-per-node=1", f"--node-rank={rank}"]
        command += [f"--master-addr={ADDRESSES[0]}", script, "train", *arguments, "--out=run"]
        environment = os.environ | {"GLOO_SOCKET_IFNAME": "wire"}
        with open(folder / "log", "w") as log:
            started.append(subprocess.Popen(command, cwd=folder, env=environment, stderr=log))
        return started[-1]

    (script := tmp_path / "host.py").write_text(SHORTER_WAIT)
    run, started = tmp_path / "0" / "run", []
    try:
        both = [start(rank, "quick", *TINY, "steps=1e9") for rank in range(2)]
        while len(checkpoints(run)) < 3:
            assert both[0].poll() is None
            time.sleep(0.1)
        ip("-n", hosts[1], "link", "set", "wire", "down")
        assert [host.wait(100) for host in both] == [1, 1]
        for rank in range(2):
            assert "has not answered for 10 s" in (tmp_path / str(rank) / "log").read_text()

        ip("-n", hosts[1], "link", "set", "wire", "up")
        steps = latest_header(run).steps + 2000
        both = [start(rank, "run", f"steps={steps}", "--resume") for rank in range(2)]
        assert [host.wait(200) for host in both] == [0, 0]
        assert latest_header(run).steps >= steps
    finally:
        for process in started:
            process.terminate()
