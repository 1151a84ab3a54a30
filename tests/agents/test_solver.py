import _thread
import json
import os
import threading
import time
from pathlib import Path

import numpy as np
import pytest
from reference import VARIANTS, line_values, random_position, stack

from doublecross.agents import UNSOLVED, NotSolvedError, Solver, load, solve
from doublecross.agents.solver import batch
from doublecross.agents.solver.cuts import _dominated, list_cuts
from doublecross.agents.solver.keys import plain_key
from doublecross.agents.solver.search import new_searches, which_of
from doublecross.agents.solver.skeleton import (
    GROUND,
    RING,
    build,
    cancel_pairs,
    cut,
    gain,
    pack,
    unpack,
)
from doublecross.agents.solver.table import age_of, new_table, recall, remember, scramble
from doublecross.analysis.review import review_game
from doublecross.arena.habits import positions_from_play, thrown_away
from doublecross.envs import Position, make_board
from doublecross.envs.chains import find_offer, new_strings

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
    together = stack(positions).positions()
    solver = Solver(board, megabytes=0.01, threads=2)  # so small that entries are overwritten
    margins, outcomes = solver.line_margins(together), solver.margins(together, clip=1)
    best_margins, best = solver.best_lines(together, rng.random(together.drawn.shape))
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
    with pytest.raises(KeyboardInterrupt):
        _ = solution.margin
    table = solution.solver._table[:100_000]
    before = table.copy()
    time.sleep(0.05)
    assert before.any()
    assert (table == before).all()  # so no thread is still at it


def test_calls_reuse_their_threads(monkeypatch):
    workers, solve_batch = set(), batch.solve_batch

    def noting(*arguments, **keywords):
        workers.add(threading.current_thread())
        solve_batch(*arguments, **keywords)

    monkeypatch.setattr(batch, "solve_batch", noting)
    for _ in range(100):
        Solver("2x2", megabytes=1, threads=2).margins(Position("2x2").games.positions())
    assert 1 < len(workers) < 50


@pytest.mark.parametrize("megabytes", [0.25, 16])
@pytest.mark.parametrize(
    ("board", "lines"), [("5x5", 33), ("4x4", 26), (make_board("3x3", misere=True), 15)], ids=str
)
def test_threads_on_one_position_find_what_one_thread_does(board, lines, megabytes, rng):
    for _ in range(4):
        position = random_position(board, lines, rng, tidy=1).games.positions()
        alone, team = Solver(board), Solver(board, megabytes=megabytes, threads=4)
        assert team.margins(position) == alone.margins(position)
        assert (team.line_margins(position, clip=1) == alone.line_margins(position, clip=1)).all()


def test_every_thread_works_on_a_single_position(monkeypatch):
    teams, new_searches = [], batch.new_searches
    monkeypatch.setattr(
        batch, "new_searches", lambda *a: teams.append(new_searches(*a)) or teams[-1]
    )
    assert Solver("3x4", threads=2).margins(Position("3x4").games.positions()) == 0
    assert teams[0]["nodes"].min() > teams[0]["nodes"].sum() / 20


@pytest.mark.slow
def test_a_larger_search_agrees_with_one_that_shares_nothing(rng):
    """Brute force stops short of the sizes at which keys by shape, and their faults, come in."""

    def slowly(skeleton, known):
        if (key := tuple(sorted(skeleton))) not in known:
            strings, after = np.array(key), np.zeros(len(key), np.int64)
            values = []
            for which in {string: k for k, string in enumerate(key)}.values():
                left, boxes, price = cut(strings, len(key), which, after)
                values.append(-gain(boxes, price, slowly(after[:left].tolist(), known)))
            known[key] = max(values)
        return known[key]

    solver, checked = Solver("5x5"), 0
    while checked < 12:
        position = random_position("5x5", rng.integers(28, 33), rng, tidy=1)
        s = new_strings(position.board.line_cells, position.board.cell_lines)
        skeleton = np.zeros(60, np.int64)
        count = build(s, position.drawn, skeleton)
        if 14 <= count <= 16 and not (s.sides == 1).any() and position.score == (0, 0):
            checked += 1
            value = slowly(skeleton[:count].tolist(), {(): 0})
            assert solver.margins(position.games.positions()) == value


def test_a_cuts_key_and_boxes_are_those_of_making_it(rng):
    board, table = make_board("4x5"), new_table(0.01)
    (search,) = team = new_searches(board, 1)
    s = new_strings(board.line_cells, board.cell_lines)
    here, after = team["skeletons"][0, :2]

    def boxes(skeleton):
        strings = [unpack(string) for string in skeleton]
        junctions = {end for a, b, _ in strings for end in (a, b)} - {GROUND, RING}
        return len(junctions) + sum(length for *_, length in strings)

    for _ in range(300):
        find_offer(s, random_position(board, rng.integers(12, 32), rng, tidy=0.9).drawn)
        count = cancel_pairs(here, build(s, s.rest, here))
        key = plain_key(here, count)
        listed = list_cuts(table, search, 0, count, key, boxes(here[:count]), -30, 0)
        for which in map(which_of, search["moves"][0, :listed]):
            left = cancel_pairs(after, cut(here, count, which, after).strings)
            assert search["child_keys"][0, which] == plain_key(after, left)
            assert search["child_boxes"][0, which] == boxes(after[:left])


def test_a_short_chain_does_not_stand_in_for_a_long_one():
    short, long, longer = (pack(GROUND, GROUND, length) for length in (1, 3, 4))
    skeleton = np.array([short, long, longer, long, pack(GROUND, GROUND, 2)])
    assert [_dominated(skeleton, 5, k) for k in range(5)] == [False, False, True, True, True]


def test_sums_of_two_strings_make_different_keys():
    strings = [pack(a, b, n) for b in range(27) for a in range(b + 1) for n in range(8)]
    terms = np.array([scramble(string) for string in strings])
    sums = np.sort(np.add.outer(terms, terms)[np.triu_indices(len(terms))])
    assert np.diff(sums).all()


def test_mirror_images_cost_almost_nothing(rng):
    position = random_position("4x4", 29, rng, tidy=1)
    solver = Solver("4x4")
    margin = solver.margins(position.games.positions())
    first = solver.nodes
    for symmetry in position.board.symmetries[1:]:
        assert solver.margins(Position("4x4", symmetry[position.moves]).games.positions()) == margin
    assert solver.nodes - first < 50 < first


def test_old_entries_give_way_to_new_ones():
    table = new_table(0.001)
    same_bucket = [k * len(table) for k in range(1, 9)]
    for key in same_bucket[:4]:
        remember(table, key, 1, 3, 7, 30)
    for key in same_bucket[4:]:
        remember(table, key, -1, 1, 5, 10 + age_of(table, 100_000))
    assert [recall(table, key) for key in same_bucket[4:]] == [(-1, 1, 5)] * 4


@pytest.mark.parametrize("misere", [False, True])
def test_bounds_close_in_on_the_margin(misere, rng):
    position = random_position(make_board("3x3", misere=misere), 16 if misere else 22, rng, tidy=1)
    solution = solve(position)
    widths = [np.ptp(solution.bounds)]
    assert solution.outcome == np.sign(solution.bounds).min() == np.sign(solution.bounds).max()
    widths.append(np.ptp(solution.bounds))
    assert (solution.margin,) * 2 == solution.bounds
    assert widths[0] == 18 > widths[1]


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
