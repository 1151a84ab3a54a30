"""`analyse`, as a function, a command and a page."""

import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from paths import RECORDS
from reference import line_values, random_position

from doublecross.agents import Solver, load
from doublecross.agents.solver import UNSOLVED, book
from doublecross.agents.solver.budget import Budget
from doublecross.analysis import GameAnalysis, MoveAnalysis, analyse
from doublecross.analysis.game import analyse_game
from doublecross.analysis.hints import hint_in_words
from doublecross.analysis.lines import analyse_position
from doublecross.analysis.page import stages_of, to_html
from doublecross.analysis.review import review_game
from doublecross.analysis.words import cost_in_words, decision_in_words, margin_in_words
from doublecross.arena import play_match
from doublecross.envs import InputError, Position, Record, make_board

SMALL = [
    make_board("3x3"),
    make_board("tri3"),
    make_board("2x3", misere=True),
    make_board("2x3", extra_turn=False),
]


def by_nodes(work, subject, nodes):
    """Analyse on a budget that does not depend on the machine."""
    searcher = load("expert:nodes=1", subject.board).searcher
    return work(subject, searcher, Budget.for_search(searcher.solver, nodes, None))


def played(first, second, board="5x5", seed=0):
    match = play_match(load(first, board, seed), load(second, board, seed + 1), 1)
    return Record(match.board, tuple(match.moves[0].tolist()), (first, second))


@pytest.mark.parametrize("board", SMALL, ids=str)
def test_a_small_position_is_exact(board, rng):
    for _ in range(4):
        position = random_position(board, rng.integers(1, 11), rng, tidy=0.7)
        found, values = analyse(position, seconds=60), line_values(position)
        assert (found.chance, found.exact) == ((1 + np.sign(max(values.values()))) / 2, True)
        assert found.lines[0].margin == max(values.values())
        for line in found.lines:
            assert (line.margin, line.margin_exact, line.exact) == (values[line.line], True, True)
            # Its continuation is perfect play, so the margin stays.
            later = Position(board, position.moves + line.continuation)
            margin = Solver(board).margins(later.games.positions())[0]
            assert margin == (line.margin if later.to_play == position.to_play else -line.margin)


@pytest.mark.parametrize("board", SMALL, ids=str)
def test_a_small_game_agrees_with_the_review(board, rng):
    record = Record.of(random_position(board, 0, rng, tidy=0.6))
    found, solver = analyse(record, seconds=600), Solver(board)
    verdicts = review_game(record.replay(), solver)
    for move, verdict in zip(found.moves, verdicts, strict=True):
        assert (move.line, move.player, move.exact) == (verdict.line, verdict.seat, True)
        assert move.margin == verdict.after * (1 - 2 * verdict.seat)
        assert move.chance == (1 + np.sign(move.margin)) / 2
        assert move.boxes_lost == verdict.before - verdict.after
        assert (move.cost > 0) == verdict.threw_away
        before = Position(board, record.moves[: move.move - 1]).games.positions()
        assert solver.line_margins(before)[0, move.best] == verdict.before
        assert (move.best == move.line) == (move.boxes_lost == 0)
    thrown = [verdict.move for verdict in verdicts if verdict.threw_away]
    assert (found.decided, found.decided_exact) == (max(thrown, default=0), True)
    assert found.winner == record.replay().winner
    costs = [found.moves[k - 1].cost for k in found.costliest]
    assert costs[1:] == sorted(costs[1:], reverse=True)
    assert found.costliest[0] == found.decided or not thrown


def test_no_figure_reads_minus_zero():
    assert margin_in_words(-0.04, exact=False) == "about +0.0"


def test_an_early_blunder_is_found_where_nothing_is_solved():
    """Move 9 opens a chain of four boxes."""
    position = Position("5x5", "a1-b1 b1-c1 c1-d1 d1-e1 a2-b2 b2-c2 c2-d2 d2-e2 a1-a2 b1-b2")
    found = by_nodes(analyse_game, Record.of(position), 2000)
    assert not any(move.exact or move.margin_exact or move.cost_exact for move in found.moves)
    assert all(0 < move.chance < 1 for move in found.moves)
    blunder = found.moves[8]
    assert found.costliest[0] == 9
    assert blunder.best != blunder.line
    assert blunder.chance < found.moves[7].chance - 0.15


