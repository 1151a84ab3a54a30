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
from nginx import LikeNginx
from paths import ROOT, STORED
from playwright.sync_api import expect
from reference import VARIANTS, random_position, stack

from doublecross.agents import Solver, load
from doublecross.agents.names import LEVELS, TIERS, shipped_tier
from doublecross.agents.network import Network
from doublecross.agents.network.inputs import to_tensors
from doublecross.agents.network.weights import read_weights
from doublecross.envs import Position, Record, make_board, random_shapes
from doublecross.envs.features import encode
from doublecross.envs.render.drawing import geometry
from doublecross.train import export

HERE = Path(__file__).parent
RELEASED = STORED / "0.1.0" / "easy.safetensors"
RING = "shape-1110-1011-1111"
pytestmark = pytest.mark.skipif(not shutil.which("node"), reason="Node is not on the PATH")


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    export("hard", out := tmp_path_factory.mktemp("site"), web=True, share=True, onnx=False)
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
    shapes = [*random_shapes(4, (5, 30)), "shape-000-011-010", "shape-10-01", "shape-11-11"]
    boards += [
        make_board(shape, start=start) for shape in shapes for start in ("empty", "icelandic")
    ]
    boards += [make_board(RING, start="swedish")]
    positions = [random_position(board, left, rng) for board in boards for left in (0, 3)]
    for position, answer in zip(positions, ask(list(map(question, positions))), strict=True):
        ours = geometry(position.board)
        for key in ("lines", "cells", "names", "drawnAtStart"):
            assert answer["board"][key] == list(ours[key])
        assert answer["board"]["name"] == position.board.name
        assert np.allclose(answer["board"]["dots"], ours["dots"], atol=1e-3)
        assert (answer["toPlay"], answer["legal"]) == (position.to_play, position.legal)
        assert (tuple(answer["score"]), answer["winner"]) == (position.score, position.winner)
        assert (answer["owners"], answer["over"]) == (position.owners.tolist(), position.over)


