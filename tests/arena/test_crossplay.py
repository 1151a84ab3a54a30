"""A table of scores: its equilibrium, its cycles and its heat map."""

import csv
import json

import numpy as np
import pytest
from scipy.optimize import linprog
from scipy.stats import entropy

from doublecross.agents.checkpoints import checkpoint_steps, checkpoints
from doublecross.arena import report, tournament
from doublecross.arena.crossplay import cycles, nash

ROCK_PAPER_SCISSORS = np.array([[0.5, 0, 1], [1, 0.5, 0], [0, 1, 0.5]])


@pytest.mark.parametrize(
    ("scores", "weights"),
    [
        (ROCK_PAPER_SCISSORS, [1 / 3] * 3),
        (ROCK_PAPER_SCISSORS[[0, 0, 1, 2]][:, [0, 0, 1, 2]], [1 / 6, 1 / 6, 1 / 3, 1 / 3]),
        # Each one's weight goes by the edge between the other two: 0.1, 0.2 and 0.3.
        ([[0.5, 0.8, 0.3], [0.2, 0.5, 0.6], [0.7, 0.4, 0.5]], [1 / 6, 1 / 3, 1 / 2]),
        ([[0.5, 0.501, 1], [0.499, 0.5, 1], [0, 0, 0.5]], [1, 0, 0]),
        (np.full((4, 4), 0.5), [0.25] * 4),
        # The first two tie, and the third would beat a mixture with over a quarter of the second.
        ([[0.5, 0.5, 0.6], [0.5, 0.5, 0.2], [0.4, 0.8, 0.5]], [0.75, 0.25, 0]),
    ],
)
def test_equilibria_worked_out_by_hand(scores, weights):
    assert nash(np.array(scores)) == pytest.approx(weights, abs=1e-6)


def test_nobody_beats_the_equilibrium_of_a_random_table(rng):
    for count in (2, 5, 12, 40, 120):
        edges = np.triu(rng.integers(-2, 3, (count, count)), 1) / 4
        edges -= edges.T
        weights = nash(edges + 0.5)
        corner = linprog(rng.random(count), edges, np.zeros(count), [[1] * count], [1]).x
        assert (edges @ weights).max() < 1e-5
        assert entropy(weights) > entropy(corner.clip(0)) - 1e-4


def test_a_cycle_needs_three_significant_results():
    least = np.array([[0.5, 0.6, 0.1], [0.2, 0.5, 0.55], [0.7, 0.3, 0.5]])
    assert (cycles(least), cycles(least.T)) == ([(0, 1, 2)], [(0, 2, 1)])
    least[1, 2] = 0.49
    assert cycles(least) == []


def test_a_tournament_has_them_in_its_json_and_a_gauntlet_has_no_equilibrium(command):
    field = ["random", "solver", "greedy"]
    found = json.loads(command("tournament", *field, "--board=3x3", "--games=20", "--json")[1])
    assert (found["nash"], found["cycles"]) == ({"random": 0, "solver": 1, "greedy": 0}, [])
    assert found["scores"]["solver"]["random"] == pytest.approx(1 - found["pairs"][0]["score"])
    gauntlet = tournament(field, board="2x2", games=2, gauntlet=True)
    assert (gauntlet.nash, np.isnan(gauntlet.scores).sum()) == (None, 2)


def test_checkpoints_get_a_heat_map_in_training_order(trained, tmp_path, monkeypatch):
    drawn, draw = [], report.draw_heat_maps
    monkeypatch.setattr(report, "draw_heat_maps", lambda x: drawn.extend(x.values()) or draw(x))
    tournament([trained, "greedy"], checkpoints=True, gauntlet=True, games=2, out=tmp_path)
    ((names, scores),) = drawn
    steps = [int(name.split("@")[1]) for name in names[:-1]]
    assert steps == [checkpoint_steps(path) for path in checkpoints(trained)]
    assert np.isnan(scores[0, 1]) and not np.isnan(scores[:, -1]).any()  # they never met
    assert 'src="data:image/png' in (tmp_path / "report.html").read_text("utf-8")


@pytest.mark.parametrize("verb", ["exploit", "evaluate"])
def test_a_measure_goes_through_a_runs_checkpoints(verb, trained, command, tmp_path):
    options = "--board=2x2", "--games=4", "--checkpoints", "--out", tmp_path
    assert command(verb, f"{trained}:temperature=1", *options)[0] == 0
    with open(tmp_path / "checkpoints.csv") as file:
        first, *_, last = rows = list(csv.DictReader(file))
    assert [int(row["steps"]) for row in rows] == [*map(checkpoint_steps, checkpoints(trained))]
    assert float(first["exploitability_boxes"]) > float(last["exploitability_boxes"])
    assert (tmp_path / "checkpoints.png").read_bytes()[1:4] == b"PNG"


def test_nash_among_nearly_deterministic_players(rng):
    rows = "0 -1 -200 200 -1 -1", "0 0 -200 200 -200 200", "0 0 0 -1 0 200", "0 0 0 0 1 200"
    known = np.array([row.split() for row in (*rows, "0 0 0 0 0 -200", "0 0 0 0 0 0")], int)
    others = (np.triu(rng.choice([-200, -1, 0, 1, 200], (n, n)), 1) for n in [*range(9, 25)] * 2)
    for edges in (known, *others):
        scores = 0.5 + (edges - edges.T) / 400
        assert (scores @ nash(scores)).max() < 0.501
