import csv
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from paths import EXAMPLES
from training import TORCHRUN

from doublecross.agents import Solver, load
from doublecross.agents.checkpoints import checkpoints
from doublecross.agents.external.process import PlayerFaultError
from doublecross.analysis.review import review_game
from doublecross.arena import tournament
from doublecross.arena.match import default_opening, make_openings
from doublecross.arena.report import headline
from doublecross.core.plugins import find_class
from doublecross.core.shell import join_command
from doublecross.envs import InputError, Position, Record, make_board
from doublecross.envs.chains import line_facts

FIELD = ["random", "greedy", "solver:nodes=200"]


def games(standings):
    return [record.to_json() for record in standings.records()]


def test_the_summary_agrees_with_the_records(tmp_path):
    summary = tournament(FIELD, board="2x2", misere=True, games=25, out=tmp_path).summary
    assert json.loads((tmp_path / "results.json").read_text()) == summary
    assert summary["players"][-1]["name"] == "random"
    records = [Record.load(tmp_path / "games.jsonl", game) for game in range(1, 76)]
    for pair in summary["pairs"]:
        theirs = [record for record in records if set(record.players) == {pair["a"], pair["b"]}]
        seats = np.array([record.players.index(pair["a"]) for record in theirs])
        margins = np.array([record.replay().games.margin[0] for record in theirs]) * (1 - 2 * seats)
        assert (pair["wins"], pair["draws"]) == ((margins > 0).sum(), (margins == 0).sum())
        assert pair["a_second"]["losses"] == (margins[seats == 1] < 0).sum()
        assert pair["mean_margin"] == pytest.approx(margins.mean())
        assert pair["distinct_games"] == len(set(theirs))
        assert theirs[0].moves[:2] == theirs[1].moves[:2]
        assert theirs[0].players == theirs[1].players[::-1]


def test_the_seed_fixes_the_games():
    one, again, other = (games(tournament(FIELD, board="3x3", games=12, seed=s)) for s in (1, 1, 2))
    assert one == again != other


@pytest.mark.parametrize("name", ["5x5", "tri3", "1x1"])
def test_openings_are_safe(name, rng):
    assert default_opening(make_board("5x5")) == 6
    for lines in make_openings(make_board(name), 20, 6, rng):
        position = Position(name, lines[lines >= 0])
        assert position.score == (0, 0)
        assert not line_facts(position.board, position.drawn[None]).closes.any()


def test_an_interrupted_tournament_resumes(tmp_path):
    def stop(done, due):
        if done >= 50:
            raise KeyboardInterrupt

    settings, seen = {"board": "3x3", "games": 30, "mistakes": True}, []
    with pytest.raises(KeyboardInterrupt):
        tournament(FIELD, out=tmp_path, on_progress=stop, **settings)
    with open(tmp_path / "journal.jsonl", "a") as journal:
        journal.write('{"a":0,"b":')  # as a kill in mid-write leaves it
    with pytest.raises(InputError, match="resume=True"):
        tournament(FIELD, out=tmp_path, **settings)
    with pytest.raises(InputError, match="seed=0, not 1"):
        tournament(FIELD, out=tmp_path, resume=True, seed=1, **settings)
    resumed = tournament(
        FIELD, out=tmp_path, resume=True, on_progress=lambda n, _: seen.append(n), **settings
    )
    whole = tournament(FIELD, **settings)
    assert min(seen) == 50
    assert (
        games(resumed)
        == games(whole)
        == games(tournament(FIELD, out=tmp_path, resume=True, **settings))
    )
    rates = {p["name"]: p["mistakes"] / p["judged_moves"] for p in resumed.summary["players"]}
    assert rates["random"] > rates["greedy"] > rates["solver:nodes=200"]


def test_a_gauntlet_of_a_runs_checkpoints(trained):
    summary = tournament(
        [trained, "greedy", "greedy"], gauntlet=True, checkpoints=True, games=4
    ).summary
    assert summary["board"] == "3x3"
    assert len(summary["pairs"]) == 2 * len(checkpoints(trained))
    assert {pair["b"] for pair in summary["pairs"]} == {"greedy", "greedy #2"}


@pytest.mark.parametrize(("step", "verdict"), [(1, "stronger"), (-1, "not stronger")])
def test_the_sequential_test_stops_early(step, verdict):
    summary = tournament(["doublecross", "greedy"][::step], sequential=True, games=5000).summary
    assert summary["sequential"]["verdict"] == verdict
    assert summary["games"] <= 100


@pytest.mark.slow
def test_two_ranks_play_the_same_games(tmp_path):
    command = [sys.executable, *TORCHRUN, "-m", "doublecross.cli", "tournament", *FIELD, "--json"]
    options = ["--board=3x3", "--games=20", "--out", tmp_path]
    done = subprocess.run([*command, *options], capture_output=True, check=True)
    assert json.loads(done.stdout)["games"] == 60
    alone = games(tournament(FIELD, board="3x3", games=20))
    assert (tmp_path / "games.jsonl").read_text().splitlines() == alone


