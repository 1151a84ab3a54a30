import json
import re
import subprocess
import sys
import urllib.request

import pytest

from doublecross.envs import Position, Record


def test_tournament(command):
    status, out, _ = command(
        "tournament", "greedy", "random", "--board", "tri3", "--games", 10, "--json"
    )
    result = json.loads(out)
    assert (status, result["board"]) == (0, "tri3")
    assert {"name", "elo", "elo_low", "elo_high"} <= result["players"][0].keys()
    (pair,) = result["pairs"]
    assert (pair["a"], pair["b"], pair["wins"] + pair["draws"] + pair["losses"]) == (
        "greedy",
        "random",
        10,
    )
    status, out, _ = command("tournament", "--config", "bots", "--games", 10, "--no-extra-turn")
    assert out.startswith("5x5, no extra turn: 100 games")
    assert (
        "doublecross is stronger than greedy"
        in command("tournament", "doublecross", "greedy", "--sequential")[1]
    )


def test_solve(command):
    arguments = "solve", "--board", "1x3", "--moves", "0,1,2,3,4,5"
    result = json.loads(command(*arguments, "--json")[1])
    assert (result["margin"], result["best"], result["long_chains"]) == (-3, [6, 7, 8, 9], 1)
    out = command(*arguments)[1]
    assert re.search(r"-3 +-3 +-3 +-3", out)
    assert "A loses, with a final margin of -3" in out
    assert "A wants an even number of long chains" in out
    assert (
        json.loads(command("solve", "--board=1x3", "--position=1111110000", "--json")[1]) == result
    )


def test_solve_says_when_it_cannot(command):
    status, out, _ = command("solve", "--nodes", 100)
    assert status == 1
    assert "Not solved" in out


def test_solve_reviews_a_record(command, tmp_path):
    # Ann is offered a chain of three, and declines it all.
    Record.of(Position("1x3", [0, 1, 2, 3, 4, 5, 6, 9, 7, 8]), ("Bo", "Ann")).save(
        tmp_path / "g.json"
    )
    out = command("solve", "--record", tmp_path / "g.json")[1]
    assert "Move 8: Ann drew d1-d2, +3 to -3  <- threw away a win" in out


def test_train_resumes_by_its_folder(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert command("train", "quick", "steps=100", "rollout.games=8", "report.games=2")[0] == 0
    status, out, err = command("train", "runs/quick", "steps=500", "--resume")
    assert status == 0
    assert re.search(r"Trained for [56]\d\d steps", out)
    assert "against doublecross" in err
    assert command("plot", "runs")[:2] == (0, "Wrote curves.png\n")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("train quik", "Did you mean 'quick'"),
        ("train quick stepz=1", "Did you mean 'steps'"),
        ("train quick init_from=nowhere", "init_from"),
        ("train quick --out file", "is a file"),
        ("watch nowhere", "no folder"),
        ("plot .", "no run"),
        ("export nowhere --out x", "no run"),
        ("export . --out x", "no checkpoints"),
        ("tournament greedy", "two players"),
        ("tournament greedy file", "not a safetensors file"),
        ("tournament greedy random --games 0", "games"),
        ("tournament greedy random --board 99x99", "out of range"),
        ("tournament greedy random --resume", "--out"),
        ("tournament greedy random --out file/x", "Not a directory"),
        ("solve --board 2x2 --moves 1,1", "Move 2"),
        ("solve --seconds 0", "above zero"),
        ("solve --record file", "not valid JSON"),
        ("play nowhere --no-browser", "neither a player nor a path"),
        ("play --results file --no-browser", "--results"),
    ],
)
def test_a_mistake_ends_with_status_2_and_its_cause(
    arguments, cause, command, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "file").write_text("some notes")
    status, out, err = command(*arguments.split())
    assert (status, out) == (2, "")
    assert cause in err
    assert [path.name for path in tmp_path.iterdir()] == ["file"]


def test_watch_serves_the_run(trained):
    arguments = [sys.executable, "-u", "-m", "doublecross.cli", "watch", trained, "--port=0"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True) as process:
        try:
            address = re.search(r"http://127\.0\.0\.1:\d+/", process.stdout.readline())[0]
            with urllib.request.urlopen(f"{address}data/environment") as reply:
                assert json.load(reply)["data_location"] == str(trained)
        finally:
            process.kill()
