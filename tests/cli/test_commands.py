import json
import re
import subprocess
import sys
import time
import urllib.request

import pytest
import typer

from doublecross.agents import load
from doublecross.agents.names import shipped_tier
from doublecross.agents.solver import batch
from doublecross.arena import tournament
from doublecross.arena.entrants import short_names
from doublecross.cli.main import app
from doublecross.core.shell import split_command
from doublecross.envs import Position, Record, make_board
from doublecross.train import load_config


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
    status, out, _ = command(
        "tournament", "--config", "ladder", "greedy", "random", "--games", 10, "--no-extra-turn"
    )
    assert out.startswith("5x5, no extra turn: 10 games")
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
    by_string = json.loads(command("solve", "--board=1x3", "--position=1111110000", "--json")[1])
    assert by_string == result


def test_solve_invents_no_score_and_no_mover_for_a_string(command):
    arguments = "solve", "--board=2x2", "--position=111100111010"
    out = command(*arguments)[1]
    assert "only the remaining boxes, the margin for the mover is" in out
    assert "wins" not in out
    assert "loses" not in out
    rest = json.loads(command(*arguments, "--json")[1])
    assert (rest["score"], rest["to_play"], rest["outcome"]) == (None, None, None)
    for score, mover, lead in (("2:0", "A", 2), ("2:0", "b", -2), ("1-1", "B", 0)):
        found = json.loads(command(*arguments, "--score", score, "--to-play", mover, "--json")[1])
        assert found["margin"] == lead + rest["margin"]
    assert "2 closed boxes" in command(*arguments, "--score=2:1", "--to-play=A")[2]
    assert "--to-play" in command(*arguments, "--score=2:0")[2]


@pytest.fixture
def compiling_takes_an_hour(monkeypatch):
    now, solve_batch, compiled = time.monotonic, batch.solve_batch, []

    def slow_at_first(*arguments, **keywords):
        compiled.append(True)
        solve_batch(*arguments, **keywords)

    monkeypatch.setattr(batch, "solve_batch", slow_at_first)
    monkeypatch.setattr(time, "monotonic", lambda: now() + 3600 * bool(compiled))


def test_compiling_is_not_charged_to_solve(command, compiling_takes_an_hour):
    status, out, _ = command("solve", "--board=2x2", "--seconds=5", "--json")
    assert (status, len(json.loads(out)["values"])) == (0, 12)


def test_compiling_is_not_charged_to_the_experts_first_move(compiling_takes_an_hour):
    expert = load("expert:seconds=20", "3x3", 0)
    expert.choose(Position("3x3", "a1-b1").games)
    assert expert.solver.nodes > 1000


def test_a_node_limit_covers_the_whole_command(command, tmp_path):
    (record,) = tournament(["greedy", "greedy"], games=1).records()
    record.save(tmp_path / "g.json")
    for what in (("--record", tmp_path / "g.json"), ("--board", "3x4")):
        assert (
            15_000
            < json.loads(command("solve", *what, "--nodes=20000", "--json")[1])["nodes"]
            <= 20_000
        )


def test_the_largest_table_is_cut_to_the_machine(command):
    assert command("solve", "--board=1x2", "--megabytes=65536")[0] == 0


def test_a_game_opens_from_a_list_of_any_length(command, tmp_path):
    line = Record.of(Position("1x1", [0, 1, 2, 3]), ("Bo", "Ann")).to_json().strip()
    with open(tmp_path / "games.jsonl", "w") as file:
        file.writelines([line + " " * 2**19 + "\n"] * 600)
    assert command("solve", "--record", tmp_path / "games.jsonl", "--game=600")[0] == 0


@pytest.mark.parametrize("name", ["", "train", "plot", "export", "tournament", "solve", "play"])
def test_help_shows_no_value_beside_a_flag(command, name):
    status, out, _ = command(*name.split(), "--help")
    assert (status, "--help" in out) == (0, True)
    assert "bool" not in out.lower()


def test_every_flag_has_a_spelling_that_torchrun_leaves_alone():
    from torch.distributed.run import get_args_parser

    def passed_on(flag):
        try:
            return (
                get_args_parser().parse_args(["-m", "ours", flag, "1"]).training_script_args[0]
                == flag
            )
        except SystemExit:
            return False

    commands = typer.main.get_command(app).commands
    for parameter in (*commands["train"].params, *commands["tournament"].params):
        assert any(map(passed_on, parameter.opts)), parameter.opts


@pytest.mark.slow
def test_the_next_command_can_be_pasted(command, tmp_path):
    run = tmp_path / "my run's #2"
    out = command("train", "quick", "steps=100", "rollout.games=8", "report.games=0", "--out", run)[
        1
    ]
    assert split_command(out.split("Next: ")[1])[2:] == [str(run), "--out", str(run / "tiers")]
    assert load_config("quick", [f"init_from={run}"]).init_from == str(run)


def test_tables_name_a_path_by_its_shortest_own_ending(command):
    names = [
        "runs/a/tiers/x.safetensors",
        "runs/b/tiers/x.safetensors",
        "runs/c",
        "runs/hard",
        "hard",
    ]
    short = ["a/tiers/x.safetensors", "b/tiers/x.safetensors", "c", "runs/hard", "hard"]
    assert list(short_names(names).values()) == short
    path = shipped_tier("easy", make_board("3x3"))
    out = command("tournament", path, "random", "--games=2")[1]
    assert path.name in out
    assert str(path.parent) not in out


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
    status, out, _ = command("train", "runs/quick", "steps=500", "--resume")
    assert status == 0
    assert re.search(r"Trained for [56]\d\d steps", out)
    assert "against doublecross" in out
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
        ("tournament greedy random --gauntlet true", "A flag takes no value"),
        ("solve --score 1:0", "go with --position"),
        ("plot . --out curves.txt", "picture format"),
        ("tournament greedy random --board 99x99", "out of range"),
        ("tournament greedy random --resume", "--out"),
        (
            "tournament greedy random --out file/x",
            "Check the path" if sys.platform == "win32" else "Not a directory",
        ),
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


@pytest.mark.parametrize("name", ["curves.png", "game.html", "data.npz"])
def test_no_command_replaces_a_file_unasked(name, command, trained, tmp_path):
    words = {
        "curves.png": ["plot", trained],
        "game.html": ["analyse", "--board=1x2", "--moves=0,1"],
        "data.npz": ["dataset", "--board=2x2", "--count=5"],
    }[name]
    (out := tmp_path / name).write_bytes(b"mine")
    status, _, error = command(*words, "--out", out)
    assert (status, "add --force to replace it" in error, out.read_bytes()) == (2, True, b"mine")
    assert command(*words, "--out", out, "--force")[0] == 0
    assert out.stat().st_size > 100


def test_escape_codes_in_a_name_never_reach_the_terminal(command, tmp_path):
    record = {"board": "1x1", "moves": [0, 1], "players": ["\x1b]0;A\x07", "\x1b[2JB"]}
    (tmp_path / "game.json").write_text(json.dumps(record))
    for arguments in ([tmp_path / "game.json"], [tmp_path / "\x1b[2J.json"]):
        _, out, err = command("analyse", *arguments, "--seconds=0.1")
        assert out + err
        assert "\x1b" not in out + err