def test_exact_figures_in_a_large_game_are_true_and_the_rest_lean_the_right_way():
    record = played("hard:temperature=2", "hard:temperature=2")
    found, solver = by_nodes(analyse_game, record, 1500), Solver("5x5", megabytes=128)
    history = record.replay().history()
    late = [move for move in found.moves if move.exact]
    margins = solver.margins(history.positions([move.move for move in late]))
    margins *= 1 - 2 * history.to_play[[move.move for move in late]]
    assert 25 < len(late) < 45
    assert [move.chance for move in late] == ((1 + np.sign(margins)) / 2).tolist()
    for move, margin in zip(late, margins, strict=True):
        assert move.margin == margin if move.margin_exact else move.margin * margin > 0
    assert 0.3 < found.chance < 0.7


def test_no_move_is_blamed_where_the_proofs_end_and_the_words_say_where_that_is(monkeypatch):
    def only_small(solver, positions, clip, **limits):
        small = positions.open_lines <= reach
        return np.where(small, solve(solver, positions, clip=clip) if small.all() else 0, UNSOLVED)

    solve, record, early = Solver.margins, played("doublecross", "doublecross"), []
    monkeypatch.setattr(
        Solver,
        "margins",
        lambda s, p, **k: (only_small if len(p.lead) == 1 and k.get("nodes") else solve)(s, p, **k),
    )
    for reach in (38, 39, 40):
        found = by_nodes(analyse_game, record, 3000)
        last_unsolved = found.moves[found.exact_from - 2]  # a winner's move needs no proof
        assert (found.exact_from in (60 - reach, 61 - reach), last_unsolved.exact) == (True, True)
        assert (last_unsolved.cost, last_unsolved.costly) == (0, False)
        assert f"exact from move {found.exact_from}" in to_html(record, found)
        early.append([move.chance for move in found.moves[:8]])
    assert early[0] == early[1] == early[2]
    unsure = replace(found, decided=60 - reach, decided_exact=False)
    assert decision_in_words(unsure).endswith("by move 20 at the latest.")


def test_estimates_tell_won_positions_from_lost_ones(rng, monkeypatch):
    monkeypatch.setattr(Solver, "within_reach", lambda *_: np.array([False]))
    solver, errors = Solver("5x5"), []
    for _ in range(16):
        position = random_position("5x5", rng.integers(37, 39), rng, tidy=1)
        (results,) = solver.line_margins(position.games.positions(), clip=1)
        for line in by_nodes(analyse_position, position, 150).lines:
            won = (1 + results[line.line]) / 2
            assert line.chance == won if line.exact else 0 < line.chance < 1
            errors += [] if line.exact else [line.chance - won]
    assert len(errors) > 40
    assert np.mean(np.square(errors)) < 0.17  # always saying a half would score 0.25


@pytest.mark.parametrize("board", ["12x12", "tri9", make_board("5x5", misere=True)], ids=str)
def test_any_board_gets_an_estimate(board):
    position = Position(board, [3])
    found = analyse(position, seconds=0.2)
    assert not found.exact
    assert [line.chance for line in found.lines] == sorted(
        (x.chance for x in found.lines), reverse=True
    )
    assert len(found.lines) == 5
    for line in found.lines:
        assert Position(board, [3, *line.continuation]).moves[1] == line.line


def test_an_even_game_on_a_huge_board_is_no_landslide():
    for line in by_nodes(analyse_position, Position("24x24", [3]), 1).lines:
        assert 0.35 < line.chance < 0.65
        assert line.margin * np.sign(line.chance - 0.5) >= -2


def test_the_book_makes_the_4x4_opening_exact():
    found = analyse(Position("4x4"), seconds=0.2)
    assert (found.chance, found.exact) == (0.5, True)
    assert analyse(Record.of(Position("4x4", [7])), seconds=0.2).moves[0].exact