@pytest.mark.parametrize(
    ("file", "boards", "games"),
    [
        ("level6.safetensors", ["5x5"], 5),
        (
            "level2.safetensors",
            ["3x3", "tri5", "2x6", "1x1", RING, make_board("4x4", start="swedish")],
            3,
        ),
        ("hard.safetensors", ["7x8", make_board("3x3", misere=True)], 1),
        (RELEASED, ["3x4", make_board("tri3", extra_turn=False)], 6),
    ],
    ids=["5x5", "shapes", "large", "released"],
)
@pytest.mark.filterwarnings("ignore::doublecross.agents.RulesWarning")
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
    code = """
      const player = await loadPlayer(file, { seed: 0 }), moves = [0, 2, 6];
      return Array.from({ length: 400 }, () => player.choose(new Game("2x2", { moves })));"""
    drawn = np.bincount(ask([{"code": code, "file": file}])[0]["value"], minlength=12)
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
        (b"<!doctype html><title>404</title>", "an HTML page"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:4d7a", "a Git LFS pointer"),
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


def test_mistakes_get_a_clear_error(site):
    cases = [
        ({"board": "5y5"}, "Unknown board"),
        ({"board": "33x2"}, "out of range"),
        ({"board": "1x1", "rules": {"start": "swedish"}}, "no line to draw"),
        ({"rules": {"extra_turn": False}}, "Unknown rule"),
        ({"rules": {"misere": "no"}}, "true or false"),
        ({"moves": [3, 3]}, "already drawn"),
        ({"moves": ["3"]}, "Give the number 3"),
        ({"board": "shape-00"}, "has no box"),
        ({"board": "shape-1-11"}, "differ in length"),
        ({"board": "shape-" + "1" * 33}, "out of range"),
        ({"code": "await loadPlayer(file, { sead: 1 })"}, 'Unknown option "sead"'),
        ({"code": "await loadPlayer(file, { seed: '1' })"}, "seed must be a whole number"),
        ({"code": "await loadPlayer(file, { level: 11 })"}, "level must be 1 to 10"),
        ({"code": "new Game().undo()"}, "no move to undo"),
        ({"code": "Game.fromJSON(structuredClone(new Game()))"}, "post game.toJSON()"),
        ({"code": "new Expert(loadPlayer(file))"}, "await it first"),
        ({"code": "new Expert(await loadPlayer(file)).choose(new Game(), { ms: 1 })"}, '"ms"'),
        ({"moves": ["B1-a1", 0]}, "Line 0 (a1-b1) is already"),
        *(({"moves": [line]}, "There is no line") for line in (60, -1, 1.5, None, "a1-b2")),
    ]
    answers = ask([asked | {"file": site / "hard.safetensors"} for asked, _ in cases])
    for (_, cause), answer in zip(cases, answers, strict=True):
        assert cause in answer["error"]


def test_the_module_is_small_and_stands_alone(site):
    text = (site / "doublecross.mjs").read_text("utf-8")
    assert len(text.encode()) < 30_000
    assert "\nimport " not in text


def test_undo_copies_and_records(rng):
    code = """
      const { board, rules, moves } = file, seen = [];
      const after = count => new Game(board, { ...rules, moves: moves.slice(0, count) });
      const state = game => JSON.stringify([game.drawn, game.owners, game.toPlay, game.moves]);
      const game = after(moves.length);
      const copy = game.copy(), whole = state(game), record = structuredClone(game.toJSON());
      while (game.moves.length) {
        game.undo();
        seen.push(state(game) === state(after(game.moves.length)));
      }
      return [seen, [state(copy), state(Game.fromJSON(record)), whole], JSON.stringify(copy)];"""
    positions = [random_position(board, 2, rng) for board in (*VARIANTS, make_board(RING))]
    answers = ask([{"code": code, "file": question(position)} for position in positions])
    for position, answer in zip(positions, answers, strict=True):
        undone, states, text = answer["value"]
        assert (undone, len(set(states))) == ([True] * len(position.moves), 1)
        record = Record.from_json(text)
        assert (record.board, list(record.moves)) == (position.board, position.moves)
    ours = Record.of(positions[0]).to_json()
    (answer,) = ask([{"code": "return Game.fromJSON(file).moves", "file": ours}])
    assert answer["value"] == positions[0].moves


def test_one_file_plays_every_level(site, tmp_path):
    assert sum(file.stat().st_size for file in site.glob("*.safetensors")) < 800_000
    alone = shutil.copy(site / "hard.safetensors", tmp_path)
    code = """
      const game = new Game("4x4", { moves: [1, 7] }), level = file.level;
      const players = [await loadPlayer(file.alone, { level }), await loadPlayer(file.own)];
      return players.map(player => player.chances(game));"""
    names = {**{tier: tier for tier in TIERS}, **dict(enumerate(LEVELS, 1))}
    files = (
        {"alone": alone, "level": k, "own": site / f"{n}.safetensors"} for k, n in names.items()
    )
    chances = [answer["value"] for answer in ask([{"code": code, "file": x} for x in files])]
    assert all(by_level == by_file for by_level, by_file in chances)
    assert len({str(by_level) for by_level, _ in chances}) > 10


def test_the_experts_proofs_agree_with_pythons_solver(site, rng):
    boards = [*VARIANTS, *map(make_board, ("5x5", "tri6", "6x6", RING))]
    positions = [
        random_position(board, int(rng.integers(3, 22 if board.classic else 12)), rng, tidy)
        for board in boards
        for tidy in (0, 0.8, 1)
    ]
    positions += [random_position(make_board("5x5"), 32, rng, tidy=1) for _ in range(12)]
    file = site / "level1.safetensors"  # whose level must not matter
    answers = ask([question(position, file, milliseconds=60_000) for position in positions])
    solvers = {board: Solver(board, megabytes=8) for board in boards}
    for position, answer in zip(positions, answers, strict=True):
        games = position.games
        (margins,) = solvers[position.board].line_margins(games.positions(), games.drawn == 0)
        assert (answer["exact"], answer["chance"]) == (True, (1 + np.sign(margins.max())) / 2)
        assert margins[answer["line"]] == margins.max()
    assert len({answer["chance"] for answer in answers}) == 3


def test_the_expert_guesses_where_it_cannot_prove(site):
    position = Position("9x9", [0])
    (answer,) = ask([question(position, site / "hard.safetensors", milliseconds=50)])
    assert (answer["exact"], answer["line"] in position.legal) == (False, True)
    assert 0.05 < answer["chance"] < 0.95


@pytest.mark.parametrize("board", ["14x14", "32x32"])
def test_the_expert_is_unsure_of_a_huge_empty_board_with_or_without_time(board, site):
    file = site / "hard.safetensors"
    hurried, calm = ask([question(Position(board), file, milliseconds=x) for x in (1, 2000)])
    assert hurried == {"line": 0, "chance": 0.5, "exact": False}
    assert calm["chance"] == pytest.approx(0.5, abs=0.05)


def test_a_player_with_visits_keeps_more_wins_and_master_is_one(site, rng):
    solver, positions = (
        Solver("5x5"),
        [random_position(make_board("5x5"), 32, rng, 1) for _ in range(60)],
    )
    wins = solver.line_margins(stack(positions).positions(), clip=1) > 0
    code = """
      const loads = [{}, { level: "master" }].map(how => loadPlayer(file, { seed: 0, ...how }));
      const players = await Promise.all(loads);
      const lines = player => GAMES.map(moves => player.choose(new Game("5x5", { moves })));
      return [players.map(player => player.visits), players.map(lines)];"""
    code = code.replace("GAMES", json.dumps([position.moves for position in positions]))
    visits, lines = ask([{"code": code, "file": site / "hard.safetensors"}])[0]["value"]
    bare, searching = wins[np.arange(60), lines].sum(1)
    assert visits == [0, 64]
    assert searching >= max(bare, wins.any(1).sum() - 1)
    ours = load("master:variety=0").probabilities(stack(positions))
    assert (ours[np.arange(60), lines[1]] > 0).mean() > 0.6


def test_bytes_may_come_from_another_realm(site):
    code = """
        const bytes = process.getBuiltinModule("node:fs").readFileSync(file);
        const vm = process.getBuiltinModule("node:vm");
        const buffer = vm.runInNewContext(`new ArrayBuffer(${bytes.length})`);
        new Uint8Array(buffer).set(bytes);
        return [buffer instanceof ArrayBuffer, (await loadPlayer(buffer)).header.kind];
    """
    assert ask([{"code": code, "file": site / "hard.safetensors"}]) == [{"value": [False, "tier"]}]


@pytest.mark.slow
def test_the_folder_installs_as_a_package_with_types(site, tmp_path):
    (tmp_path / "package.json").write_text('{"type": "module"}')
    install = ["npm", "install", "--offline", "--no-audit", "--install-links", site]
    subprocess.run(install, cwd=tmp_path, check=True, capture_output=True)
    program = """
      import { Game, loadPlayer } from "doublecross";
      const url = import.meta.resolve("doublecross/hard.safetensors");
      const player = await loadPlayer(url, { level: 4 });
      console.log(player.choose(new Game("1x1", { moves: [0, 1, 3] })));"""
    (tmp_path / "game.js").write_text(program)
    assert subprocess.check_output(["node", "game.js"], cwd=tmp_path, text=True) == "2\n"
    (tmp_path / "typed.ts").write_text(program + 'new Game("5x5", { misere: 1 });')
    tsc = [ROOT / "node_modules/.bin/tsc", "--noEmit", "--strict", "--module", "nodenext"]
    checked = subprocess.run([*tsc, "typed.ts"], cwd=tmp_path, capture_output=True, text=True)
    assert checked.stdout.count("error") == checked.stdout.count("'number' is not assignable") == 1


@pytest.fixture
def page(site, browser):
    handler = functools.partial(LikeNginx, directory=site.parent)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        page, errors = browser.new_context(viewport={"width": 740, "height": 340}).new_page(), []
        page.on("pageerror", errors.append)
        page.goto(f"http://127.0.0.1:{server.server_port}/{site.name}/")
        yield page
        page.context.close()
        server.shutdown()
    assert errors == []


def draw(page, selector="#board line:not(.drawn)"):
    box = page.locator(selector).first.bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)


