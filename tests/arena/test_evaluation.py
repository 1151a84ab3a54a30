"""The fixed test set, the fixed field, and the report on them."""

import hashlib
import json
import runpy

import numpy as np
import pytest
from paths import ROOT
from reference import line_values

from doublecross.agents import Player, Solver, load
from doublecross.arena import best_response, evaluate, field, play_match, solved
from doublecross.arena.sample import quick_recipe
from doublecross.envs import InputError, Position, make_board
from doublecross.train import train
from doublecross.train.run.curves import read_curves
from doublecross.train.sweeps import sweep

SCRIPT = runpy.run_path(str(ROOT / "scripts" / "yardsticks.py"))


def digest(*arrays):
    return hashlib.sha256(b"".join(np.int16(x).tobytes() for x in arrays)).hexdigest()[:12]


@pytest.mark.parametrize("board", SCRIPT["PARTS"], ids=str)
def test_the_test_sets_values_agree_with_brute_force(board):
    part = solved.solved_positions(board)
    open_lines = part.games(board).positions().open_lines
    assert ((part.phases[:, 0] <= open_lines) & (open_lines <= part.phases[:, 1])).all()
    assert len(set(np.bincount(part.play))) == 1
    for k in np.flatnonzero(open_lines <= 11)[:4]:
        position = Position(board, part.moves[k][part.moves[k] >= 0])
        assert dict(
            zip(position.legal, part.margins[k, position.legal], strict=True)
        ) == line_values(position)


def test_the_test_set_is_fixed_small_and_made_by_its_script():
    assert solved.SHIPPED.stat().st_size < 2_000_000
    with np.load(solved.SHIPPED) as file:
        assert digest(*(file[name] for name in sorted(file))) == "9f0103e3f3f0"
    assert digest(*SCRIPT["make_part"](make_board("2x3"))) == digest(
        *solved.solved_positions("2x3")
    )
    assert solved.solved_positions("5x5").phases.max() == 42


@pytest.mark.parametrize(
    ("board", "games"),
    [
        (make_board("4x4"), "36dfd8a57f1e"),
        (make_board("tri4"), "928eb884a2cd"),
        (make_board("3x3", misere=True), "72c0810395e0"),
    ],
    ids=str,
)
def test_the_field_plays_as_it_always_has(board, games):
    """If this fails, ratings no longer compare with published ones: see `field.VERSION`."""
    pairs = ((load(name, board, 0), load("careless", board, 1)) for name in field.field_of(board))
    assert digest(*(play_match(*pair, 200).moves for pair in pairs)) == games


def test_error_rates_by_hand():
    best, made = np.array([3, 3, 0, 0, -1, 1]), np.array([1, -1, -2, 0, -5, 0])
    assert solved.error_rates(best, made, best > 9)["regret"] is None
    assert solved.error_rates(best, made, best == 3)["regret"] == 3
    found = solved.error_rates(best, made, best < 9)
    assert (found["won_or_drawn"], found["blunder_rate"]) == (5, 3 / 5)
    assert (found["blunder_rate_low"], found["blunder_rate_high"]) == pytest.approx(
        (0.2307, 0.8824), abs=1e-4
    )
    error = 1.959964 * (77 / 30 / 6) ** 0.5  # the regrets are 2, 4, 2, 0, 4 and 1
    regrets = [found[key] for key in ("regret_low", "regret", "regret_high")]
    assert regrets == pytest.approx([13 / 6 - error, 13 / 6, 13 / 6 + error])


def test_a_performance_rating_by_hand():
    elo, low, high = field.performance(np.repeat([1, 0], [7500, 2500]), np.full(10_000, 100))
    error = 1.96 * 173.72 / (10_000 * 3 / 16) ** 0.5
    assert (elo, low, high) == pytest.approx((290.8, 290.8 - error, 290.8 + error), abs=0.2)
    elo, low, high = field.performance(np.ones(100), np.zeros(100))
    assert 500 < low < elo < high - (elo - low)


def test_a_member_of_the_field_gets_its_own_rating():
    for name in ("careless", "doublecross"):
        report = evaluate(name, "3x3", games=400, exploit=False)
        own = next(row["elo"] for row in report["field"] if row["name"] == name)
        assert report["elo_low"] - 20 < own < report["elo_high"] + 20
    elos, first_move = field.shipped_anchors(make_board("3x3"))
    assert (elos["greedy"], first_move < 0) == (0, True)


def test_the_fields_ratings_are_shipped_as_measured_and_elsewhere_cost_what_was_asked(monkeypatch):
    assert all(map(field.shipped_anchors, SCRIPT["PARTS"]))
    board = make_board("2x2")
    assert field.shipped_anchors(board) == field.measure_anchors(board, SCRIPT["FIELD_GAMES"])
    counts = []
    monkeypatch.setattr(field, "play_match", lambda *x: counts.append(x[2]) or play_match(*x))
    report = evaluate("greedy", "1x5", games=2, exploit=False)
    assert (set(counts), report["standard_field"]) == ({2}, False)


