import json
import subprocess
import sys
from importlib import metadata

import numpy as np
import onnxruntime
import pytest
import safetensors.torch
import torch
from paths import EXAMPLES
from reference import random_position, stack

from doublecross.agents import RulesWarning, load
from doublecross.agents.checkpoints import checkpoints
from doublecross.agents.names import LEVELS, shipped_tier
from doublecross.agents.network import Network
from doublecross.agents.network.inputs import to_tensors
from doublecross.agents.network.model import evaluate
from doublecross.agents.network.weights import read_weights, write_weights
from doublecross.agents.sampling import Sampling
from doublecross.arena import play_match
from doublecross.envs import InputError, Position, make_board
from doublecross.envs.features import encode
from doublecross.train import export
from doublecross.train.tiers.calibrate import MEDIUM_HABITS, Candidate, Matches, choose_tiers
from doublecross.train.tiers.cards import level_shortfalls
from doublecross.train.tiers.levels import choose_levels
from doublecross.train.tiers.onnx import to_graph, with_header
from doublecross.train.tiers.write import _replaceable


@pytest.fixture(scope="module")
def tiers(trained, tmp_path_factory):
    export(trained, out := tmp_path_factory.mktemp("tiers"), games=200)
    return out


def test_a_tier_carries_a_true_card(tiers):
    suffixes = sorted(path.suffix for path in tiers.iterdir())
    assert suffixes == [".json"] + [".onnx"] * 13 + [".safetensors"] * 13
    easy, medium, hard = (
        read_weights(tiers / f"{t}.safetensors").header for t in ("easy", "medium", "hard")
    )
    assert (hard.kind, hard.board, hard.config["steps"], hard.state) == ("tier", "3x3", 60000, None)
    assert (
        easy.card["elo"][0]
        < min(0, medium.card["elo"][0])
        <= medium.card["elo"][0]
        < hard.card["elo"][0]
    )
    assert hard.card["elo_zero"] == "greedy"
    assert easy.card["misses_box"] > medium.card["misses_box"] == 0
    assert easy.card["needless_third_side"] > medium.card["needless_third_side"]
    assert hard.card["double_deals"] > 0.5 > medium.card["double_deals"]
    match = play_match(load(tiers / "easy.safetensors", seed=7), load("careless", "3x3", 8), 2000)
    assert match.points.mean() == pytest.approx(easy.card["scores"]["careless"][0], abs=0.1)


@pytest.mark.slow
def test_the_variety_can_be_chosen_for_a_run(trained, tiers, command, tmp_path):
    flags = "--out", tmp_path, "--games=10", "--no-onnx"
    assert command("export", checkpoints(trained)[-1], *flags, "--variety=4")[0] == 0
    for folder, variety in ((tiers, 2.25), (tmp_path, 4)):
        files = folder.glob("*.safetensors")
        assert {read_weights(path).header.sampling.variety for path in files} == {variety}
    for run, variety in ((trained, -1), (trained, float("nan")), ("hard", 4)):
        with pytest.raises(InputError, match="The variety is a number"):
            export(run, tmp_path / "refused", variety=variety)


def test_a_card_says_what_its_run_learnt_from(tiers):
    card = read_weights(tiers / "hard.safetensors").header.card
    assert "pruning by a script; the solver" in card["learns_from"]
    assert card["library_version"] == metadata.version("doublecross")


def test_a_run_gives_ten_levels_in_order(tiers):
    cards = [read_weights(tiers / f"{level}.safetensors").header.card for level in LEVELS]
    elos = np.array([card["elo"][0] for card in cards])
    assert (elos[2:] > elos[:-2]).all()
    assert (
        min(card["scores"][below][0] for below, card in zip(LEVELS, cards[1:], strict=False)) > 0.45
    )
    assert read_weights(tiers / "easy.safetensors").header.card["nearest_level"] in LEVELS[:4]