def test_the_page_hints_undoes_and_keeps_its_game(page):
    status, drawn = page.locator("#status"), page.locator("#board .drawn")
    expect(status).to_have_text("Your turn.")
    for part in ("#board", "#status", "#score", "#undo"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
    page.select_option("[name=board]", "3x3")
    page.click("#hint")
    expect(status).to_contain_text("Try the green line")
    draw(page, "#board .marked")
    expect(drawn).to_have_count(2)
    page.select_option("[name=tier]", "expert")
    expect(page.locator("#score")).to_contain_text("medium")
    page.select_option("[name=board]", "shape")
    page.get_by_text("Ring").click()
    page.get_by_label("Row 2, column 2").click()
    page.reload()
    expect(drawn).to_have_count(2)
    expect(page.locator("#waiting")).to_contain_text("on a shape of 23 boxes")
    expect(page.locator("[name=tier]")).to_have_value("expert")
    draw(page)
    expect(drawn).not_to_have_count(2)
    page.click("#undo")
    expect(drawn).to_have_count(2)
    page.get_by_role("button", name="New game").click()  # and the question is turned down
    expect(drawn).to_have_count(2)
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="New game").click()
    expect(page.locator("#score")).to_contain_text("expert")
    expect(page.locator("#board polygon")).to_have_count(23)
    assert page.workers


