"""The two promises: programs written for a release still work, and its files still open.

Everything in `stored/0.1.0` was written by that release, commit 0cb7d74, and everything in
`stored/0.2.0` by commit a653ca1, apart from `version-2.safetensors`, which b0f9143 wrote.
"""

import json
import shutil
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
import surface
import torch

from doublecross.agents import Solver, load
from doublecross.agents.checkpoints import checkpoints
from doublecross.agents.network import Network, predict, read_weights
from doublecross.agents.solver import book
from doublecross.arena import load_tournament, tournament
from doublecross.envs import Position, Record
from doublecross.envs.features import Features, encode
from doublecross.envs.rules import Positions
from doublecross.play.computer import Computer
from doublecross.play.lobby import Lobby
from doublecross.play.results import Results
from doublecross.train import export, load_config, train
from doublecross.train.plot import read_curves
from doublecross.train.sweeps import sweep

STORED, SECOND = (Path(__file__).parent / "stored" / release for release in ("0.1.0", "0.2.0"))
SURFACES = [json.loads((folder / "surface.json").read_text()) for folder in (STORED, SECOND)]
# What each release made of its own files.
ANSWERS, SECOND_ANSWERS = (json.loads((f / "answers.json").read_text()) for f in (STORED, SECOND))


def broken_calls(old, new):
    """The parameters that would stop a call written for `old`."""
    positional = [parameter for parameter in old if " POSITIONAL" in parameter]
    moved = [was for was, now in zip(positional, new, strict=False) if was != now]
    lost = [was for was in old if was not in new and " VAR_" not in was]
    rest = [was.split()[1] for was in old if " VAR_" in was and was.split()[1] not in str(new)]
    added = [now for now in new if now not in old and " VAR_" not in now]
    return moved + lost + rest + [now for now in added if now.endswith(" required")]


def breaks(old, new, path=""):
    """Everything in `old` that `new` has lost or changed. It may add as it likes."""
    if path.endswith("/parameters"):
        return [f"{path}: {parameter}" for parameter in broken_calls(old, new)]
    if isinstance(old, dict):
        lost = [f"{path}/{key}" for key in old if key not in new]
        return lost + [b for k in old if k in new for b in breaks(old[k], new[k], f"{path}/{k}")]
    if isinstance(old, list) and old and isinstance(old[0], dict) and len(new) >= len(old):
        return [b for was, now in zip(old, new, strict=False) for b in breaks(was, now, path)]
    kept = old == new[: len(old)] if isinstance(old, list) else old == new
    return [] if kept else [f"{path}: {old!r} became {new!r}"]


@pytest.mark.parametrize(
    ("later", "breaking"),
    [
        (lambda a, b=1, *, c=2: 0, False),
        (lambda a, b=1, d=0, *, e=0, c=2: 0, False),
        (lambda a, d=0, b=1, *, c=2: 0, True),
        (lambda a, b=2, *, c=2: 0, True),
        (lambda a, b=1: 0, True),
        (lambda a, b=1, *, c=2, d: 0, True),
    ],
)
def test_the_comparison_tells_a_break_from_an_addition(later, breaking):
    first = surface.describe(lambda a, b=1, *, c=2: 0)
    assert bool(breaks(first, surface.describe(later))) == breaking


@pytest.mark.parametrize("released", SURFACES, ids=["0.1.0", "0.2.0"])
def test_every_released_name_keeps_its_module_and_parameters(released):
    now = {name: surface.describe(surface.find(name)) for name in released["names"]}
    assert breaks(released["names"], now) == []


@pytest.mark.parametrize("part", surface.PARTS)
def test_released_flags_keys_and_messages_are_kept(part, tmp_path):
    now = surface.PARTS[part](tmp_path)
    assert [breaks(released.get(part, {}), now) for released in SURFACES] == [[], []]


def copy_of(name, tmp_path):
    return shutil.copytree(STORED / name, tmp_path / name)


def test_a_run_resumes_plots_and_exports(tmp_path, command):
    run = copy_of("run", tmp_path)
    assert breaks(ANSWERS["config"], surface.settings(load_config(run / "config.yaml"))) == []
    seen = []
    train(run / "config.yaml", run, resume=True, on_progress=lambda s: seen.append(s.steps))
    assert seen[0] == ANSWERS["steps_after_one_more_update"]
    assert seen[-1] >= ANSWERS["config"]["steps"]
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
    assert breaks(ANSWERS["sampling"], player.sampling.model_dump()) == []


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


def test_words_that_the_release_spelt_otherwise_still_work():
    board = load("greedy", "2x3").board
    assert (board.lines, board.cells) == (17, 6)
    assert load("solver:lines=12").exact_from == 12


