"""What users stored with a release still opens.

Each folder of `stored` was written by the release that it is named after: commits 0cb7d74, a653ca1,
96aaaa7 and cdd1afc. Commit b0f9143 wrote `version-2.safetensors`. `answers.json` has what they made
of it.
"""

import copy
import functools
import json
import runpy
import shutil
from pathlib import Path

import numpy as np
import onnxruntime
import paths
import pytest
import torch

from doublecross.agents import Mixture, Solver, load
from doublecross.agents.checkpoints import checkpoints
from doublecross.agents.network import predict
from doublecross.agents.network.weights import read_weights
from doublecross.agents.solver import book
from doublecross.arena import load_tournament, tournament
from doublecross.envs import InputError, Position, Record
from doublecross.envs.features import Features, encode
from doublecross.envs.rules import Positions
from doublecross.play.computer import Computer
from doublecross.play.lobby import Lobby
from doublecross.play.results import Results
from doublecross.train import TrainConfig, export, load_config, train
from doublecross.train.config.idle import idle_keys
from doublecross.train.config.migrations import current_key
from doublecross.train.loop import Trainer
from doublecross.train.run.curves import read_curves
from doublecross.train.run.state import join, split
from doublecross.train.sweeps import sweep

FOLDERS = STORED, SECOND, THIRD, FOURTH = [paths.STORED / f"0.{k}.0" for k in range(1, 5)]
ANSWERS, SECOND_ANSWERS, THIRD_ANSWERS, FOURTH_ANSWERS = (
    json.loads((folder / "answers.json").read_text()) for folder in FOLDERS
)


def changes(old, new, path=""):
    """The keys of `old` that `new` has lost or changed. A config's are taken as now spelt."""
    if isinstance(new, TrainConfig):
        fields = new.model_dump(mode="json")
        flat = {
            f"{key}.{inner}".strip("."): x
            for key, value in old.items()
            for inner, x in (value.items() if isinstance(value, dict) else [("", value)])
        }
        now = {k: functools.reduce(dict.get, current_key(k).split("."), fields) for k in flat}
        free = {"version", *idle_keys(new, new.algorithm)}
        return [key for key in flat if flat[key] != now[key] and current_key(key) not in free]
    if isinstance(old, dict):
        return [x for key in old for x in changes(old[key], new.get(key), f"{path}/{key}")]
    if isinstance(old, list) and old and isinstance(old[0], dict):
        return [x for pair in zip(old, new, strict=True) for x in changes(*pair, path)]
    return [] if old == new else [path]


def as_now_spelt(overrides):
    return [current_key(key) + "=" + value for key, value in (x.split("=") for x in overrides)]


def copy_of(name, tmp_path):
    return shutil.copytree(STORED / name, tmp_path / name)


@pytest.mark.slow
def test_a_run_plots_and_exports(tmp_path, command):
    run = copy_of("run", tmp_path)
    assert changes(ANSWERS["config"], load_config(run)) == []
    assert command("plot", run, "--tag=losses/value_loss", "--out", tmp_path / "a.png")[0] == 0
    assert len(export(STORED / "run", tmp_path / "tiers", games=10, onnx=False).tiers) == 3


def test_a_tier_and_its_onnx_file_give_the_same_answers():
    position, player = Position("3x3", ANSWERS["moves"]), load(STORED / "easy.safetensors")
    features = encode(position.board, position.games.positions())
    by_torch = player.network(Features(*map(torch.from_numpy, features)))
    by_onnx = onnxruntime.InferenceSession(STORED / "easy.onnx").run(None, features._asdict())
    for logits, value in (by_onnx, [tensor.detach().numpy() for tensor in by_torch]):
        np.testing.assert_allclose(logits[0, position.legal], ANSWERS["logits"], atol=1e-4)
        assert value[0] == pytest.approx(ANSWERS["value"], abs=1e-4)
    assert changes(ANSWERS["sampling"], player.sampling.model_dump()) == []


def test_a_record_opens():
    record = Record.load(STORED / "game.json")
    assert (str(record.board), record.players) == ("2x2, misère, Icelandic start", ("Zoë", "张伟"))
    assert (record.moves, record.forfeit) == ((0, 7, 2), "张伟 ran out of time")


