"""Users' own players are easy to debug, and never outlive their tournament."""

import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from doublecross.agents import load
from doublecross.arena import tournament
from doublecross.envs import InputError, make_board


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


def test_a_player_may_print_what_the_code_page_lacks(write_player, capsys, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    assert forfeits(write_player("print('\\u2192')", "return seen['action_mask'].argmax()")) == []
    assert "[mine.Mine] →" in capsys.readouterr().err


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such signal")
def test_a_segfault_is_called_one(write_player, capsys):
    (reason,) = forfeits(write_player("print('all is well')", "ctypes.string_at(0)"))
    assert "killed by SIGSEGV" in reason
    assert "all is well" not in reason
    assert 'mine.py", line 5 in act' in capsys.readouterr().err


def test_a_tensor_is_a_line(write_player):
    pytest.importorskip("torch")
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


class Lowest:
    observation_layout = "planes"

    def act(self, seen):
        assert seen["observation"].shape == (5, 5, 5)
        return seen["action_mask"].argmax()


def test_objects_play_under_the_names_that_they_are_given(tmp_path):
    class Stubborn:
        def act(self, seen):
            return 0

    players = {"mine": Lowest(), "=bot": load("greedy", "2x2"), "bad": Stubborn(), "dice": "random"}
    summary = tournament(players, games=4, out=tmp_path).summary
    assert {player["name"] for player in summary["players"]} == players.keys()
    assert {forfeit["player"] for forfeit in summary["forfeits"]} == {"bad"}
    assert summary["board"] == "2x2"
    names = tournament([Lowest(), Lowest(), "random"], board="2x2", games=2).names
    assert names == ["Lowest", "Lowest #2", "random"]
    with pytest.raises(InputError, match="an object with act"):
        tournament([object(), "random"])


def test_a_python_player_takes_options_and_a_layout(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("picky.py").write_text(
        "class Picky:\n"
        "    def __init__(self, path, rate):\n"
        "        assert (path, rate) == ('C:/a.zip', 0.0003)\n"
        "    def act(self, seen):\n"
        "        assert seen['observation'].dtype == 'float32'\n"
        "        return seen['action_mask'].argmax()\n"
    )
    assert forfeits("python:picky.Picky:path=C:/a.zip,rate=3e-4,observation=chains") == []
    with pytest.raises(InputError, match="Did you mean 'rate'"):
        forfeits("python:picky.Picky:path=a,rat=1")