def test_the_example_players(monkeypatch):
    monkeypatch.chdir(EXAMPLES)
    players = [
        "python:my_player.BoxTaker",
        "program:" + join_command(sys.executable, "my_program.py"),
    ]
    summary = tournament(players, board="3x3", games=20).summary
    assert summary["forfeits"] == []
    assert summary["pairs"][0]["score"] > 0.7


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ("1 / 0", "crashed: ZeroDivisionError: division by zero"),
        ("time.sleep(60)", "gave no answer within 1 s"),
        ("print(99)", "drew the illegal line '99'"),
        ("print('x' * 10**6)", "drew the illegal line 'xxx"),
    ],
)
def test_a_faulty_player_forfeits_that_game_only(fault, reason, tmp_path):
    (tmp_path / "faulty.py").write_text(
        "import json, time\ninput()\nprint('ready')\nwhile request := json.loads(input()):\n"
        f"    {fault} if request['to_play'] else print(request['legal'][0])\n"
    )
    name = "program:" + join_command(sys.executable, "-u", tmp_path / "faulty.py")
    standings = tournament([name, "greedy"], board="2x2", games=3, move_seconds=1)
    (forfeit,) = standings.summary["forfeits"]
    assert (forfeit["game"], forfeit["player"]) == (2, name)
    assert forfeit["reason"].startswith(reason)
    assert standings.summary["pairs"][0]["a_second"] == {"wins": 0, "draws": 0, "losses": 1}
    assert [record.replay().over for record in standings.records()] == [True, False, True]
    with pytest.raises(PlayerFaultError, match=reason):
        load(name, "2x2", move_seconds=1).choose(Position("2x2", [0]).games)


@pytest.mark.parametrize(
    ("name", "cause"),
    [("python:no_such.Thing", "No module named"), ("program:no-such", "No such file|WinError 2")],
)
def test_a_player_that_cannot_start_is_refused(name, cause):
    with pytest.raises(InputError, match=cause):
        tournament([name, "greedy"])


def test_names_stay_text_in_the_report_and_the_csv(trained, tmp_path, monkeypatch, browser):
    name = "=1+1<img src=x onerror=alert(1)><!--<script>"
    monkeypatch.chdir(tmp_path)
    Path(name).write_bytes(checkpoints(trained)[-1].read_bytes())
    standings = tournament([name, "random"], games=4, out="out")
    with open("out/players.csv") as file:
        assert {row["name"] for row in csv.DictReader(file)} == {f"'{name}", "random"}

    page, trouble = browser.new_page(), []
    page.on("pageerror", trouble.append)
    page.on(
        "request", lambda request: request.url.endswith("report.html") or trouble.append(request)
    )
    page.goto((tmp_path / "out" / "report.html").as_uri())
    assert name in page.locator("#ratings .name").all_inner_texts()
    assert page.inner_text("#caption").startswith("Move 1 of 24")
    page.fill("#move", "24")
    score = next(standings.records()).replay().score
    assert f"{name} (A) {score[0]}, random (B) {score[1]}" in page.inner_text("#caption")
    page.click("#back")
    assert page.inner_text("#caption").startswith("Move 23 of 24")
    assert page.locator("#board polygon[fill='#f0ece2']").count() in (1, 2)  # still open
    assert trouble == []


def test_the_report_explains_itself_on_a_phone(tmp_path, browser):
    players = {"best": "solver", "dice": "random", "coin": "random"}
    tournament(players, board="2x2", games=60, opening=2, mistakes=True, out=tmp_path)
    page = browser.new_page(viewport={"width": 360, "height": 700})
    page.goto((tmp_path / "report.html").as_uri())
    headline = page.inner_text("#headline")
    assert headline.startswith("best is the strongest. Too close to tell apart: ")
    assert "gave up a win or a draw" in page.inner_text("body")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.evaluate(
        "[...document.querySelectorAll('.scroll')].every(x => x.scrollWidth < 360)"
    )

    assert page.locator("td small", has_text=" to ").first.is_visible()  # a pair's interval

    page.select_option("#game", index=13)
    assert page.locator("#game :checked").inner_text().startswith("Game 122: coin v dice")
    assert "random opening" in page.inner_text("#caption")
    position = Record.load(tmp_path / "games.jsonl", 122).replay()
    thrown = [v.move for v in review_game(position, Solver("2x2")) if v.threw_away and v.move > 2]
    assert page.locator("#mistakes button").all_inner_texts() == [f"Move {k}" for k in thrown]
    page.locator("#mistakes button").last.click()
    assert "A mistake" in page.inner_text("#caption")
    assert page.locator("#board .opening").count() == 2
    assert page.locator("#board .mistake").count() == len(thrown)


def test_the_headline_names_no_winner_among_equals():
    standings = tournament(["greedy", "greedy", "random"], board="3x3", games=40)
    assert "rates highest, but these games cannot tell it from greedy" in headline(standings)


def test_every_pair_plays_the_same_openings():
    standings = tournament(FIELD, board="4x4", games=24)  # the solver's legs are shorter
    openings = [
        [r.moves[:4] for leg in legs for r in leg_records(standings, leg)]
        for legs in standings.pairs()
    ]
    assert openings[0] == openings[1] == openings[2]
    assert len(set(openings[0])) == 12


def leg_records(standings, leg):
    return [standings.record(leg, game) for game in range(len(leg.match.margins))]


def test_the_headline_tells_a_swept_player_from_the_rest():
    standings = tournament(["hard", "medium", "doublecross", "random"], board="3x3", games=20)
    *_, third, last = standings.summary["players"]
    assert (last["name"], last["score"]) == ("random", 0)
    assert last["elo_high"] < third["elo_low"]
    assert "random" not in headline(standings)


def test_a_module_that_fails_to_import_is_blamed_for_its_own_error(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("pupil").mkdir()
    Path("pupil/broken.py").write_text("import not_installed")
    Path("pupil/nested.py").write_text("class Outer:\n    class Inner: ...")
    with pytest.raises(InputError, match="No module named 'not_installed'"):
        find_class("pupil.broken.Agent")
    assert find_class("pupil.nested.Outer.Inner").__name__ == "Inner"
