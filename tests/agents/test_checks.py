"""Nothing unchecked reaches a kernel: the outcome is the right answer or `InputError`."""

import itertools
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from reference import line_values, random_position, stack

from doublecross.adapters.duel import DuelEnv
from doublecross.agents import Solver, load
from doublecross.arena import play_match
from doublecross.envs import InputError, Position, VectorEnv, make_board
from doublecross.envs.chains import line_facts, pruned_mask
from doublecross.envs.features import encode
from doublecross.envs.observations import Observer, first_of
from doublecross.envs.rules import Positions

BOARDS = [
    *map(make_board, ("1x1", "2x3", "3x2", "tri3", "2x2", "6x6")),
    make_board("2x3", misere=True),
    make_board("2x3", extra_turn=False),
]
PLAYERS = "random", "careless", "greedy", "chainrule", "solver", "easy", "hard", "expert:nodes=50"


def late(board, rng, count=3):
    return [
        random_position(board, rng.integers(1, min(7, board.line_count)), rng) for _ in range(count)
    ]


@pytest.mark.parametrize("name", PLAYERS)
def test_a_player_plays_its_own_board_and_rules_and_refuses_any_other(name, rng):
    for ours in BOARDS:
        player = load(name, ours, 0)
        for theirs in BOARDS:
            games = stack(late(theirs, rng))
            if ours is theirs:
                games.draw(player.choose(games))
                continue
            for attempt, arguments in [
                (player.choose, [games]),
                (play_match, [player, load("random", theirs), 2]),
                (play_match, [load("random", theirs), player, 2]),
                (DuelEnv, [theirs, player]),
            ]:
                with pytest.raises(InputError, match="loaded for"):
                    attempt(*arguments)


def test_a_solver_refuses_positions_of_any_other_board(rng):
    turned = Position("3x2", [0, 8, 9, 1]).games.positions()
    assert Solver("3x2").margins(turned) == 0
    with pytest.raises(InputError, match="on 3x2, not on 2x3"):
        Solver("2x3").margins(turned)
    for ours, theirs in itertools.permutations(BOARDS, 2):
        solver, positions = Solver(ours, megabytes=1), stack(late(theirs, rng)).positions()
        for question in (solver.margins, solver.line_margins, solver.sizes):
            with pytest.raises(InputError):
                question(positions)


def spoilt(array):
    """What an array may have become on its way here, and whether it still means the same."""
    yield from (
        (same, True) for same in (array.tolist(), np.asfortranarray(array), torch.tensor(array))
    )
    yield from ((array.astype(kind), True) for kind in (np.float64, np.float16, np.int64, ">i4"))
    yield np.repeat(array, 2, -1)[..., ::2], True
    shapes = array[..., :-1], array[None], array[0], np.concatenate([array, array], -1)
    values = array + 0.5, array + np.nan, array + 1e12, array.astype(str), array + 0j
    yield from ((wrong, False) for wrong in (*shapes, *values, None, "x", {}, [[1], []]))


def questions(board, positions):
    """Functions of the public API, each with an array that it takes."""
    games = stack(positions)
    drawn, lead = games.positions()
    solver, player = Solver(board, megabytes=1), load("hard", board)
    seen = Observer(board)(games)

    def act(**changed):
        player.reseed(0)
        return player.act(seen | changed)

    def step(lines):
        batch = VectorEnv(len(games), board)
        batch.reset()
        return batch.step(lines)[0]["observation"]

    yield lambda x: solver.margins(Positions(x, lead)), drawn
    yield lambda x: solver.margins(Positions(drawn, x)), lead
    yield lambda x: solver.sizes(Positions(x, lead)), drawn
    yield lambda x: solver.line_margins(Positions(x, lead)), drawn
    yield lambda x: encode(board, Positions(x, lead)).slots, drawn
    yield lambda x: encode(board, Positions(drawn, x)).summary, lead
    yield lambda x: pruned_mask(board, x), drawn
    yield lambda x: line_facts(board, x).safe, drawn
    yield lambda x: act(observation=x), seen["observation"]
    yield lambda x: act(action_mask=x), seen["action_mask"]
    yield lambda x: stack(positions).draw(x), drawn.argmin(1)
    yield step, drawn.argmin(1)


def ask_everything(seed):
    rng = np.random.default_rng(seed)
    for board in BOARDS:
        positions = late(board, rng)
        truth = [max(line_values(position).values()) for position in positions]
        assert Solver(board).margins(stack(positions).positions()).tolist() == truth
        for number, (question, array) in enumerate(questions(board, positions)):
            right = question(array)
            for kind, (given, same) in enumerate(spoilt(array)):
                try:
                    answer = question(given)
                except InputError:
                    assert not same, (board, number, kind)
                else:
                    assert np.array_equal(answer, right), (board, number, kind)


def test_a_spoilt_array_gives_the_right_answer_or_an_error_and_never_a_signal():
    code = "import sys; sys.path.append('..'); import test_checks; test_checks.ask_everything(0)"
    command = [sys.executable, "-X", "faulthandler", "-c", code]
    assert subprocess.run(command, cwd=Path(__file__).parent).returncode == 0


@pytest.mark.parametrize("layout", ["flat", "planes", "chains"])
@pytest.mark.parametrize("rescale", [lambda x: x * 2.0 - 1, lambda x: x / 255, lambda x: 1 - x])
def test_a_rescaled_observation_is_refused(layout, rescale, rng):
    position = random_position("3x3", 9, rng)
    seen = first_of(Observer(position.board, layout)(position.games))
    with pytest.raises(InputError, match="observation"):
        load("greedy", "3x3").act(seen | {"observation": rescale(seen["observation"])})


@pytest.mark.parametrize("name", PLAYERS)
def test_act_keeps_within_a_restricted_mask(name, rng):
    games = stack([random_position("3x3", rng.integers(4, 20), rng) for _ in range(20)])
    seen = Observer(games.board)(games)
    player = load(name, "3x3", 0)
    seen["action_mask"][np.arange(20), player.act(seen)] = 0
    player.reseed(0)
    assert seen["action_mask"][np.arange(20), player.act(seen)].all()


def test_within_a_restricted_mask_the_solver_still_plays_the_best_line(rng):
    for _ in range(10):
        position = random_position("2x2", 7, rng)
        values, seen = line_values(position), first_of(Observer(position.board)(position.games))
        barred = max(values, key=values.get)
        seen["action_mask"][barred] = 0
        del values[barred]
        assert values[load("solver", "2x2", 0).act(seen)] == max(values.values())
