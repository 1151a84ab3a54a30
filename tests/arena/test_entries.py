"""A class's tournament, with folders as students hand them in."""

import json
import pickle
import subprocess
import sys

import numpy as np
import psutil
import pytest

from doublecross.agents import load
from doublecross.arena import play_match, tournament
from doublecross.envs import InputError

pytestmark = pytest.mark.slow  # each starts several interpreters

ENTRY = """
import numpy as np
import helper

class Agent:
    def act(self, observation):
        return helper.best(np.load("weights.npy") * observation["action_mask"])
"""


def test_a_class_enters_by_folder_and_a_broken_entry_only_forfeits(command, tmp_path):
    for name in ("ann", "bo", "Cy Ng", "__pycache__"):
        (tmp_path / "class" / name).mkdir(parents=True)
    ann = tmp_path / "class" / "ann"
    (ann / "agent.py").write_text(ENTRY)
    (ann / "helper.py").write_text("def best(scores):\n    return scores.argmax()\n")
    np.save(ann / "weights.npy", np.arange(1, 13))
    (tmp_path / "class" / "bo" / "agent.py").write_text("import not_installed\n")
    options = "--entries", tmp_path / "class", "--board=2x2", "--games=4", "--out", tmp_path / "out"
    status, out, err = command("tournament", "random", *options)
    assert (status, (out + err).count("No module named 'not_installed'")) == (0, 1)
    assert ("bo could not start" in out, "There is no agent.py" in err) == (True, True)
    summary = json.loads((tmp_path / "out" / "results.json").read_text())
    assert {player["name"] for player in summary["players"]} == {"random", "ann", "bo", "Cy Ng"}
    assert {forfeit["player"] for forfeit in summary["forfeits"]} == {"bo", "Cy Ng"}
    assert "agent.py, line 1" in summary["errors"]["bo"]
    assert {p["score"] for p in summary["pairs"] if {p["a"], p["b"]} == {"ann", "bo"}} == {1}
    alone = tournament(
        ["random"], entries=tmp_path / "class" / "Cy Ng" / ".." / "ann", board="2x2", games=2
    )
    assert (alone.names, alone.summary["forfeits"]) == (["random", "ann"], [])


def hand_in(folder, move="pass", top="", name="agent.py"):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(
        f"import os, sys, time\n{top}\nclass Agent:\n    def act(self, seen):\n"
        f"        mask = seen['action_mask']\n        {move}\n        return mask.argmax()\n"
    )
    return f"entry:{folder}"


def test_a_folder_plays_whatever_its_name_and_however_it_was_unzipped(tmp_path):
    bo = "bo" if sys.platform == "win32" else "bo "  # Windows drops such a space
    for place in ("_d", bo, "cy/cy", "cy/__MACOSX/cy", "two/a", "two/b"):
        hand_in(tmp_path / place, name="Agent.py" if place == "_d" else "agent.py")
    (tmp_path / "__MACOSX").mkdir()
    (tmp_path / "late.zip").touch()
    with pytest.warns(UserWarning, match="late.zip|two") as warned:
        summary = tournament([], entries=tmp_path, board="1x2", games=2).summary
    assert {player["name"] for player in summary["players"]} == {"_d", bo, "cy", "two"}
    assert {forfeit["player"] for forfeit in summary["forfeits"]} == {"two"}
    assert "both a/agent.py and b/agent.py" in summary["errors"]["two"].replace("\\", "/")
    assert "late.zip is left out" in str(warned[0].message)


def test_an_entry_runs_as_its_own_script_would(tmp_path, capsys):
    top = (
        "import argparse, pickle\nargparse.ArgumentParser().parse_args()\nclass Model: ...\n"
        "if __name__ == '__main__':\n    pickle.dump(Model(), open('model.pkl', 'wb'))\n"
        "model = pickle.load(open('model.pkl', 'rb'))"
    )
    entry = hand_in(tmp_path, r"print('\x1b[2J\x1b[31mred\x07')", top)
    subprocess.run([sys.executable, "agent.py"], cwd=tmp_path, check=True)
    assert tournament([entry, "random"], board="1x2", games=1).summary["forfeits"] == []
    assert f"[{tmp_path}] red\n" in capsys.readouterr().err


@pytest.mark.parametrize("when", ["top", "move"])
def test_a_pickle_of_a_class_that_is_nowhere_gets_advice(when, tmp_path):
    code = "__import__('pickle').load(open('model.pkl', 'rb'))"
    entry = hand_in(tmp_path, **{when: code})
    (tmp_path / "model.pkl").write_bytes(pickle.GLOBAL + b"__main__\nLost\n" + pickle.STOP)
    player = load(entry, "1x2")
    said = player.error or play_match(player, load("random", "1x2"), 1).forfeits[0]
    assert "a script that defined Lost. Define or import that class in agent.py" in said


