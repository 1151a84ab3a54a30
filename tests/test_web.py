"""The JavaScript player against Python, and the exported page in Chromium."""

import functools
import http.server
import json
import shutil
import subprocess
import threading
from pathlib import Path

import numpy as np
import pytest
import safetensors.torch
import torch
from playwright.sync_api import expect
from reference import VARIANTS, random_position, stack

from doublecross.agents import load
from doublecross.agents.names import LEVELS, TIERS, shipped_tier
from doublecross.agents.network import Network, read_weights, to_tensors
from doublecross.envs import Position, make_board
from doublecross.envs.features import encode
from doublecross.envs.render import geometry
from doublecross.train import export

HERE = Path(__file__).parent
RELEASED = HERE / "stored" / "0.1.0" / "easy.safetensors"
pytestmark = [
    pytest.mark.skipif(not shutil.which("node"), reason="Node is not on the PATH"),
    pytest.mark.filterwarnings("ignore::doublecross.agents.RulesWarning"),
]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    export("hard", out := tmp_path_factory.mktemp("site"), web=True, onnx=False)
    return out


def ask(questions):
    text = json.dumps(questions, default=str)
    return json.loads(subprocess.check_output(["node", HERE / "port.mjs"], input=text, text=True))


def question(position, file=None, **more):
    board = position.board
    rules = {"misere": board.misere, "extraTurn": board.extra_turn, "start": board.start}
    return {"file": file, "board": board.name, "rules": rules, "moves": position.moves, **more}


def test_boards_and_rules_agree(rng):
    boards = [*VARIANTS, make_board("2x30"), make_board("tri9", start="icelandic")]
    positions = [random_position(board, left, rng) for board in boards for left in (0, 3)]
    for position, answer in zip(positions, ask(list(map(question, positions))), strict=True):
        ours = geometry(position.board)
        for key in ("lines", "cells", "names", "drawnAtStart"):
            assert answer["board"][key] == list(ours[key])
        assert np.allclose(answer["board"]["dots"], ours["dots"], atol=1e-3)
        assert (answer["toPlay"], answer["legal"]) == (position.to_play, position.legal)
        assert (tuple(answer["score"]), answer["winner"]) == (position.score, position.winner)
        assert (answer["owners"], answer["over"]) == (position.owners.tolist(), position.over)


@pytest.mark.parametrize(
    ("file", "boards", "games"),
    [
        ("level6.safetensors", ["5x5"], 16),
        (
            "level2.safetensors",
            ["3x3", "tri5", "2x6", "1x1", make_board("4x4", start="swedish")],
            6,
        ),
        ("hard.safetensors", ["9x9", make_board("3x3", misere=True)], 1),
        (RELEASED, ["3x4", make_board("tri3", extra_turn=False)], 6),
    ],
    ids=["5x5", "shapes", "large", "released"],
)
def test_logits_and_chances_agree(site, file, boards, games, rng):
    for board in map(make_board, boards):
        played = (random_position(board, 0, rng, tidy) for tidy in np.linspace(1, 0.5, games))
        positions = [stage.copy() for game in played for stage in game.stages() if not stage.over]
        answers = ask([question(position, site / file) for position in positions])
        batch, player = stack(positions), load(site / file, board)
        chances = player.sampling.chances(batch, player.logits)
        features = to_tensors(encode(board, batch.positions()), "cpu")
        with torch.no_grad():
            logits, values = (tensor.numpy() for tensor in player.network(features))
        theirs = {
            key: np.array([a[key] for a in answers], float)
            for key in answers[0]
            if key in ("logits", "value", "chances")
        }
        is_open = batch.drawn == 0
        assert np.abs(theirs["logits"] - logits)[is_open].max() < 1e-4
        assert np.abs(theirs["value"] - values).max() < 1e-4
        assert ((theirs["chances"] > 0) <= is_open).all()
        if player.sampling.temperature:
            assert np.abs(theirs["chances"] - chances).max() < 1e-4
        else:  # rounding decides between lines that all but tie, so ask only that they are those
            assert (np.where(theirs["chances"] > 0.2, chances, 1) > 0.02).all()


