"""Users' own players are easy to debug, and never outlive their tournament."""

import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from doublecross.arena import tournament
from doublecross.envs import make_board


@pytest.fixture
def write_player(tmp_path, monkeypatch):
    def write(*body):
        lines = "import ctypes, os, sys, time", "class Mine:", "    def act(self, seen):"
        Path("mine.py").write_text("\n".join([*lines, *(" " * 8 + line for line in body)]))
        return "python:mine.Mine"

    monkeypatch.chdir(tmp_path)
    return write


def forfeits(player):
    summary = tournament([player, "random"], board=make_board("1x2"), games=1).summary
    return [forfeit["reason"] for forfeit in summary["forfeits"]]


def test_what_a_player_prints_appears_under_its_name(write_player, capsys):
    body = "print('out')", "print('err', file=sys.stderr)", "return seen['action_mask'].argmax()"
    assert forfeits(write_player(*body)) == []
    assert "[mine.Mine] out\n[mine.Mine] err\n" in capsys.readouterr().err


def test_a_segfault_is_called_one(write_player, capsys):
    (reason,) = forfeits(write_player("print('all is well')", "ctypes.string_at(0)"))
    assert "killed by SIGSEGV" in reason
    assert "all is well" not in reason
    assert 'mine.py", line 5 in act' in capsys.readouterr().err


def test_a_tensor_is_a_line(write_player):
    body = "import torch", "return torch.tensor(seen['action_mask']).argmax(keepdim=True)"
    assert forfeits(write_player(*body)) == []


def test_killing_a_tournament_ends_its_players(write_player):
    player = write_player("print(os.getpid())", "time.sleep(100)")
    command = [sys.executable, "-m", "doublecross.cli", "tournament", player, "random"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as owner:
        thinker = psutil.Process(int(owner.stderr.readline().split()[1]))
        owner.kill()

    def alive():
        try:
            return thinker.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    deadline = time.monotonic() + 30
    while alive():
        assert time.monotonic() < deadline
        time.sleep(0.02)