def test_a_game_with_no_moves_and_a_position_with_none_left():
    empty = analyse(Record.of(Position("5x5")), seconds=0.1)
    assert (empty.moves, empty.decided) == ([], None)
    over = analyse(Position("1x1", [0, 1, 2, 3]), seconds=0.1)
    assert (over.to_play, over.chance, over.lines) == (1, 1, [])


@pytest.mark.parametrize(
    ("subject", "seconds", "cause"),
    [
        ("5x5", 1, "Position or a Record"),
        (Position(), 0, "above zero"),
        (Position(), "1", "a number"),
    ],
)
def test_bad_arguments(subject, seconds, cause):
    with pytest.raises(InputError, match=cause):
        analyse(subject, seconds)


def test_the_command_on_a_game(command, tmp_path):
    status, out, _ = command(
        "analyse", RECORDS / "littlegolem.txt", "--json", "--out", tmp_path / "a.html"
    )
    moves = json.loads(out)["moves"]
    assert (status, [move["line"] for move in moves][:3]) == (0, [3, 9, 8])
    assert {"line", "player", "chance", "exact", "best"} <= moves[0].keys()
    assert (moves[-1]["chance"], moves[-1]["exact"]) == (0, True)
    assert (tmp_path / "a.html").stat().st_size > 1000
    text = command("analyse", RECORDS / "littlegolem.txt")[1]
    assert "went from a win by 2 to a" in text
    assert "With perfect play it was a win for B after move" in text


def test_the_command_on_a_position(command):
    typed = RECORDS / "diagram.txt"
    for how in ([typed], ["--position", typed], ["--position", typed.read_text()]):
        found = json.loads(command("analyse", *how, "--json")[1])
        assert (found["chance"], found["lines"][0]["margin"]) == (1, 2)
    assert json.loads(command("solve", "--position", typed, "--json")[1])["margin"] == 2
    text = command("analyse", "--moves", "1. c3-d3", "--seconds", 0.2)[1]
    assert text.count("about ") > 10
    assert (
        json.loads(
            command("analyse", "--position", text.split("\n\n Line")[0], "--seconds=0.1", "--json")[
                1
            ]
        )["to_play"]
        == 1
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--board=2x2", "--position=111100111010"], "--score and --to-play"),
        (["--position", RECORDS / "diagram.txt", "--out=a.html"], "has no moves"),
        ([RECORDS / "amdw.pos", "--out", RECORDS / "amdw.pos"], "like game.html"),
        ([RECORDS / "amdw.pos", "--game=2"], "no game 2"),
        ([RECORDS / "amdw.pos", "--moves=1"], "Give one of"),
        ([RECORDS / "amdw.pos", "--seconds=nan"], "a number"),
    ],
)
def test_mistakes_end_with_status_2(arguments, cause, command):
    status, _, error = command("analyse", *arguments)
    assert status == 2
    assert cause in error


def test_solving_and_reading_need_no_torch():
    code = (
        "import sys, doublecross.analysis, doublecross.agents as a, doublecross.envs as e;"
        "a.load('perfect', '4x4').choose(e.Position('4x4').games);"
        "assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-P", "-c", code], check=True)


def test_the_page_steps_through_the_game(browser, tmp_path):
    hostile = "</script><img src=x onerror=alert(1)>"
    record = replace(played("greedy", "careless"), players=(hostile, "Bo"))
    found = by_nodes(analyse_game, record, 600)
    (path := tmp_path / "game.html").write_text(to_html(record, found), "utf-8")
    page = browser.new_page()
    troubles = []
    page.on("pageerror", troubles.append)
    page.on(
        "request", lambda request: request.url.endswith("game.html") or troubles.append(request)
    )
    page.goto(path.as_uri())
    assert page.locator("h1").inner_text() == f"{hostile} against Bo"
    assert all(page.locator(f"#{kind}").get_attribute("d") for kind in ("exact", "estimated"))

    page.locator("#costliest button").last.click()
    worst = found.moves[found.costliest[-1] - 1]
    assert page.locator("#caption").inner_text().startswith(f"Move {worst.move} of 60")
    ends = record.board.dot_xy[record.board.line_dots[worst.best]].astype(int).ravel()
    assert page.locator("#better").get_attribute("points") == ",".join(map(str, ends))
    page.keyboard.press("ArrowLeft")
    assert page.locator("#caption").inner_text().startswith(f"Move {worst.move - 1} of 60")
    page.locator("#graph").click(position={"x": 42, "y": 50})
    assert page.locator("#caption").inner_text().startswith("Move 0 of 60")
    assert "about" in page.locator("#caption").inner_text()
    assert troubles == []


