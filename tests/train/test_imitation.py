"""Learning from records and datasets, and from a network that was trained elsewhere."""

import json

import numpy as np
import pytest
import torch
from paths import RECORDS
from training import BRIEF, Table, ending

from doublecross.agents import load, save
from doublecross.arena import play_match, tournament
from doublecross.envs import InputError, Position, Record, make_board
from doublecross.envs.rules import Games
from doublecross.train import export, load_config, train
from doublecross.train.data.recorded import Recorded, read_data
from doublecross.train.run.curves import read_curves
from doublecross.train.supervision.dataset import make_dataset


def config(*files, board="3x3", **imitation):
    keys = {"algorithm": "imitation", "data": list(files), "imitation": imitation}
    return keys | {"board": board, "steps": 20_000, "report": {"games": 0}}


def all_rows(fields):
    (file,) = read_data(load_config(fields))
    return file.rows(np.arange(len(file)))


@pytest.fixture(scope="module")
def cup(tmp_path_factory):
    tournament(
        ["greedy", "random"], board="3x3", games=200, out=(out := tmp_path_factory.mktemp("cup"))
    )
    return out / "games.jsonl"


def test_the_rows_of_one_game_by_hand():
    rows = all_rows(config(RECORDS / "amdw.pos", board="1x2"))
    assert rows.policy.argmax(1).tolist() == [1, 4, 0, 2, 5, 6, 3]
    assert rows.to_play.tolist() == [0, 1, 0, 1, 0, 0, 1]
    # It is drawn. The first player takes a box with the fifth line, and the other has the last.
    assert (rows.returns.tolist(), rows.margin_returns.tolist()) == ([0] * 7, [0] * 5 + [-1, 1])


def test_only_the_chosen_players_own_moves_are_copied(cup, tmp_path):
    everyone, greedy = all_rows(config(cup)), all_rows(config(cup, players="Greedy"))
    assert (len(everyone), everyone.drawn.sum(1).min()) == (200 * 22, 2)
    chances = load("greedy", "3x3").probabilities(games_of(greedy))
    assert (chances * greedy.policy).sum(1).all()
    assert all_rows(config(cup, winners_only=True)).returns.min() == 1

    # Release 0.3.0 gave the opening's length only in the results.
    old = (json.loads(row) | {"version": 1} for row in cup.read_text().splitlines())
    rows = (json.dumps({k: v for k, v in game.items() if k != "opening"}) for game in old)
    (tmp_path / "games.jsonl").write_text("\n".join(rows))
    assert len(all_rows(config(tmp_path / "games.jsonl"))) == 200 * 24
    (tmp_path / "results.json").write_bytes(cup.with_name("results.json").read_bytes())
    assert len(all_rows(config(tmp_path / "games.jsonl"))) == 200 * 22


def games_of(rows):
    return Games.of(rows.positions(make_board("3x3")))


def test_a_datasets_best_lines_are_copied(tmp_path):
    np.savez(tmp_path / "d.npz", **(data := make_dataset("3x3", 50, largest=8)))
    rows = all_rows(config(tmp_path / "d.npz"))
    best = data["margins"].max(1)
    assert (rows.policy * data["margins"]).sum(1) == pytest.approx(best, abs=1e-4)
    assert (rows.lead.tolist(), rows.returns.tolist()) == (
        data["lead"].tolist(),
        np.sign(best).tolist(),
    )


def test_a_clone_learns_resumes_exactly_and_can_be_fine_tuned(cup, tmp_path, capsys):
    fields = config(cup, players=["greedy"])
    train(fields, tmp_path / "clone")
    assert "Learns from: imitation of greedy in" in capsys.readouterr().err
    match = play_match(load(tmp_path / "clone", seed=0), load("random", "3x3", 1), 200)
    assert match.points.mean() > 0.9
    train(
        fields, tmp_path / "cut", callbacks=[lambda update: update.updates == 3 and update.stop()]
    )
    train(tmp_path / "cut", tmp_path / "cut", resume=True)
    assert ending(tmp_path / "cut") == ending(tmp_path / "clone")
    assert train({"board": "3x3", "init_from": tmp_path / "clone"}, tmp_path / "tuned", BRIEF).steps


def test_what_does_not_fit_the_run_is_refused_by_name(cup, tmp_path):
    other = Record.of(Position("3x3", [0], misere=True)).to_json()
    (tmp_path / "mixed.jsonl").write_text(cup.read_text() + other)
    np.savez(tmp_path / "d.npz", **make_dataset("2x2", 5))
    (tmp_path / "bad.npz").write_text("no")
    for fields, cause in [
        (config(tmp_path / "mixed.jsonl"), "game 201 of .*mixed.jsonl is on 3x3, misère"),
        (config(cup, RECORDS / "littlegolem.txt"), "littlegolem.txt is on 2x2"),
        (config(tmp_path / "d.npz"), "d.npz is on 2x2"),
        (config(tmp_path / "bad.npz"), "bad.npz cannot be read as a dataset"),
        (config(cup, players="gredy"), "Did you mean 'greedy'"),
        (config(), "imitation needs data"),
        (config(cup) | {"algorithm": "ppo"}, "data: this has no effect"),
        (config(cup) | {"teacher": "solver"}, "imitation plays no games"),
    ]:
        with pytest.raises(InputError, match=cause):
            train(fields, tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_a_saved_network_plays_starts_a_run_and_gives_tiers(tmp_path):
    network = load("hard", "2x2").network
    save(network, file := tmp_path / "mine.safetensors", board="2x2", prune=True)
    assert play_match(load(file, seed=0), load("random", "2x2", 0), 100).points.mean() > 0.8
    train({"board": "2x2", "init_from": file}, tmp_path / "run", BRIEF)
    tiers = export(file, tmp_path / "tiers", games=10, onnx=False).tiers
    assert tiers["hard"].card["learns_from"] == "It was trained elsewhere."

    save(own := Table(), file, "2x2", plays="sampling")
    player = load(file, network=Table)
    assert (player.sampling.temperature, torch.equal(player.network.logits, own.logits)) == (
        1,
        True,
    )
    with pytest.raises(InputError, match="fails on 2x2"):
        save(torch.nn.Linear(3, 3), file, "2x2")


def test_some_games_are_held_out_for_curves_of_their_own(cup, tmp_path):
    recorded = Recorded(load_config(config(cup, validation=0.25)), np.random.default_rng(0))
    assert len({*recorded.files[0].games[recorded.training[0]]}) == 150
    train(config(cup, players="greedy"), tmp_path)
    _, losses = read_curves(tmp_path)["validation/policy_loss"]
    assert losses[-1] < losses[0]


def test_a_resigned_game_has_a_winner(tmp_path):
    (path := tmp_path / "game.txt").write_text('[Size "3"]\n;b[haa];r[hab];b[hac];r[resign]')
    rows = all_rows(config(path, winners_only=True))
    assert (rows.policy.argmax(1).tolist(), rows.returns.tolist()) == ([0, 2], [1, 1])
    assert (rows.decided.all(), rows.finished.any()) == (True, False)


def test_a_text_dataset_is_named_as_one(command, tmp_path):
    command("dataset", "--board=3x3", "--count=3", "--out", tmp_path / "d.jsonl")
    with pytest.raises(InputError, match=r"text dataset.*\.npz"):
        all_rows(config(tmp_path / "d.jsonl"))
