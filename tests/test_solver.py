import _thread
import json
import os
import threading
from pathlib import Path

import numpy as np
import pytest
from reference import VARIANTS, line_values, random_position, stack

from doublecross.agents import UNSOLVED, NotSolvedError, Solver, load, solve
from doublecross.analysis import review_game
from doublecross.arena.habits import positions_from_play, thrown_away
from doublecross.envs import Position, make_board

# A JSON list of {board, moves, margin, best}. They are from a book, so are not distributed.
PROBLEMS = os.environ.get("BERLEKAMP_PROBLEMS")
LARGER = [make_board(name) for name in ("4x4", "5x5", "1x9", "tri5", "20x20")]
KNOWN = {
    "empty": {"1x1": -1, "1x2": 0, "1x3": -1, "2x2": 2, "2x3": -2, "2x4": 2, "2x5": -2}
    | {"3x3": -3, "3x4": 0},
    "icelandic": {"2x2": 2, "2x3": 4, "3x3": -1},
    "swedish": {"2x2": -4, "2x3": 6, "3x3": 7, "3x4": 4},
}


@pytest.mark.parametrize(("start", "board"), [(s, board) for s in KNOWN for board in KNOWN[s]])
def test_known_values(start, board):
    assert solve([], board, start=start).margin == KNOWN[start][board]


@pytest.mark.parametrize("board", VARIANTS + LARGER, ids=str)
def test_every_line_agrees_with_brute_force(board, rng):
    count = 3 if board.cell_count > 100 else 40 if board in LARGER else 8
    positions = [
        random_position(board, rng.integers(6, 12), rng, rng.random()) for _ in range(count)
    ]
    batch = stack(positions).positions()
    solver = Solver(board, megabytes=0.01, threads=2)  # so small that entries are overwritten
    margins, outcomes = solver.line_margins(batch), solver.margins(batch, clip=1)
    best_margins, best = solver.best_lines(batch, rng.random(batch.drawn.shape))
    for game, position in enumerate(positions):
        values = line_values(position)
        assert {line: margins[game, line] for line in values} == values
        assert best_margins[game] == values[best[game]] == max(values.values())
        assert outcomes[game] == np.sign(max(values.values()))
    solution = solve(position, megabytes=1)
    assert solution.best == [line for line in values if values[line] == solution.margin]


def test_a_larger_position_is_consistent_with_its_lines(rng):
    for _ in range(10):
        solution = solve(random_position("5x5", 32, rng, tidy=0.95), megabytes=4)
        assert solution.margin == max(solution.values.values())


@pytest.mark.skipif(not PROBLEMS, reason="BERLEKAMP_PROBLEMS names no file")
def test_berlekamps_problems():
    for problem in json.loads(Path(PROBLEMS).read_text()):
        solution = solve(problem["moves"], problem["board"])
        assert (solution.margin, solution.best) == (problem["margin"], problem["best"])
        expert = load("expert:nodes=20000", problem["board"], seed=0)
        assert expert.choose(solution.position.games)[0] in problem["best"]


def test_who_wins_is_cheaper_and_best_waits_until_asked():
    solution = solve([], "3x3")
    assert solution.solver.nodes == 0
    counts = [
        (getattr(solution, part), solution.solver.nodes)[1]
        for part in ("outcome", "margin", "best")
    ]
    assert 0 < counts[0] < counts[1] < counts[2]


@pytest.mark.parametrize("limit", [{"nodes": 1000}, {"seconds": 0.05}])
@pytest.mark.parametrize("board", ["5x5", "20x20"])
@pytest.mark.parametrize("misere", [False, True])
def test_a_limit_gives_not_solved(limit, board, misere):
    with pytest.raises(NotSolvedError, match="Not solved"):
        _ = solve([], board, misere=misere, **limit).margin


def test_giving_up_leaves_nothing_wrong_in_the_table():
    solver, empty = Solver("3x3"), Position("3x3").games.positions()
    answers = [solver.margins(empty, nodes=500)[0] for _ in range(100)]
    assert set(answers) == {UNSOLVED, -3}


def test_ctrl_c_stops_the_search():
    solution = solve([], "5x5", seconds=60)
    solution.solver.on_progress = lambda nodes: nodes and _thread.interrupt_main()
    threads = threading.active_count()
    with pytest.raises(KeyboardInterrupt):
        _ = solution.margin
    assert threading.active_count() <= threads


def test_review_finds_each_move_that_threw_a_result_away(rng):
    game = random_position("2x2", 0, rng)
    verdicts = review_game(game, Solver("2x2"))
    assert len(verdicts) == 12
    for verdict in verdicts:
        values = line_values(Position("2x2", game.moves[: verdict.move - 1]))
        assert (verdict.before, verdict.after) == (max(values.values()), values[verdict.line])
    assert any(verdict.threw_away for verdict in verdicts)


def test_thrown_away_counts_won_positions_that_a_line_gives_up(rng):
    player = load("careless", "2x3", 0)
    games = positions_from_play(player, 8, 60, rng)
    assert set(games.positions().open_lines) == {8}
    solver = Solver("2x3")
    results = solver.line_margins(games.positions(), clip=1)
    player.reseed(1)
    chosen = results[np.arange(60), player.choose(games)][results.max(1) == 1]
    player.reseed(1)
    assert thrown_away(player, games, solver, 10**6).tolist() == (chosen < 1).tolist()
    assert 0 < (chosen < 1).sum() < len(chosen)
