import subprocess
import sys

import numpy as np
import pytest
from reference import VARIANTS, line_values, random_position, stack, with_open

from doublecross.agents import NAMES, Solver, load, solve
from doublecross.agents.names import BOTS, LEVELS, TIERS, shipped_tier
from doublecross.arena import play_match
from doublecross.envs import InputError, Position, VectorEnv, env, line_name, make_board


def choices(name, position):
    """The names of all the lines that a player picks in a position."""
    games = position.games.select(np.zeros(40, int))
    return {line_name(position.board, n) for n in load(name, position.board, 0).choose(games)}


@pytest.mark.parametrize("board", [*VARIANTS[:12], *VARIANTS[24:], make_board("1x1")], ids=str)
def test_everyone_finishes_games_on_every_variant(board):
    for name in [*BOTS, "hard", "expert:nodes=40"]:
        name = "solver:nodes=300" if name == "solver" else name
        match = play_match(load(name, board, 0), load("random", board, 1), 2)
        assert ((match.moves >= 0).sum(1) == board.move_count).all()


def test_a_large_board():
    assert (
        play_match(load("chainrule", "20x20", 0), load("careless", "20x20", 1), 2).margins > 0
    ).all()


@pytest.mark.parametrize("name", [name for name in NAMES if name != "expert"])
def test_act_takes_one_observation_or_a_batch_and_follows_its_seed(name):
    game, games = env("5x5"), VectorEnv(50, "5x5", observation="planes")
    game.reset()
    assert type(load(name, seed=0).act(game.last()[0])) is int
    first, again, other = (load(name, seed=s).act(games.reset()[0]).tolist() for s in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize(
    ("a", "b", "least"),
    [
        ("careless", "random", 0.9),
        ("greedy", "careless", 0.85),
        ("doublecross", "greedy", 0.9),
        ("chainrule", "doublecross", 0.62),
        ("easy", "random", 0.7),
        ("medium", "easy", 0.7),
        ("hard", "medium", 0.7),
        ("hard", "doublecross", 0.9),
    ],
)
def test_the_ladder(a, b, least):
    assert play_match(load(a, seed=1), load(b, seed=2), 400).points.mean() > least


@pytest.mark.parametrize("board", ["4x4", "9x9", "4x7", "tri7"])
def test_hard_is_strong_on_other_boards(board):
    assert (
        play_match(load("hard", board, 1), load("doublecross", board, 2), 60).points.mean() > 0.85
    )


def test_under_misere_bots_avoid_boxes():
    position = Position("2x2", [0, 2, 6], misere=True)
    assert "b1-b2" not in choices("doublecross", position)
    players = (load(name, "4x4", 0, misere=True) for name in ("greedy", "random"))
    assert play_match(*players, 200).points.mean() > 0.7


TOP, BOTTOM = "a1-a2 b1-b2 c1-c2 d1-d2 e1-e2", "a2-a3 b2-b3 c2-c3 d2-d3 e2-e3"


@pytest.mark.parametrize(
    ("board", "lines", "expected"),
    [
        ("2x4", f"d1-d2 e1-e2 {BOTTOM}", {"e1-e2"}),  # pays two boxes for a chain of four
        ("2x4", "d1-d2 e1-e2", {"d1-d2"}),  # takes everything at the end
        ("2x4", "d1-d2 e1-e2 a3-b3 a2-a3", {"d1-d2"}),  # one box is not worth two
        ("2x4", f"a1-a2 b1-b2 b1-c1 {BOTTOM}", {"b1-b2"}),  # gives a two-chain by the middle
        ("3x4", f"b3-b4 c3-c4 d3-d4 {BOTTOM}", {"b3-b4", "d3-d4"}),  # four is not worth four
        ("3x4", f"b3-b4 c3-c4 d3-d4 {TOP} {BOTTOM}", {"b3-b4", "d3-d4"}),
    ],
)
def test_doublecross_by_hand(board, lines, expected):
    assert choices("doublecross", with_open(board, lines)) == expected


def test_doublecross_pays_four_in_a_loop_for_a_long_chain():
    snake = "a1-a2 b1-b2 c1-c2 d1-d2 d2-e2 d2-d3 c2-c3 b2-b3 a2-a3"
    assert choices("doublecross", with_open("3x4", f"b3-b4 c3-c4 d3-d4 {snake}")) == {"c3-c4"}


def test_doublecross_is_exact_among_long_chains_and_loops(rng):
    solver, bot, checked = Solver("6x6"), load("doublecross", "6x6", 0), 0
    match = play_match(bot, load("doublecross", "6x6", 1), 200)
    for games, lines in match.decisions(0):
        sides = (1 - games.drawn[:, games.board.cell_lines]).sum(2)
        simple = np.flatnonzero(sides.max(1) <= 2)
        margins = solver.line_margins(games.positions(simple))
        assert (margins[np.arange(len(simple)), lines[simple]] == margins.max(1)).all()
        checked += len(simple)
    assert checked > 1000


@pytest.mark.parametrize("rules", [{}, {"misere": True}, {"extra_turn": False}])
def test_the_solver_bot_plays_a_best_line(rules, rng):
    board = make_board("3x3", **rules)
    positions = [random_position(board, 10, rng, 0.8) for _ in range(20)]
    for position, line in zip(
        positions, load("solver", board, 0).choose(stack(positions)), strict=True
    ):
        values = line_values(position)
        assert values[line] == max(values.values())


def test_the_expert_keeps_every_result_on_3x3():
    expert, solver = load("expert:nodes=8000", "3x3", 0), Solver("3x3")
    for games, lines in play_match(expert, load("doublecross", "3x3", 1), 6).decisions(0):
        results = solver.line_margins(games.positions(), clip=1)
        assert (results[np.arange(len(lines)), lines] == results.max(1)).all()


def test_in_a_lost_position_the_expert_leaves_few_right_replies(rng):
    def ease(position, line):
        after = solve([*position.moves, line], "3x3", megabytes=1)
        return np.mean([value > 0 for value in after.values.values()])

    expert, chosen, typical = load("expert:nodes=8000", "3x3", 0), [], []
    positions = [random_position("3x3", 16, rng, tidy=1) for _ in range(40)]
    for position in [p for p in positions if solve(p, megabytes=1).outcome < 0][:6]:
        chosen.append(ease(position, expert.choose(position.games)[0]))
        typical.append(np.median([ease(position, line) for line in position.legal]))
    assert len(chosen) == 6
    assert np.mean(chosen) < np.mean(typical) - 0.1


def test_names_load_the_tier_for_the_rules():
    def folder(name, **rules):
        return shipped_tier("hard", make_board(name, **rules)).parent.name

    assert {folder(name) for name in ("1x2", "4x4", "9x9", "tri5")} == {"classic"}
    assert folder("3x3") == folder("3x2") == folder("2x2") == "classic-3x3"
    assert folder("5x5", misere=True) == "misere"
    assert folder("3x3", misere=True) == "misere-3x3"
    assert folder("4x4", extra_turn=False) == "no-extra-turn"
    assert folder("2x3", extra_turn=False) == "no-extra-turn-3x3"
    assert folder("4x4", misere=True, extra_turn=False) == "misere-no-extra-turn"


def test_shipped_tiers_are_whole_and_small():
    from doublecross.agents.network.weights import read_weights

    files = list(shipped_tier("hard", make_board()).parent.parent.glob("*/*"))
    assert sorted(path.stem for path in files) == sorted((TIERS + LEVELS) * 8)
    assert sum(path.stat().st_size for path in files) < 10**7
    for path in files:
        header = read_weights(path).header
        assert shipped_tier(header.card["tier"], header.variant) == path


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("gredy", "Did you mean 'greedy'"),
        ("greedy:nodes=3", "takes no options"),
        ("solver:node=3", "Did you mean 'nodes'"),
        ("solver:nodes=lots", "nodes must be a number"),
        ("hard:lapse=2", "from 0 to 1"),
        ("no/such/run", "neither a player nor a path"),
        ("", "neither a player nor a path"),
    ],
)
def test_bad_names(name, cause):
    with pytest.raises(InputError, match=cause):
        load(name)


def test_an_observation_of_another_board_is_refused():
    game = env("3x3")
    game.reset()
    with pytest.raises(InputError, match="not of 5x5"):
        load(" Greedy ").act(game.last()[0])


def test_several_threads_may_be_the_first_to_load_a_network():
    pytest.importorskip("torch")
    code = """
import sys, time
from concurrent.futures import ThreadPoolExecutor
from doublecross.agents import names
from doublecross.analysis import analyse
from doublecross.envs import Position, make_board

path = names.shipped_tier("hard", make_board("5x5"))
first = ThreadPoolExecutor().submit(names.trained_board, path)
while "torch" not in sys.modules:
    time.sleep(0.001)
second = ThreadPoolExecutor().submit(analyse, Position("1x1"), 1)
names.load("hard")
first.result(), second.result()
"""
    subprocess.run([sys.executable, "-c", code], check=True, timeout=600)