@pytest.mark.parametrize("batch", [1, 7, 256])
@pytest.mark.parametrize("board", ["3x3", "tri4"])
def test_onnx_matches_torch(tiers, batch, board, rng):
    games = stack([random_position(board, rng.integers(1, 25), rng) for _ in range(batch)])
    features = encode(games.board, games.positions())
    outputs = onnxruntime.InferenceSession(tiers / "hard.onnx").run(None, features._asdict())
    wanted = evaluate(load(tiers / "hard.safetensors").network, to_tensors(features, "cpu"))[:2]
    for output, tensor in zip(outputs, wanted, strict=True):
        np.testing.assert_allclose(output, tensor.detach(), atol=1e-3, rtol=1e-4)


def test_onnx_counts_cycles_on_any_board(tiers, rng):
    network, header = (
        Network(16, 2, 16, cycles=True),
        read_weights(tiers / "hard.safetensors").header,
    )
    session = onnxruntime.InferenceSession(with_header(to_graph(network, header), header))
    for board, open_lines, batch in (
        ("1x1", 2, 1),
        ("5x5", 38, 9),
        ("9x9", 110, 3),
        ("tri5", 35, 4),
    ):
        games = stack([random_position(board, open_lines, rng, 1) for _ in range(batch)])
        features = encode(games.board, games.positions())
        wanted = evaluate(network, to_tensors(features, "cpu"))[:2]
        for output, tensor in zip(session.run(None, features._asdict()), wanted, strict=True):
            np.testing.assert_allclose(output, tensor.detach(), atol=1e-3, rtol=1e-4)


@pytest.fixture
def weak_and_strong(trained):
    files = map(read_weights, (checkpoints(trained)[0], checkpoints(trained)[-1]))
    return [Candidate(w.header, w.fill(None, ""), w.header.sampling) for w in files]


def test_solved_positions_tell_a_strong_checkpoint_from_a_weak_one(weak_and_strong):
    weak, strong = weak_and_strong
    kept = Matches(strong.header.variant, 100, [0], lambda: None).wins_kept([strong, weak, strong])
    assert kept[0] > kept[1] + 0.1
    assert kept[0] == pytest.approx(kept[2], abs=0.02)


def test_hard_is_the_last_checkpoint_of_a_run_against_its_best_response(weak_and_strong):
    weak, strong = weak_and_strong
    matches = Matches(strong.header.variant, 10, [0], lambda: None)
    for rounds, expected in ((0, strong), (3, weak)):
        header = weak.header.model_copy(update={"config": {"best_response": {"rounds": rounds}}})
        chosen = choose_tiers([strong, Candidate(header, weak.network, weak.sampling)], matches, 0)
        assert chosen["hard"].network is expected.network


@pytest.mark.parametrize(("own_step", "shared"), [(0.7, True), (0.69, False)])
def test_medium_has_hards_weights_if_they_make_a_full_step(
    own_step, shared, weak_and_strong, monkeypatch
):
    weak, strong = weak_and_strong
    matches = Matches(strong.header.variant, 40, [0], lambda: None)
    monkeypatch.setattr(matches, "habits", lambda _: dict.fromkeys(MEDIUM_HABITS, 0))
    steps = {strong.network: own_step, weak.network: 0.8}
    monkeypatch.setattr(matches, "step_between", lambda _, c, above: steps[c.network])
    chosen = choose_tiers([weak, strong], matches, 0)
    assert chosen["hard"].network is strong.network
    assert (chosen["medium"].network is strong.network) == shared


def test_the_onnx_example_plays_each_tier_as_it_is_and_without_torch(tiers):
    code = "import runpy, sys; sys.modules['torch'] = None; del sys.argv[0]; "
    code += "print(runpy.run_path(sys.argv[0])['game'].moves)"
    for tier in ("easy", "hard"):
        command = [
            sys.executable,
            "-P",
            "-c",
            code,
            EXAMPLES / "play_onnx.py",
            tiers / f"{tier}.onnx",
        ]
        moves = json.loads(subprocess.check_output(command, text=True).splitlines()[-1])
        players, game = (
            (load(tiers / f"{tier}.safetensors", seed=0), load("random", "3x3", 0)),
            Position("3x3"),
        )
        while not game.over:
            game.draw(players[game.to_play].choose(game.games)[0])
        assert moves == game.moves