def test_a_game_too_long_for_its_budget_is_judged_from_the_end(monkeypatch):
    monkeypatch.setattr("doublecross.analysis.game._LEAST_LINES", 45)  # nine open lines, and fewer
    record = Record.from_text("2x3\n" + " ".join(map(str, range(17))))
    searcher = load("expert:nodes=10", "2x3").searcher
    found = analyse_game(record, searcher, Budget.for_search(searcher.solver, 20, None))
    assert [(move.move, move.line) for move in found.moves] == [(k + 1, k) for k in range(17)]
    assert [move.exact for move in found.moves] == [False] * 8 + [True] * 9
    assert (found.chance, min(found.costliest) > 8, found.decided >= 8) == (0.5, True, True)


def test_a_position_that_the_book_settles_has_its_better_line():
    record = Record.of(Position("4x4", "a1-b1 b2-c2"))
    found = analyse(record, seconds=0.3)
    second = found.moves[1]
    assert (found.costliest, second.cost, second.cost_exact) == ([2], 0.5, True)
    before = Position("4x4", record.moves[:1])
    assert book.look_up(before.board, before.games.positions())[1][0, second.best]


def test_the_deciding_move_comes_first_and_the_words_are_whole():
    def move(number, chance, margin, cost, boxes):
        return MoveAnalysis(number, 0, number % 2, chance, True, margin, True, 1, cost, True, boxes)

    moves = [
        move(1, 1, 3, 1, 4),
        move(2, 0, -1, 1, 4),
        move(3, 0.5, 0, 0.5, 1),
        move(4, 0.5, 0, 0, 0),
    ]
    moves[3] = replace(moves[3], best=0)
    game = GameAnalysis(("You", "Bo"), 0, True, moves, [], 3, True, None)
    assert game.costly_moves == [3, 2, 1]
    assert cost_in_words(make_board("2x2"), game, moves[1]) == (
        "Move 2: with a1-b1, you went from a win by 3 to a loss by 1, given perfect play. "
        "Better was b1-c1."
    )
    unfinished = replace(game, decided=None)
    assert (
        decision_in_words(unfinished, "Bo ran out of time") == "It ended early: Bo ran out of time."
    )


@pytest.mark.parametrize(
    ("board", "moves", "words"),
    [
        ("1x2", "0 1 2 3 4 6", "It takes 2 boxes. It is proven to win"),
        ("1x3", "0 1 2 3 4 5", "gives up 3 boxes. Every line is proven to lose"),
        ("3x3", "0 1 2 3 4 5 19 23 6 7 9 10 11 12 13", "double-deal: it leaves 2 boxes"),
        ("7x7", "0", "no box a third side. This is a guess"),
    ],
)
def test_a_hint_says_why_and_how_sure_it_is(board, moves, words):
    position = Position(board, moves)
    assert words in hint_in_words(position, analyse(position, seconds=0.3))


def test_a_loss_where_the_proofs_end_falls_on_the_losers_move():
    def move(number, player, exact):
        chance = 1.0 if exact else 0.5
        return MoveAnalysis(number, number, player, chance, exact, 0, False, number, 0, False, None)

    moves = [move(1, 0, False), move(2, 1, False), move(3, 0, True)]
    found = GameAnalysis(("Ann", "Bo"), 0.5, False, moves, [], 3, False, winner=0)
    assert found.costly_moves == [2]
    verdict = stages_of(make_board("2x2"), found)[2]["verdict"]
    assert "Bo may have lost the game. That is not proven" in verdict