def test_the_page_opens_the_game_that_the_last_release_kept(page, site):
    kept = json.loads((STORED / "0.3.0" / "pages.json").read_text())["exported"]
    expect(page.locator("#status")).to_have_text("Your turn.")
    page.evaluate("([key, text]) => localStorage[key] = text", [f"doublecross /{site.name}/", kept])
    page.reload()
    expect(page.locator("#board .drawn")).to_have_count(2)
    expect(page.locator("#score")).to_contain_text("level 3")


def test_the_page_follows_another_tab_and_its_grid_stays_put(page):
    page.set_viewport_size({"width": 390, "height": 800})
    expect(page.locator("#status")).to_have_text("Your turn.")
    page.select_option("[name=board]", "shape")
    grid = page.locator(".grid")
    top = grid.evaluate("node => node.offsetTop")
    page.get_by_label("Row 4, column 1").click()
    assert grid.evaluate("node => node.offsetTop") == top

    newer = page.context.new_page()
    newer.goto(page.url)
    expect(newer.locator("#status")).to_have_text("Your turn.")
    draw(newer)
    expect(page.locator("#board .drawn")).to_have_count(2)
    page.select_option("[name=seat]", "1")
    newer.reload()
    expect(newer.locator("#board .drawn")).to_have_count(2)


def test_the_page_plays_to_the_end_and_names_a_missing_file(page):
    status = page.locator("#status")
    expect(status).to_have_text("Your turn.")
    page.clock.install()
    page.select_option("[name=tier]", "hard")
    page.select_option("[name=board]", "3x3")
    while "win" not in status.inner_text():
        if status.inner_text() == "Your turn.":
            draw(page)
        page.clock.run_for(400)
    page.select_option("[name=tier]", "expert")
    expect(status).to_have_text("hard wins.")
    page.context.route("**/hard.safetensors", lambda route: route.fulfill(body="<html>gone"))
    page.reload()
    expect(status).to_contain_text("hard.safetensors is not a safetensors file, but an HTML page")