@pytest.mark.parametrize("algorithm", ["ppo", "alphazero"])
def test_a_run_of_the_second_release_goes_on_as_it_would_have(algorithm, tmp_path):
    def stop_after_three(update):
        seen.append(update.steps)
        if len(seen) == 3:
            update.stop()

    run, seen = shutil.copytree(SECOND / algorithm, tmp_path / "run"), []
    then = SECOND_ANSWERS[algorithm]
    assert breaks(then["config"], surface.settings(load_config(run))) == []
    assert load_config(then["config"]) == load_config(run)
    train(run, run, resume=True, callbacks=[stop_after_three])
    assert seen[1] == then["steps_after_two_more_updates"]
    weights = read_weights(checkpoints(run)[-1]).network["value.weight"][0]
    assert weights.tolist() == pytest.approx(then["value_weights_after_three"], abs=1e-5)
    curves = read_curves(run)
    assert curves["losses/teacher_loss"][0].tolist() == curves["losses/value_loss"][0].tolist()


@pytest.mark.parametrize("file", ["version-2.safetensors", "tiers/level3.safetensors"])
def test_tiers_of_versions_2_and_3_give_the_same_answers(file):
    then = SECOND_ANSWERS[file]
    position, player = Position("3x3", then["moves"]), load(SECOND / file)
    games = position.games
    logits, value = predict(player.network, player.board, games.positions(), games.drawn == 0)
    assert logits[0, position.legal] == pytest.approx(then["logits"], abs=1e-4)
    assert value[0] == pytest.approx(then["value"], abs=1e-4)
    assert breaks(then["sampling"], player.sampling.model_dump()) == []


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
    options = {"vary": ["ppo.learning_rate=0.001,0.01"], "seeds": 1, "games": 2, "resume": True}
    with pytest.warns(UserWarning, match="a newer hard"):
        found = sweep("quick", "sweep", then["overrides"], **options)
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
    assert breaks(then["state"], json.loads(json.dumps(heard["state"]))) == []


def test_old_config_keys_can_be_set_in_every_way():
    config = load_config("5x5", ["ppo={learning_rate: 0.5, clip: 0.1}", "drills.games=7"])
    assert (config.optim.learning_rate, config.ppo.learning_rate, config.ppo.clip) == (
        0.5,
        0.5,
        0.1,
    )
    assert (config.scripted_positions.games, config.drills.smallest) == (7, 8)
    copied = config.model_copy(update={"ppo": config.ppo.model_copy(update={"epochs": 3})})
    assert load_config(copied).optim.epochs == 3
    dumped = config.model_dump()
    dumped["solver"]["teacher_weight"] = 0
    assert load_config(dumped).supervision.weight == 0
    assert load_config(config, ["ppo.epochs=2", "optim.epochs=4"]).ppo.epochs == 4


class Cautious:
    """An algorithm as release 0.2.0 took it."""

    def __init__(self, config):
        self.weight = config.ppo.entropy

    def choose(self, play, network, look):
        assert (play.solver.sizes(look.positions) <= play.board.line_count).all()
        return look.sampled(play.rng)

    def new_replay(self, share):
        from doublecross.train.data import Replay

        return Replay(100, 2)

    def policy_loss(self, log_probs, rows, progress):
        chosen = log_probs.gather(1, rows.lines[:, None])[:, 0]
        loss = -(chosen * rows.advantages * rows.own * ~rows.solved).mean()
        return self.weight * loss, {"cautious_loss": loss}


SMALL = "steps=400", "rollout.games=8", "report.games=0", "solver.teacher_size=6", "drills.games=2"


def test_an_algorithm_put_into_the_table_trains_and_is_recorded(tmp_path, monkeypatch):
    from doublecross.train.algorithms import ALGORITHMS

    with monkeypatch.context() as patch:
        patch.setitem(ALGORITHMS, "ppo", Cautious)
        train("quick", tmp_path, SMALL)
        train(tmp_path, tmp_path, ["steps=800"], resume=True)
    assert "losses/cautious_loss" in read_curves(tmp_path)
    with pytest.raises(ValueError, match=r"algorithm='test_release\.Cautious'"):
        train(tmp_path, tmp_path, ["steps=1200"], resume=True)


def test_a_loop_built_from_the_released_parts_learns(rng):
    from doublecross.core.ranks import Ranks
    from doublecross.core.stopwatch import Stopwatch
    from doublecross.train.algorithms import ALGORITHMS, Learner
    from doublecross.train.data import Batch, SelfPlay, minibatches

    config, network = load_config("quick", [*SMALL, "ppo.epochs=20"]), Network(16, 1, 16)
    algorithm = ALGORITHMS["ppo"](config)
    play = SelfPlay(config, algorithm.choose, algorithm.new_replay(1), rng, 1, Stopwatch())
    batch = play.collect(network, 0)
    assert (type(batch + batch.select([0])), batch.margins.shape) == (Batch, (len(batch), 2))
    learner = Learner(config, algorithm, network, Ranks())
    (rows,) = minibatches({play.board: batch}, 1, rng, "cpu")
    before, _ = learner.loss(rows, 0)
    learner.update({play.board: batch}, 0, rng)
    assert learner.loss(rows, 0)[0] < 0.8 * before
