"""The two promises: programs written for release 0.1.0 still work, and its files still open.

Everything in `stored/0.1.0` was written by that release, commit 0cb7d74.
"""

import json
import shutil
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
import surface
import torch

from doublecross.agents import load
from doublecross.arena import load_tournament, tournament
from doublecross.envs import Position, Record
from doublecross.envs.features import Features, encode
from doublecross.play.results import Results
from doublecross.train import export, load_config, train

STORED = Path(__file__).parent / "stored" / "0.1.0"
RELEASED = json.loads((STORED / "surface.json").read_text())
ANSWERS = json.loads((STORED / "answers.json").read_text())  # what the release made of its files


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


def test_every_released_name_keeps_its_module_and_parameters():
    now = {name: surface.describe(surface.find(name)) for name in RELEASED["names"]}
    assert breaks(RELEASED["names"], now) == []


@pytest.mark.parametrize("part", surface.PARTS)
def test_released_flags_keys_and_messages_are_kept(part, tmp_path):
    assert breaks(RELEASED[part], surface.PARTS[part](tmp_path)) == []


def copy_of(name, tmp_path):
    return shutil.copytree(STORED / name, tmp_path / name)


def test_a_run_resumes_plots_and_exports(tmp_path, command):
    run = copy_of("run", tmp_path)
    assert breaks(ANSWERS["config"], load_config(run / "config.yaml").model_dump(mode="json")) == []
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
