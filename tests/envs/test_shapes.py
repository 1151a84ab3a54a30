"""Boards of any outline."""

import numpy as np
import pytest
from reference import SlowGame, line_values, random_position
from scipy import ndimage

from doublecross.agents import Solver, load
from doublecross.arena import play_match
from doublecross.envs import InputError, Position, Record, env, make_board, random_shapes
from doublecross.envs.notation import line_names
from doublecross.envs.records.typed import read_board
from doublecross.envs.render import diagram
from doublecross.train import load_config, train

RING = "shape-111-101-111"


def test_lines_keep_the_names_and_the_order_of_the_rectangle():
    board = make_board(" Shape-011-111")
    whole = list(line_names(make_board("2x3")))
    assert list(line_names(board)) == [name for name in whole if name not in ("a1-b1", "a1-a2")]
    assert (board.name, board.cell_count) == ("shape-011-111", 5)
    assert make_board("shape-111-111") is make_board("2x3")
    ring = make_board(RING)
    assert (ring.line_count, (ring.line_cells[:, 1] == 8).sum()) == (24, 12 + 4)
    assert make_board(RING, start="swedish").start_drawn.sum() == 16


@pytest.mark.parametrize(
    ("name", "count"),
    [(RING, 8), ("011-111", 1), ("010-111", 2), ("10-11", 2), ("110-011", 2), ("000-011-011", 8)],
)
def test_its_symmetries_are_its_outlines(name, count):
    board = make_board("shape-" + name.removeprefix("shape-"))
    assert len({tuple(row) for row in board.symmetries}) == len(board.symmetries) == count
    cells = {frozenset(lines) for lines in board.cell_lines.tolist()}
    for symmetry in board.symmetries:
        assert {frozenset(lines) for lines in symmetry[board.cell_lines].tolist()} == cells


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("shape", "has no box"),
        ("shape-00-00", "has no box"),
        ("shape-11-1", "differ in length"),
        ("shape-11--11", "differ in length"),
        ("shape-12", "1 for a box"),
        ("shape-" + "1" * 33, "1 to 32 boxes"),
        ("shape" + "-1" * 100_000, "1 to 32 boxes"),
    ],
    ids=lambda value: value[:14],
)
def test_a_bad_shape_is_refused(name, cause):
    with pytest.raises(InputError, match=cause) as raised:
        make_board(name)
    assert len(str(raised.value)) < 250


@pytest.mark.parametrize("rules", [{}, {"misere": True}, {"extra_turn": False}], ids=str)
def test_the_rules_and_the_solver_agree_with_their_slow_twins(rules, rng):
    for shape in (RING, "shape-101-010", *random_shapes(4, (5, 14), seed=1)):
        board = make_board(shape, **rules)
        position, slow = random_position(board, 10, rng, tidy=0.8), SlowGame(board)
        for line in position.moves:
            slow.draw(line)
        assert (position.owners.tolist(), position.to_play) == (slow.owners, slow.to_play)
        games = position.games
        (margins,) = Solver(board, megabytes=1).line_margins(games.positions(), games.drawn == 0)
        assert {line: margins[line] for line in position.legal} == line_values(position)


def test_records_and_diagrams_keep_the_shape(rng):
    position = random_position(make_board("shape-0110-1011-1110"), 5, rng)
    assert Record.from_json(Record.of(position).to_json()).board is position.board
    text = f"{position.board.name}\n" + " ".join(map(str, position.moves))
    assert Record.from_bytes(text.encode()).replay().moves == position.moves
    typed = read_board(diagram(position))
    assert (typed.board, typed.drawn.tolist()) == (position.board, position.drawn.tolist())
    with pytest.raises(InputError, match="a1-b1"):
        Position(position.board, ["a1-b1"])


@pytest.mark.parametrize("observation", ["flat", "planes"])
def test_the_environment_plays_a_shape(observation):
    game = env(board=RING, observation=observation, render_mode="rgb_array")
    game.reset(seed=0)
    player = load("greedy", RING, 0)
    for agent in game.agent_iter():
        seen, _, over, *_ = game.last()
        assert game.observation_space(agent).contains(seen)
        game.step(None if over else player.act(seen))
    assert game.render().std() > 0


def test_generated_shapes_repeat_and_are_in_one_piece():
    shapes = random_shapes(30, (15, 50), seed=3)
    assert shapes[:5] == random_shapes(5, (15, 50), seed=3) != random_shapes(5, (15, 50), seed=4)
    assert len(set(shapes)) == 30
    for board in shapes:
        grid = np.array([list(map(int, row)) for row in board.name.split("-")[1:]])
        assert (ndimage.label(grid)[1], 15 <= grid.sum() <= 50, grid.all()) == (1, True, False)
    with pytest.raises(InputError, match="Only"):
        random_shapes(50, (3, 3))


def test_a_run_trains_on_generated_shapes(tmp_path):
    settings = ["boards={3x3: 2, shapes: {count: 2, boxes: [6, 8], seed: 5}}", "steps=3000"]
    wanted = {"3x3": 2} | {board.name: 0.5 for board in random_shapes(2, (6, 8), 5)}
    assert load_config("quick", settings).boards == wanted
    train("quick", tmp_path / "run", [*settings, "rollout.games=48", "report.games=2"])
    assert load_config(tmp_path / "run" / "config.yaml").boards == wanted
    assert (
        play_match(load(tmp_path / "run", RING, 0), load("random", RING, 1), 40).points.mean() > 0.7
    )