def test_a_tournament_resumes_to_the_results_that_it_had(tmp_path):
    folder, seen = copy_of("tournament", tmp_path), []
    config = load_tournament(STORED / "tournament.yaml")
    now = tournament(config, out=folder, resume=True, on_progress=lambda n, _: seen.append(n))
    then = json.loads((STORED / "tournament" / "results.json").read_text())
    assert set(seen) == {then["games"]}  # nothing was played again
    assert now.summary["pairs"] == then["pairs"]
    games = range(1, then["games"] + 1)
    records = [Record.load(STORED / "tournament" / "games.jsonl", game) for game in games]
    assert list(now.records()) == records


def test_a_stored_tournament_plays_its_missing_games_from_the_openings_that_it_had(tmp_path):
    journal = copy_of("tournament", tmp_path) / "journal.jsonl"
    header, _, *rest = journal.read_text().splitlines(keepends=True)
    journal.write_text("".join([header, *rest]))  # without greedy against random
    now = tournament(load_tournament(STORED / "tournament.yaml"), out=journal.parent, resume=True)
    then = [Record.load(STORED / "tournament" / "games.jsonl", game) for game in range(1, 5)]
    assert [r.moves[:2] for r in now.records()][:4] == [r.moves[:2] for r in then]


def test_browser_results_open_and_grow(tmp_path):
    results = Results(Path(shutil.copy(STORED / "browser.json", tmp_path)))
    results.add("hard", "4x4", "wins")
    assert results.rows == [
        {"opponent": "hard", "board": "4x4", "wins": 1, "draws": 1, "losses": 2},
        {"opponent": "easy", "board": "3x3, misère", "wins": 1, "draws": 0, "losses": 0},
    ]


RUNS = [
    STORED / "run",
    STORED.with_name("run-1"),
    *(SECOND / name for name in ("ppo", "alphazero")),
    *(THIRD / name for name in ("ppo", "alphazero", "best-response", "searching-exploiter")),
    *(FOURTH / name for name in ("ppo", "tuned")),
]