def test_an_entry_that_draws_from_torch_repeats_its_games(tmp_path):
    move = "return (torch.rand(12) * liking * torch.tensor(mask)).argmax()"
    entry = hand_in(tmp_path, move, "import torch\nliking = torch.rand(12) + 0.1")
    first, again = ([*tournament([entry, "random"], board="2x2", games=6).records()] for _ in "12")
    assert first == again
    assert len({record.moves for record in first}) == 6


def test_a_first_move_and_a_restart_are_no_thinking(tmp_path):
    move = "time.sleep(1.5 * (not moves)); moves.append(1); assert len(moves) < 12"
    player = load(hand_in(tmp_path, move, "moves = []"), "2x2", move_seconds=1)
    match = play_match(player, load("random", "2x2", 0), 3)
    assert list(match.forfeits.values()) == ["crashed: AssertionError"]
    assert match.seconds[0] < player.starting_seconds - 3


def test_a_hang_gets_the_time_to_start_only_once(tmp_path, monkeypatch):
    player = load(hand_in(tmp_path, "time.sleep(99)"), "1x2", move_seconds=0.25)
    monkeypatch.setattr("doublecross.agents.external.players.START_SECONDS", 1)
    first = play_match(player, load("random", "1x2"), 1).forfeits[0]
    monkeypatch.undo()
    second = play_match(player, load("random", "1x2"), 1).forfeits[0]
    assert (first, second) == ("gave no answer within 1.25 s", "gave no answer within 0.25 s")


def test_an_illegal_move_keeps_its_process(tmp_path, capsys):
    entry = hand_in(tmp_path, "print(os.getpid()); return None")
    assert len(tournament([entry, "random"], board="1x2", games=4).summary["forfeits"]) == 4
    assert len(set(capsys.readouterr().err.splitlines())) == 1


def test_a_large_class_has_only_a_few_processes_and_the_same_games(tmp_path, monkeypatch):
    def count(*_):
        started = set(psutil.Process().children()) - before
        alive.append(sum("host" in " ".join(child.cmdline()[-3:]) for child in started))

    def play():
        return [
            *tournament([], entries=tmp_path, board="1x2", games=2, on_progress=count).records()
        ]

    before, alive = set(psutil.Process().children()), []
    for name in "abcd":
        hand_in(tmp_path / name, "return random.choice(mask.nonzero()[0])", "import random")
    games = play()
    monkeypatch.setattr("doublecross.arena.schedule._AWAKE", 2)
    assert (max(alive), alive.clear(), play(), max(alive)) == (4, None, games, 3)


class TestResuming:
    @pytest.fixture
    def play(self, tmp_path):
        def stop(done, _):
            if done >= 4:
                raise KeyboardInterrupt

        def play(on_progress=None):
            options = {"board": "1x2", "games": 2, "out": tmp_path / "out", "resume": True}
            return tournament(
                [entry, "random", "greedy", "careless"],
                **options,
                on_progress=on_progress,
                opening=0,
            )

        move = "open('debug.txt', 'a').write('x'); return mask.nonzero()[0][choice]"
        entry = hand_in(tmp_path / "ann", move, "choice = int(open('model/weights.txt').read())")
        (tmp_path / "ann" / "debug.txt").write_text("from a trial")
        (tmp_path / "ann" / "model").mkdir()
        (tmp_path / "ann" / "model" / "weights.txt").write_text("0")
        with pytest.raises(KeyboardInterrupt):
            play(stop)
        return play

    @pytest.mark.filterwarnings("error")
    def test_what_an_entry_writes_is_no_change(self, play, tmp_path):
        stored = (tmp_path / "out" / "journal.jsonl").read_text()
        assert play().summary["games"] == play().summary["games"] == 12
        assert (tmp_path / "out" / "journal.jsonl").read_text().startswith(stored)

    def test_a_changed_entry_plays_all_its_games_again(self, play, tmp_path):
        stored = (tmp_path / "out" / "journal.jsonl").read_text()
        (tmp_path / "ann" / "model" / "weights.txt").write_text("-1")
        with pytest.warns(UserWarning, match="model/weights.txt has changed.*plays again"):
            records = list(play().records())
        assert [r.moves[0] for r in records if r.players[0] == "ann"] == [6, 6, 6]
        assert (tmp_path / "out" / "journal.1.jsonl").read_text() == stored


def test_an_entry_that_changes_between_its_processes_stops_the_games(tmp_path):
    player = load(hand_in(tmp_path), "1x2")
    player.close()
    hand_in(tmp_path, "return 3")
    with pytest.raises(InputError, match=r"agent\.py has changed since this player first started"):
        play_match(player, load("random", "1x2"), 1)
