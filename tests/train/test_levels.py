"""The ten levels, variety in the opening, and tiers that share their weights."""

import itertools
import json
import shutil
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import onnx
import pytest
from reference import random_position, stack

from doublecross.agents import load
from doublecross.agents.names import LEVELS, SHIPPED, TIERS, shipped_tier
from doublecross.agents.network.weights import read_weights
from doublecross.agents.sampling import Sampling
from doublecross.arena import play_match
from doublecross.arena.memoriser import Memoriser, memorised
from doublecross.envs import InputError, Position, make_board
from doublecross.play.results import _AS_LEVEL
from doublecross.train.tiers.calibrate import Candidate
from doublecross.train.tiers.levels import choose_levels

CLASSIC = make_board("5x5")


def card(name):
    return read_weights(shipped_tier(name, CLASSIC)).header.card


def test_the_shipped_levels_rise_in_even_steps_to_hard():
    for below, level in itertools.pairwise(LEVELS):
        assert 0.6 <= card(level)["scores"][below][0] <= 0.82
    assert card("level1")["scores"]["careless"][0] < 0.5
    for folder in SHIPPED.iterdir():
        top, hard = (read_weights(folder / f"{name}.safetensors") for name in ("level10", "hard"))
        assert top.digest() == hard.digest()
    for tier in TIERS:  # the browser game suggests a level by these
        assert _AS_LEVEL[tier] == _AS_LEVEL[card(tier)["nearest_level"]]


def test_levels_are_spaced_by_the_scores_of_their_matches():
    def strength(candidate):  # in log odds; nearly all of it is lost at the hot end of the path
        return -(candidate.sampling.temperature**3) / 8

    def score(a, b, times):
        return 1 / (1 + np.exp(strength(b) - strength(a)))

    matches = SimpleNamespace(board=make_board("3x3", misere=True), score=score)
    levels = choose_levels(Candidate(SimpleNamespace(config={}), None, Sampling()), matches)
    steps = np.diff([strength(levels[name]) for name in LEVELS])
    assert steps == pytest.approx(np.full(9, 8 / 9), abs=0.06)


@pytest.mark.parametrize("board", ["3x3", "4x4"])
def test_the_order_holds_in_play(board):
    for below, level in itertools.pairwise(LEVELS[::3]):
        assert play_match(load(level, board, 0), load(below, board, 1), 100).points.mean() > 0.6


def test_their_mistakes_are_those_of_their_strength():
    bottom, middle, top = map(card, ("level1", "level5", "level9"))
    assert bottom["misses_box"] > 0.1 > 0.005 > middle["misses_box"]
    assert bottom["needless_third_side"] > 0.05 > middle["needless_third_side"]
    assert middle["double_deals"] < 0.7 < 0.95 < top["double_deals"]
    assert middle["opens_wrong_piece"] > 2 * top["opens_wrong_piece"]
    assert top["loses_control"] > card("level10")["loses_control"]


def test_chances_are_how_often_each_line_is_chosen(rng):
    player = load("hard:temperature=2,variety=9,caution=1,greed=2,lapse=0.1", "3x3", 0)
    for open_lines in (22, 14, 8):
        game = random_position("3x3", open_lines, rng, tidy=0.8).games
        lines = player.choose(game.select(np.zeros(3000, int)))
        (chances,) = player.sampling.chances(game, player.logits)
        assert np.bincount(lines, minlength=24) / 3000 == pytest.approx(chances, abs=0.03)


def test_variety_fades_out_and_caution_leaves_captures_alone(rng):
    def chances(options, open_lines):
        games = stack(
            [random_position("5x5", open_lines, np.random.default_rng(k), 1) for k in range(9)]
        )
        player = load(f"hard:{options}")
        return player.sampling.chances(games, player.logits)

    assert chances("variety=2", 50) == pytest.approx(
        chances("variety=0,temperature=1", 50), abs=1e-5
    )
    assert (chances("variety=3", 40) == chances("variety=0", 40)).all()
    assert (chances("temperature=5,caution=50", 12) == chances("temperature=5", 12)).all()
    assert (chances("temperature=5,caution=50", 36) != chances("temperature=5", 36)).any()


def test_a_memoriser_beats_a_player_that_repeats_itself_and_not_hard():
    def score(name):  # much depends on which wins it knows, so five memorisers try
        scout = load("hard:temperature=1", "4x4", 1)
        return np.mean([memorised(load(name, "4x4", seed), scout, 20, seed) for seed in range(5)])

    assert score("hard:variety=0") > 0.5
    assert score("hard") < 0.15


def test_a_memoriser_knows_mirror_images():
    moves = np.array([[0, 4, 9]])
    player = Memoriser(make_board("2x2"), moves, 0)
    mirrored = Position("2x2", "c2-c3").games
    assert player.choose(mirrored).tolist() == [Position("2x2", "a2-a3").moves[0]]


def test_shipped_weights_are_stored_once():
    for folder in SHIPPED.iterdir():
        whole = [path for path in folder.iterdir() if path.stat().st_size > 20_000]
        assert len({read_weights(path).header.steps for path in whole}) == len(whole) <= 3


def test_a_tier_that_has_lost_its_weights_says_so(tmp_path):
    level = shutil.copy(shipped_tier("level3", CLASSIC), tmp_path)
    with pytest.raises(
        InputError, match=r"with hard\.safetensors, which is missing or has changed"
    ):
        load(level)
    shutil.copy(shipped_tier("hard", make_board("3x3")), tmp_path)
    with pytest.raises(InputError, match="missing or has changed"):
        load(level)
    shutil.copy(shipped_tier("hard", CLASSIC), tmp_path)
    assert load(level).sampling == load("level3").sampling


@pytest.mark.slow
def test_the_shipped_tiers_export_whole(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    status, out, _ = command("export", "Hard", "--out", "tiers", "--misere")
    assert status == 0
    assert "level7" in out
    shutil.move("tiers/level2.safetensors", ".")
    assert (
        load("level2.safetensors").sources.popitem()[1]
        == load("level2", misere=True).sources["level2"]
    )
    model = onnx.load("tiers/easy.onnx")
    onnx.checker.check_model(model)
    assert (model.ir_version, [opset.version for opset in model.opset_import]) == (8, [18])
    assert json.loads(model.metadata_props[0].value)["sampling"]["lapse"] > 0
    assert command("export", "hard", "--out", "tiers")[0] == 2
    assert command("export", "hard", "--out=x", "--web", "--share", "--no-onnx")[0] == 0
    large = [path.name for path in Path("x").glob("*.safetensors") if path.stat().st_size > 10_000]
    assert large == ["hard.safetensors"]