@pytest.mark.filterwarnings("ignore:.*searching exploiter")
@pytest.mark.parametrize("stored", RUNS, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_a_run_resumes_with_its_weights_optimisers_and_replay(stored, tmp_path, monkeypatch):
    def watch(trainer, updates, progress, step=Trainer.step):
        if updates and not restored:
            state = [trainer.network.state_dict(), trainer.learner.state(), trainer.state()]
            split(copy.deepcopy(state), restored)
        return step(trainer, updates, progress)

    run, restored = shutil.copytree(stored, tmp_path / "run"), {}
    weights = read_weights(checkpoints(run)[-1])
    then = join(weights.header.state, weights.state)
    plays = then["ranks"][0].get("plays") or [then["ranks"][0]["play"]]
    kept = [play.get(name) for play in plays for name in ("replay", "puzzles", "hard_examples")]
    wanted = [weights.network, then["learner"], [rows["drawn"] for rows in kept if rows]]
    split([wanted, [(play.get("weaknesses") or {}).get("found") for play in plays]], old := {})

    monkeypatch.setattr(Trainer, "step", watch)
    assert train(run, run, resume=True).steps >= load_config(run).steps
    now = {tensor.numpy().tobytes() for tensor in restored.values()}
    assert [name for name, x in old.items() if x.numpy().tobytes() not in now] == []


@pytest.mark.parametrize("algorithm", ["ppo", "alphazero"])
def test_a_config_keeps_its_meaning_and_curves_go_on_under_todays_tags(algorithm, tmp_path):
    run = shutil.copytree(SECOND / algorithm, tmp_path / "run")
    assert changes(SECOND_ANSWERS[algorithm]["config"], load_config(run)) == []
    train(run, run, resume=True, callbacks=[lambda update: update.stop()])
    curves = read_curves(run)
    assert curves["losses/supervised_loss"][0].tolist() == curves["losses/value_loss"][0].tolist()
    assert "losses/teacher_loss" not in curves


def test_a_run_with_the_searching_exploiter_plays_and_says_that_it_goes_on_without(tmp_path):
    run = shutil.copytree(THIRD / "searching-exploiter", tmp_path / "run")
    assert load(run).choose(Position("3x3").games) < 24
    with pytest.warns(UserWarning, match="searching exploiter, which is gone"):
        train(run, run, resume=True, callbacks=[lambda update: update.stop()])


@pytest.mark.parametrize("file", ["version-2.safetensors", "tiers/level3.safetensors"])
def test_tiers_of_versions_2_and_3_give_the_same_answers(file):
    then = SECOND_ANSWERS[file]
    position, player = Position("3x3", then["moves"]), load(SECOND / file)
    games = position.games
    logits, value = predict(player.network, player.board, games.positions(), games.drawn == 0)
    assert logits[0, position.legal] == pytest.approx(then["logits"], abs=1e-4)
    assert value[0] == pytest.approx(then["value"], abs=1e-4)
    assert changes(then["sampling"], player.sampling.model_dump()) == []


def test_stored_test_vectors_still_hold():
    for vector in json.loads((SECOND / "tiers" / "vectors.json").read_text())["vectors"]:
        games = Position(vector["board"], vector["moves"]).games
        player = load(SECOND / "tiers" / "level3.safetensors", vector["board"])
        chances = player.sampling.chances(games, player.logits)[0]
        assert chances == pytest.approx(vector["chances"]["level3"], abs=1e-4)


def test_a_sweep_resumes_to_the_results_that_it_had(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(SECOND / "sweep", "sweep")
    then, journal = SECOND_ANSWERS["sweep"], Path("sweep/tournament/journal.jsonl")
    played = journal.read_bytes()
    options = {
        "vary": ["optim.learning_rate=0.001,0.01"],
        "seeds": 1,
        "games": 2,
        "resume": True,
    }
    with pytest.warns(UserWarning, match="a newer hard"):
        found = sweep("quick", "sweep", as_now_spelt(then["overrides"]), **options)
    assert found.settings == then["settings"]
    assert journal.read_bytes() == played


def test_a_dataset_and_a_book_open_and_agree_with_the_solver():
    data = np.load(SECOND / "dataset.npz")
    margins = Solver(str(data["board"])).line_margins(Positions(data["drawn"], data["lead"]))
    assert (margins == data["margins"])[data["mask"]].all()
    stored = book.Book.load(SECOND / "book.safetensors")
    positions = book.positions_of(stored.keys)
    assert stored.look_up(positions)[0].tolist() == book.look_up(book.BOARD, positions)[0].tolist()


def test_a_kept_browser_game_and_its_persons_results_open(tmp_path):
    folder, heard = shutil.copytree(SECOND / "browser", tmp_path / "browser"), {}
    then, computer = SECOND_ANSWERS["browser"], Computer()
    lobby = Lobby(computer, Results(folder / "results.json"))
    page = lobby.connect(lambda message: heard.update({message["type"]: message}))
    lobby.receive(page, '{"type": "hello", "person": "a secret of sixteen letters"}')
    lobby.receive(page, json.dumps({"type": "join", "code": then["code"]}))
    computer.close()
    assert heard["results"]["rows"] == then["results"]
    assert changes(then["state"], json.loads(json.dumps(heard["state"]))) == []


def test_the_kept_games_of_the_third_release_open_even_if_they_were_nobodys(tmp_path):
    folder, heard = shutil.copytree(THIRD / "browser", tmp_path / "browser"), {}
    then, computer = THIRD_ANSWERS["browser"], Computer()
    lobby = Lobby(computer, Results(folder / "results.json"))
    page = lobby.connect(lambda message: heard.update({message["type"]: message}))
    lobby.receive(page, json.dumps({"type": "hello", "person": "a" * 16}))
    assert heard["results"]["helped"] == then["helped"] != []
    for code, moves in then["games"].items():
        lobby.receive(page, json.dumps({"type": "join", "code": code}))
        assert list(heard["state"]["moves"]) == moves
    computer.close()


def test_a_tournament_with_an_old_option_resumes_under_its_new_name(tmp_path, command):
    folder = shutil.copytree(THIRD / "tournament", tmp_path / "cup")
    then, journal = (
        (folder / name).read_text("utf-8") for name in ("results.json", "journal.jsonl")
    )
    players = "solver:exact_from=6", "greedy", "random"
    settings = "--board=2x2", "--games=4", "--out", folder, "--resume", "--json"
    status, out, err = command("tournament", *players, *settings)
    assert status == 0, err
    assert json.loads(out)["pairs"] == json.loads(then.replace("lines=", "exact_from="))["pairs"]
    assert (folder / "journal.jsonl").read_text("utf-8") == journal


@pytest.mark.slow
def test_a_search_over_an_old_key_goes_on(tmp_path):
    folder, then = shutil.copytree(THIRD / "search", tmp_path / "search"), THIRD_ANSWERS["search"]
    options = {"vary": ["supervision.weight=1..9"], "search": 3, "games": 2, "resume": True}
    names = {
        row["setting"]
        for row in sweep("quick", folder, as_now_spelt(then["overrides"]), **options).settings
    }
    assert names > {row["setting"] for row in then["settings"]}


def test_only_a_config_file_of_an_earlier_version_may_have_old_keys(tmp_path):
    text = "steps: 1\nalgorithm: alphazero\nppo: {epochs: 3, gae_lambda: 0.5}\ndrills: {games: 7}"
    (tmp_path / "old.yaml").write_text(text)
    with pytest.raises(InputError, match=r"Did you mean 'optim\.epochs'"):
        load_config(tmp_path / "old.yaml")
    (tmp_path / "old.yaml").write_text("version: 1\n" + text)
    new = load_config(tmp_path / "old.yaml")
    assert (new.optim.epochs, new.alphazero.gae_lambda, new.scripted_positions.games) == (3, 0.5, 7)


@pytest.mark.parametrize(("typed", "then"), FOURTH_ANSWERS["configs"], ids=lambda x: str(x)[:40])
def test_a_config_of_version_2_keeps_its_meaning(typed, then):
    stored = copy.deepcopy(then)
    del then["pool"]["given"], then["pool"]["matchmaker"], then["teacher"]
    boards = then.pop("boards")
    then = {key: value for key, value in then.items() if value != {}}
    now = load_config(typed | {"version": 2, "steps": 1})
    assert (changes(then, now), now.boards) == ([], boards)
    assert load_config(stored) == load_config(now.model_dump(mode="json")) == now


def test_a_users_subclasses_open_and_resume_as_they_were(tmp_path):
    mine = runpy.run_path(str(FOURTH / "mine.py"), run_name="mine")
    for name in ("classes", "saved.safetensors"):
        then, player = FOURTH_ANSWERS[name], load(FOURTH / name, network=mine["Net"])
        games = Position("2x2", then["moves"]).games
        logits, value = predict(player.network, player.board, games.positions(), games.drawn == 0)
        assert logits[games.drawn == 0] == pytest.approx(then["logits"], abs=1e-4)
        assert value[0] == pytest.approx(then["value"], abs=1e-4)
    run, given = shutil.copytree(FOURTH / "classes", tmp_path / "run"), {"network": mine["Net"]}
    for stops in ([lambda update: update.stop()], []):
        status = train(run, run, resume=True, algorithm=mine["Search"], callbacks=stops, **given)
    assert (status.progress, load_config(run).starts.latest) == (1, 0.55)


def test_a_run_that_had_opponents_from_python_still_needs_them(tmp_path):
    run = shutil.copytree(FOURTH / "opponents", tmp_path / "run")
    with pytest.raises(InputError, match="mixture of greedy and random"):
        train(run, run, resume=True)
    given = {"opponents": [Mixture(["greedy", "random"], "2x2")], "matchmaker": lambda x: 1.1 - x}
    assert train(run, run, resume=True, **given).progress == 1
    assert [x["event"] for x in json.loads((run / "run.json").read_text())["history"]] == ["resume"]


def test_imitation_and_its_tournament_of_the_fourth_release_resume(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(FOURTH, tmp_path / "stored"))
    assert train("imitation", "imitation", resume=True).progress == 1
    then = json.loads(Path("tournament/results.json").read_text())
    players, options = ["greedy", "careless", "random"], {"board": "2x2", "games": 4}
    assert (
        changes(then, tournament(players, out="tournament", resume=True, **options).summary) == []
    )


@pytest.mark.slow
def test_a_sweep_of_version_2_goes_on_with_the_defaults_that_it_had(tmp_path):
    folder, then = shutil.copytree(FOURTH / "sweep", tmp_path / "sweep"), FOURTH_ANSWERS["sweep"]
    options = {"seeds": 1, "games": 2, "resume": True}
    with pytest.warns(UserWarning, match="other versions"):
        same = sweep("selfplay", folder, then["overrides"], vary=["ppo.clip=0.1,0.3"], **options)
        more = sweep("selfplay", folder, then["overrides"], vary=["ppo.clip=0.1,0.2"], **options)
    assert same.settings == then["settings"]
    assert [load_config(folder / run["folder"]).boards for run in more.runs] == [{}, {}]


def test_a_kept_game_of_the_fourth_release_opens(tmp_path):
    folder, heard = shutil.copytree(FOURTH / "browser", tmp_path / "browser"), {}
    then, computer = FOURTH_ANSWERS["browser"], Computer()
    lobby = Lobby(computer, Results(folder / "results.json"))
    page = lobby.connect(lambda message: heard.update({message["type"]: message}))
    lobby.receive(page, json.dumps({"type": "hello", "person": "a" * 16}))
    lobby.receive(page, json.dumps({"type": "join", "code": then["code"]}))
    computer.close()
    assert list(heard["state"]["moves"]) == then["moves"]
