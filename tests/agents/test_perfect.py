"""The book, and the player that never gives up a result."""

import runpy

import numpy as np
import pytest
import safetensors.numpy
from paths import ROOT
from reference import random_position, stack

from doublecross.agents import UNSOLVED, Solver, load
from doublecross.agents.solver import book
from doublecross.agents.solver.traps import ease
from doublecross.arena import play_match
from doublecross.envs import InputError, Position, make_board
from doublecross.train import load_config

SCRIPT = ROOT / "scripts" / "book.py"


@pytest.mark.parametrize(("name", "count"), [("4x4", 8), ("2x3", 4), ("1x1", 8), ("tri4", 6)])
def test_symmetries_take_cells_to_cells(name, count):
    board = make_board(name)
    cells = set(map(frozenset, board.cell_lines.tolist()))
    assert len(np.unique(board.symmetries, axis=0)) == count
    assert board.symmetries[0].tolist() == list(range(board.line_count))
    for symmetry in board.symmetries:
        assert set(map(frozenset, symmetry[board.cell_lines].tolist())) == cells


@pytest.mark.parametrize(
    "board", ["1x3", "2x2", "2x4", "3x3", "tri3", make_board("3x3", start="icelandic")], ids=str
)
@pytest.mark.parametrize("opponent", ["careless", "solver"])
def test_it_keeps_every_result(board, opponent):
    solver = Solver(board)
    for games, lines in play_match(
        load("perfect", board, 0), load(opponent, board, 1), 10
    ).decisions(0):
        results = solver.line_margins(games.positions(), clip=1)
        assert (results[np.arange(len(games)), lines] == results.max(1)).all()


def test_it_tells_a_win_from_a_draw_on_4x4(rng):
    games = stack([random_position("4x4", rng.integers(22, 30), rng, 0.95) for _ in range(40)])
    results = Solver("4x4").line_margins(games.positions(), clip=1)
    assert set(results.max(1)) == {-1, 0, 1}
    assert (results[np.arange(40), load("perfect", "4x4", 0).choose(games)] == results.max(1)).all()


def test_it_varies_repeats_by_seed_and_prefers_what_is_hard_to_answer(rng):
    player, solver = load("perfect", "3x3", 0), Solver("3x3")
    chosen, typical, distinct = [], [], []
    for _ in range(12):
        game = random_position("3x3", 18, rng, tidy=1).games
        (results,) = solver.line_margins(game.positions(), clip=1)
        copies = game.select(np.zeros(12, int))
        player.reseed(1)
        lines = player.choose(copies)
        player.reseed(1)
        assert (player.choose(copies) == lines).all()
        distinct.append(len(set(lines)))
        chosen.append(ease(solver, game, lines).mean())
        typical.append(ease(solver, game, np.flatnonzero(results == results.max())).mean())
    assert np.mean(distinct) > 2
    assert np.mean(chosen) < 0.8 * np.mean(typical)


@pytest.mark.parametrize(
    ("board", "rules", "cause"),
    [
        ("5x5", {}, "too large"),
        ("2x5", {}, "up to 4x4"),
        ("3x3", {"misere": True}, "classic rules"),
    ],
)
def test_other_boards_are_refused(board, rules, cause):
    with pytest.raises(InputError, match=cause):
        load("perfect", board, **rules)


def test_it_is_an_exam():
    with pytest.raises(InputError, match="is held out"):
        load_config("quick", ["pool.share=0.5", "pool.players=perfect"])


def test_the_book_is_small_and_has_every_position_that_it_should():
    script = runpy.run_path(str(SCRIPT))
    shipped = book.Book.load(book.SHIPPED)
    assert book.SHIPPED.stat().st_size < 5 << 20
    assert script["check"](None, shipped, samples=0) == []
    holed = book.Book(*(np.delete(column, len(column) // 2) for column in shipped))
    assert "missing" in script["check"](None, holed, samples=0)[0]


def test_the_books_wins_hold_and_a_wrong_result_is_found():
    shipped = book.Book.load(book.SHIPPED)
    solver = Solver("4x4", megabytes=256, threads=2)
    positions = book.positions_of(shipped.keys)
    smallest = np.argsort(solver.sizes(positions), kind="stable")[:3]
    faults = runpy.run_path(str(SCRIPT))["solved_otherwise"]
    assert faults(solver, shipped, smallest) == []
    wrong = shipped._replace(results=(shipped.results + 2) % 3 - 1)
    assert len(faults(solver, wrong, smallest)) == 3


@pytest.mark.parametrize("name", ["perfect", "expert:nodes=50"])
def test_players_stay_in_the_book_whatever_the_opponent_draws(name, rng):
    player, fewest = load(name, "4x4", 0), runpy.run_path(str(SCRIPT))["FEWEST_OPEN"]
    openings = set()
    for game in range(60):
        position = Position("4x4")
        while len(position.legal) >= fewest:
            line = rng.choice(position.legal)
            if position.to_play == game % 2:
                (result,), (lines,) = book.look_up(position.board, position.games.positions())
                assert result >= 0
                line = player.choose(position.games)[0]
                assert lines[line]
            position.draw(line)
        openings.add(position.moves[0] if game % 2 == 0 else None)
    assert player.solver.nodes == 0
    assert len(openings) > 3


def test_keys_are_exact(rng):
    position = Position("4x4", "b2-c2 a1-b1")
    images = [Position("4x4", symmetry[position.moves]) for symmetry in position.board.symmetries]
    twin, other = Position("4x4", "b2-c2 a1-a2"), Position("4x4", "b2-c2 b1-c1")
    keys = book.keys_of(stack([*images, twin, other]).positions())
    assert (keys == keys[0]).tolist() == [True] * 9 + [False]
    assert (book.keys_of(book.positions_of(keys)) == keys).all()
    late = random_position("4x4", 20, rng).games.positions()
    assert book.look_up(position.board, late)[0] == UNSOLVED


def test_a_newer_or_damaged_book_is_refused(tmp_path):
    path = tmp_path / "book"
    safetensors.numpy.save_file(book.Book.load(book.SHIPPED)._asdict(), path, {"version": "2"})
    with pytest.raises(InputError, match="Upgrade"):
        book.Book.load(path)
    path.write_bytes(path.read_bytes()[:99])
    with pytest.raises(InputError, match="damaged"):
        book.Book.load(path)
