"""Resuming a tournament whose files were replaced, moved or damaged."""

import json
import shutil
from pathlib import Path

import pytest

from doublecross.agents import Mixture, load
from doublecross.agents.checkpoints import DamagedCheckpointWarning, checkpoints
from doublecross.arena import load_tournament, tournament
from doublecross.envs import InputError


@pytest.mark.parametrize("kind", ["weights", "code", "helper", "data"])
def test_a_tournament_refuses_a_player_that_was_replaced(kind, trained, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    code = "class Mine:\n    def act(self, seen):\n        return seen['action_mask'].argmax()\n"
    path, name, before, after = {
        "weights": (
            "a.safetensors",
            "a.safetensors",
            *map(Path.read_bytes, checkpoints(trained)[-2:]),
        ),
        "code": ("mine.py", "python:mine.Mine", code.encode(), code.encode() + b"x = 1"),
        "helper": ("helper.py", "python:mine.Mine", b"", b"x = 1"),
        "data": ("data.txt", "python:mine.Mine", b"1", b"2"),
    }[kind]
    Path("helper.py").touch()
    Path("data.txt").touch()
    Path("mine.py").write_text(
        f"import helper\nopen('data.txt')\nopen('out.txt', 'a').write('x')\n{code}"
    )
    settings = {"board": "3x3", "games": 2, "out": "out", "resume": True}
    Path(path).write_bytes(before)
    for _ in range(2):
        tournament([name, "random"], **settings)
    Path(path).write_bytes(after)
    with pytest.raises(InputError, match=f"{path} has changed since"):
        tournament([name, "random"], **settings)


def other_margins(row):
    leg = json.loads(row)
    leg["match"]["margins"][0] += 2
    return json.dumps(leg)


@pytest.mark.parametrize(
    "damage", [lambda row: row[:50], lambda _: "{}", lambda _: "[1]", other_margins]
)
def test_a_damaged_row_of_a_journal_is_named_and_its_remedy_works(damage, tmp_path):
    def play():
        field = ["random", "greedy", "careless"]
        return tournament(field, board="3x3", games=4, out=tmp_path, resume=True).summary["pairs"]

    pairs, journal = play(), tmp_path / "journal.jsonl"
    header, first, *rest = journal.read_text().splitlines()
    journal.write_text("\n".join([header, damage(first), *rest, ""]))
    with pytest.raises(InputError, match=r"Line 2 of .* is damaged\. Delete that line"):
        play()
    journal.write_text("\n".join([header, *rest, "", " ", ""]))
    assert play() == play() == pairs


def test_a_damaged_checkpoint_is_left_out_of_a_tournament(trained, tmp_path):
    run = shutil.copytree(trained, tmp_path / "run")
    checkpoints(run)[1].write_bytes(b"")
    with pytest.warns(DamagedCheckpointWarning, match=checkpoints(run)[1].name):
        summary = tournament([run], checkpoints=True, games=2).summary
    assert len(summary["players"]) == len(checkpoints(run)) - 1


def test_a_tournament_goes_on_after_its_players_have_moved(trained, tmp_path):
    def play(folder, options=""):
        players = [f"{folder}/a.safetensors{options}", "random"]
        return tournament(players, games=2, out=folder / "cup", resume=True)

    (tmp_path / "old").mkdir()
    shutil.copy(checkpoints(trained)[-1], tmp_path / "old" / "a.safetensors")
    moves = [record.moves for record in play(tmp_path / "old").records()]
    new = (tmp_path / "old").rename(tmp_path / "new")
    assert [record.moves for record in play(new).records()] == moves
    with pytest.raises(InputError, match="other checkpoints or players"):
        play(new, ":temperature=1")
    shutil.copy(checkpoints(trained)[0], new / "a.safetensors")
    with pytest.raises(InputError, match="other checkpoints or players"):
        play(new)


def test_a_stored_name_with_an_old_option_is_respelt_and_a_new_one_is_refused(tmp_path):
    (tmp_path / "cup.yaml").write_text("players: ['Solver:nodes=9, lines=6', greedy]")
    assert load_tournament(tmp_path / "cup.yaml").players[0] == "Solver:nodes=9, exact_from=6"
    with pytest.raises(InputError, match="option of solver 'lines'"):
        tournament(["solver:lines=6", "greedy"])


@pytest.mark.parametrize("finished", [False, True])
def test_a_shipped_tier_that_has_changed_never_shares_a_rating(finished, tmp_path):
    def play():
        return tournament(
            ["hard", "random", "greedy"], board="2x2", games=2, out=tmp_path, resume=True
        )

    play()
    header, *rows = (journal := tmp_path / "journal.jsonl").read_text().splitlines()
    header = json.loads(header) | {"version": 2, "sources": [{"hard": "0" * 64}, {}, {}]}
    rows = [json.loads(row) for row in (rows if finished else rows[::2])]
    rows = [row | {"mistakes": [[0, 7], [0, 7]]} for row in rows]  # a mark on each stored game
    journal.write_text("".join(json.dumps(row) + "\n" for row in (header, *rows)))
    with pytest.warns(
        UserWarning, match="earlier one played all" if finished else "hard plays again"
    ):
        stored = [leg.mistakes[0][1] == 7 for leg in play().legs]
    assert stored == [finished, finished, True]


def test_another_mixture_or_another_folder_is_named_as_such(tmp_path):
    def play(out, *members):
        players = {"mix": Mixture(members, board="2x2"), "other": "random"}
        tournament(players, games=24, out=out, resume=True)

    play(tmp_path / "cup", "greedy", "random")
    with pytest.raises(InputError, match="other checkpoints or players"):
        play(tmp_path / "cup", "greedy", "solver")
    with pytest.raises(InputError, match="holds no tournament to resume"):
        play(tmp_path, "greedy")


def test_solvers_that_wait_their_turn_hold_no_table():
    players = {f"{k}": load("solver:nodes=2000", "4x4") for k in range(3)}
    tournament(players, games=2)
    assert not any(player.solver._table.any() for player in players.values())
    assert load("solver", "2x2").solver._table.nbytes < 1 << 20