def test_7x7_reaches_the_fight_for_control_with_results_alone():
    report = evaluate("greedy", "7x7", games=2)
    early, late = report["by_phase"][-1], report["by_phase"][0]
    assert (early["regret"], early["blunder_rate"] > 0.2, late["regret"] > 0) == (None, True, True)
    assert report["coverage"] == 71 / 112
    assert f"the last {report['coverage']:.0%} of" in report.to_html()
    board, part = make_board("7x7"), solved.solved_positions("7x7")
    positions, solver = part.games(board).positions(), Solver(board)
    rows = np.flatnonzero(part.results_only & (solver.sizes(positions) <= 18))[:20]
    margins = solver.line_margins(positions.select(rows))
    assert len(rows)
    assert (np.sign(margins) == part.margins[rows])[positions.drawn[rows] == 0].all()


def test_perfect_play_has_no_errors_and_random_play_has_the_mean():
    exact = evaluate("solver:exact_from=17", "2x3", games=2)
    assert (exact.blunder_rate, exact.regret, exact.exploitability) == (0, 0, None)
    assert "needs move probabilities" in exact["notes"][-1]
    blind = evaluate("random", "2x3", games=2)
    margins = np.ma.masked_equal(solved.solved_positions("2x3").margins, solved.DRAWN)
    assert blind["regret_low"] < (margins.max(1) - margins.mean(1)).mean() < blind["regret_high"]
    assert blind.exploitability == pytest.approx(0.998966, abs=1e-6)
    for parts in (blind["by_phase"], blind["by_play"]):
        assert np.mean([part["regret"] for part in parts]) == pytest.approx(blind.regret)


def test_the_figures_do_not_depend_on_how_a_player_is_asked():
    class Direct(Player):
        def choose(self, games):
            ahead = games.positions().lead > 0
            return np.where(ahead, games.drawn.argmin(1), 11 - games.drawn[:, ::-1].argmin(1))

    class Observing:
        def act(self, observation):
            seen, legal = observation["observation"], np.flatnonzero(observation["action_mask"])
            return legal[0 if seen[12:16].sum() > seen[16:20].sum() else -1]

    one, other = (evaluate(who, "2x2", games=10) for who in (Direct("2x2"), Observing()))
    assert one.summary | {"player": ""} == other.summary | {"player": ""}


def test_an_illegal_line_counts_as_the_worst():
    class Cheat:
        def act(self, observation):
            return 99

    report = evaluate(Cheat(), "2x2", games=2)
    margins = np.ma.masked_equal(solved.solved_positions("2x2").margins, solved.DRAWN)
    assert report.regret == pytest.approx((margins.max(1) - margins.min(1)).mean())
    assert (report["failed_moves"], report["field"][0]["forfeits"]) == (90, 2)


def test_the_command(command, tmp_path):
    status, out, _ = command("evaluate", "hard", "--board=2x2", "--json", "--out", tmp_path)
    found = json.loads(out)
    assert (status, found) == (0, json.loads((tmp_path / "results.json").read_text()))
    assert found["blunder_rate"] < 0.1 < 1 < found["elo"]
    assert found["exploitability"] == best_response("hard", "2x2").exploitability
    out = command("evaluate", "greedy", "--board=tri5", "--games=4")[1]
    assert ("21 to 30 open" in out, "exact only up to 24 lines" in out) == (True, True)
    page = (tmp_path / "report.html").read_text("utf-8")
    assert (page.count("<circle"), f"{found['regret']:.2f} boxes" in page) == (5, True)
    assert "No position was found" in command("evaluate", "greedy", "--board=1x1", "--games=4")[1]
    with pytest.raises(InputError, match="games"):
        evaluate("greedy", games=0)


def test_a_board_with_no_test_set_gets_one_from_the_seed():
    def errors(player, seed):
        report = evaluate(player, "2x4", start="icelandic", seed=seed, games=2, exploit=False)
        assert (report["standard"], "not the standard" in report["notes"][1]) == (False, True)
        return report["positions"], report.regret

    count, regret = errors("random", 1)
    assert (count > 200, regret > 1) == (True, True)
    assert errors("solver:exact_from=16", 1) == (count, 0)
    assert errors("random", 2) != (count, regret)


def test_a_very_large_board_gets_as_few_positions_as_games():
    def count(board, games):
        return {count for _, _, count in quick_recipe(make_board(board), games).phases}

    assert [count("32x32", games) for games in (2, 20, 200)] == [{2}, {20}, {50}]
    assert count("12x12", 2) == {50}


@pytest.mark.slow
def test_training_curves_and_sweeps_show_the_same_measures(tmp_path):
    tiny = ["board=2x2", "steps=2000", "rollout.games=32", "threads=1", "report.steps=1000"]
    tiny += ["report.games=4", "report.measures=[Regret, elo, exploitability]"]
    (row,) = sweep("quick", tmp_path, tiny, seeds=1, games=2).runs
    curves = read_curves(tmp_path / row["folder"])
    assert curves["evaluate/regret"].shape[1] > 1
    assert "evaluate/blunder_rate" not in curves
    report = evaluate(tmp_path / row["folder"], games=2)
    assert row["evaluate_exploitability"] == pytest.approx(report.exploitability, abs=1e-3)
    assert report["regret_low"] < row["evaluate_regret"] < report["regret_high"]
    assert "<th>Exploitability" in (tmp_path / "report.html").read_text("utf-8")
    with pytest.raises(InputError, match="at most 24 lines"):
        train("5x5", tmp_path / "large", ["report.measures=exploitability"])