def test_no_exam_bot_helps_to_choose_a_tier(trained, tmp_path, monkeypatch):
    stage, met = [None], set()

    def watched(name, *arguments):
        met.add((stage[-1], name))
        return load(name, *arguments)

    monkeypatch.setattr("doublecross.train.tiers.calibrate.load", watched)
    export(trained, tmp_path, games=10, onnx=False, on_progress=stage.append)
    assert {name for when, name in met if when.startswith("Choosing")} == {
        "random",
        "careless",
        "greedy",
    }


def test_a_weak_run_says_so_and_tiers_are_not_overwritten(trained, tmp_path, command):
    arguments = "export", checkpoints(trained)[0], "--out", tmp_path, "--games=100", "--no-onnx"
    status, out, _ = command(*arguments)
    assert status == 0
    assert "cannot supply three distinct tiers" in out
    status, _, err = command(*arguments)
    assert status == 2
    assert "--force" in err


def test_a_tier_under_other_rules_says_so(tiers):
    with pytest.warns(RulesWarning, match="trained for 3x3, so it may play badly on 3x3, misère"):
        load(tiers / "hard.safetensors", misere=True)


def test_bad_files_get_a_clear_error(tiers, tmp_path):
    good, bad = tiers / "hard.safetensors", tmp_path / "bad.safetensors"
    later = {"doublecross": json.dumps({"version": 99})}
    for content, cause in [
        (good.read_bytes()[:-100], "cut short"),
        (b"", "cut short"),
        ((tiers / "hard.onnx").read_bytes(), "not a safetensors file"),
        (good.read_bytes()[:-1] + bytes([good.read_bytes()[-1] ^ 1]), "checksum"),
        (safetensors.torch.save({"x": torch.zeros(1)}), "not a doublecross"),
        (safetensors.torch.save({"x": torch.zeros(1)}, later), "version 99.*Upgrade"),
    ]:
        bad.write_bytes(content)
        with pytest.raises(InputError, match=cause):
            load(bad)
    write_weights(bad, read_weights(good)._replace(network={"x": torch.zeros(1)}))
    with pytest.raises(InputError, match="do not fit"):
        load(bad)


def test_force_replaces_only_what_an_export_wrote(command, tmp_path):
    def again(*flags):
        return command("export", "hard", "--web", "--share", "--no-onnx", "--out", tmp_path, *flags)

    own = {"package.json": '{"name": "my-game"}', "index.html": "mine", "hard.onnx": "mine"}
    for name, text in own.items():
        (tmp_path / name).write_text(text)
    assert "your own index.html, package.json" in again()[1]
    assert (again()[0], again("--force")[0]) == (2, 0)
    assert {name: (tmp_path / name).read_text() for name in own} == own
    assert ((tmp_path / "doublecross.mjs").exists(), (tmp_path / "page.js").exists()) == (
        True,
        False,
    )

    for name in own:
        (tmp_path / name).unlink()
    assert ["your own" in again("--force")[1] for _ in range(2)] == [False, False]
    (tmp_path / "page.js").write_text("edited")
    assert "your own page.js," in again("--force")[1]
    (tmp_path / "easy.safetensors").write_text("mine")
    assert "easy.safetensors was not written by an export" in again("--force")[2]


def test_force_knows_the_onnx_files_and_vectors_of_an_export(tiers):
    assert len(_replaceable(tiers, onnx=True)) == 27


def test_levels_rise_for_a_network_with_small_logits_or_else_the_export_says_so():
    weights = read_weights(path := shipped_tier("hard", make_board("3x3")))
    network = weights.fill(None, path).eval()
    with torch.no_grad():
        network.policy.weight /= 100
        network.policy.bias /= 100
    hard = Candidate(weights.header, network, Sampling(narrow=True))
    matches = Matches(weights.header.variant, 100, [0], lambda: None)
    levels = list(choose_levels(hard, matches).values())
    assert all(matches.score(levels[k + 3], levels[k], times=5) > 0.55 for k in (0, 2, 4, 6))

    elos = [100, 455, 191, *range(500, 1200, 100)]
    cards = {
        x: {"elo": [elo], "scores": dict.fromkeys(LEVELS, (0.6,))}
        for x, elo in zip(LEVELS, elos, strict=True)
    }
    (said,) = level_shortfalls(cards)
    assert said == "level3 has an Elo of 191, and scores 0.60 against level2, which has 455."