def test_the_vectors_hold_in_both_languages(site):
    vectors = json.loads((site / "vectors.json").read_text())["vectors"]
    positions = [Position(v["board"], v["moves"]) for v in vectors]
    answers = ask([question(position, site / "level4.safetensors") for position in positions])
    assert len(vectors) == 24
    for vector, position, answer in zip(vectors, positions, answers, strict=True):
        mask = np.array(vector["inputs"]["mask"][0])
        assert (
            vector["inputs"]["tokens"]
            == encode(position.board, position.games.positions()).tokens.tolist()
        )
        assert np.array(answer["logits"], float)[mask] == pytest.approx(
            np.array(vector["logits"])[mask], abs=1e-4
        )
        assert answer["chances"] == pytest.approx(vector["chances"]["level4"], abs=1e-4)
        assert vector["chances"].keys() == {*TIERS, *LEVELS}


def test_it_samples_its_chances_and_a_seed_repeats(site):
    position = Position("2x2", [0, 2, 6])
    file = site / "level1.safetensors"
    (wanted,) = ask([question(position, file)])
    answers = ask([question(position, file, seed=seed, play=4) for seed in range(400)])
    drawn = np.bincount([answer["moves"][-1] for answer in answers], minlength=12)
    assert drawn / 400 == pytest.approx(wanted["chances"], abs=0.07)
    games = ask([question(Position("4x4"), file, seed=seed, play=40) for seed in (1, 1, 2)])
    assert games[0]["over"]
    assert games[0]["moves"] == games[1]["moves"] != games[2]["moves"]


def test_bad_files_get_a_clear_error(site, tmp_path):
    good = (site / "hard.safetensors").read_bytes()
    weights = read_weights(site / "hard.safetensors")
    custom = weights._replace(header=weights.header.model_copy(update={"shape": None}))
    later = {"doublecross": json.dumps({"version": 99})}
    cases = [
        (good[:-100], "cut short"),
        (good[:50], "cut short"),
        (b"", "not a safetensors file"),
        (b"<!doctype html><title>404</title>", "not a safetensors file"),
        (good[:-1] + bytes([good[-1] ^ 1]), "checksum"),
        (good.replace(b"variety", b"varietx"), "checksum"),
        (safetensors.torch.save({"x": torch.zeros(1)}), "not a doublecross"),
        (safetensors.torch.save({"x": torch.zeros(1)}, later), "version 99"),
        (custom.to_bytes(), "custom network"),
        (weights._replace(network=Network(16, 1, 16).state_dict()).to_bytes(), "wrong shape"),
        (shipped_tier("level3", make_board("5x5")).read_bytes(), "shares its weights"),
    ]
    for number, (content, _) in enumerate(cases):
        (tmp_path / str(number)).write_bytes(content)
    answers = ask([{"file": tmp_path / str(number)} for number in range(len(cases))])
    for (_, cause), answer in zip(cases, answers, strict=True):
        assert cause in answer["error"]


def test_mistakes_get_a_clear_error():
    cases = [
        ({"board": "5y5"}, "Unknown board"),
        ({"board": "33x2"}, "out of range"),
        ({"board": "1x1", "rules": {"start": "swedish"}}, "no line to draw"),
        ({"rules": {"extra_turn": False}}, "Unknown rule"),
        ({"rules": {"misere": "no"}}, "true or false"),
        ({"moves": [3, 3]}, "already drawn"),
        ({"moves": ["B1-a1", 0]}, "Line 0 (a1-b1) is already"),
        *(({"moves": [line]}, "There is no line") for line in (60, -1, 1.5, None, "a1-b2")),
    ]
    for (_, cause), answer in zip(cases, ask([asked for asked, _ in cases]), strict=True):
        assert cause in answer["error"]


def test_the_module_is_small_and_stands_alone(site):
    text = (site / "doublecross.mjs").read_text("utf-8")
    assert len(text.encode()) < 50_000
    assert "\nimport " not in text


def test_the_page_plays_from_a_static_host(site, browser):
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=site.parent)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        page, errors = browser.new_page(), []
        page.on("pageerror", errors.append)
        page.clock.install()
        page.goto(f"http://127.0.0.1:{server.server_port}/{site.name}/")
        status = page.locator("#status")
        expect(status).to_have_text("Your turn.")
        page.select_option("[name=tier]", "hard")
        page.select_option("[name=board]", "3x3")
        expect(page.locator("#board line")).to_have_count(24)
        while page.locator("#board line:not(.drawn)").count():
            box = page.locator("#board line:not(.drawn)").first.bounding_box()
            page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
            page.clock.run_for(10_000)
        expect(status).to_have_text("hard wins.")

        page.route("**/easy.safetensors", lambda route: route.fulfill(body="gone"))
        page.select_option("[name=tier]", "easy")
        page.get_by_text("New game").click()
        expect(status).to_contain_text("easy.safetensors is not a safetensors file")
        server.shutdown()
    assert errors == []
