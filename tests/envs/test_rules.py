import pickle

import numpy as np
import pyspiel
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reference import VARIANTS, SlowGame

from doublecross.agents.player import random_lines
from doublecross.envs import IllegalLineError, InputError, Position, VectorEnv, env, make_board


@pytest.mark.parametrize(
    ("text", "name", "lines", "cells"),
    [
        ("5x5", "5x5", 60, 25),
        (" 6 × 6 DOTS", "5x5", 60, 25),
        ("2X3", "2x3", 17, 6),
        ("Tri4", "tri4", 30, 16),
        ("32x32", "32x32", 2112, 1024),
    ],
)
def test_board_sizes(text, name, lines, cells):
    board = make_board(text)
    assert (board.name, board.line_count, board.cell_count) == (name, lines, cells)
    assert pickle.loads(pickle.dumps(board)) is board


@pytest.mark.parametrize("text", ["", "5", "0x5", "33x2", "1x1dots", "tri0", "9" * 5000 + "x2"])
def test_bad_boards_are_refused(text):
    with pytest.raises(InputError, match=r"(?i)board"):
        make_board(text)


def test_bad_rules_are_refused():
    with pytest.raises(InputError, match="Did you mean 'swedish'"):
        make_board("2x2", start="sweedish")
    with pytest.raises(InputError, match="True or False"):
        make_board("2x2", misere="no")
    with pytest.raises(InputError, match="no line to draw"):
        make_board("1x1", start="swedish")
    with pytest.raises(InputError, match="memory"):
        VectorEnv(10**12)


def test_starts_and_triangles_by_hand():
    def drawn(*args, **rules):
        return np.flatnonzero(make_board(*args, **rules).start_drawn).tolist()

    assert drawn("2x2", start="icelandic") == [4, 5, 6, 9]
    assert drawn("2x2", start="swedish") == [0, 1, 4, 5, 6, 8, 9, 11]
    assert drawn("tri2", start="icelandic") == [1, 2, 3, 5]
    cells = [sorted(lines) for lines in make_board("tri2").cell_lines.tolist()]
    assert cells == [[0, 3, 4], [1, 5, 6], [0, 6, 7], [2, 7, 8]]


def test_one_line_closes_two_boxes_and_earns_one_move():
    position = Position("1x3", [0, 1, 3, 4, 6, 8])
    assert position.draw(7) == 2
    assert (position.score, position.to_play) == ((2, 0), 0)
    assert position.draw(2) == 0
    assert position.to_play == 1


@pytest.mark.parametrize("board", VARIANTS, ids=str)
@settings(max_examples=5, derandomize=True, deadline=None, database=None)
@given(data=st.data())
def test_kernel_agrees_with_the_slow_game(board, data):
    slow, fast = SlowGame(board), Position(board)
    for line in data.draw(st.permutations(sorted(slow.open))):
        assert not fast.over
        slow.draw(line)
        fast.draw(line)
        assert fast.legal == sorted(slow.open)
        assert (fast.owners.tolist(), fast.to_play) == (slow.owners, slow.to_play)
    assert fast.over
    assert fast.games.margin[0] == slow.margin


@pytest.mark.parametrize(("rows", "columns"), [(1, 1), (2, 2), (2, 5), (4, 3), (5, 5)])
def test_agrees_with_openspiel(rows, columns, rng):
    theirs = pyspiel.load_game("dots_and_boxes", {"num_rows": rows, "num_cols": columns})
    ours = env(f"{rows}x{columns}")
    for _ in range(30):
        state = theirs.new_initial_state()
        ours.reset()
        while not state.is_terminal():
            assert ours.agent_selection == f"player_{state.current_player()}"
            assert np.flatnonzero(ours.last()[0]["action_mask"]).tolist() == state.legal_actions()
            state.apply_action(line := rng.choice(state.legal_actions()))
            ours.step(line)
        assert all(ours.terminations.values())
        assert list(ours.rewards.values()) == state.returns()


def test_position_strings_are_openspiels(rng):
    state = pyspiel.load_game("dots_and_boxes", {"num_rows": 2, "num_cols": 3}).new_initial_state()
    moves = sorted(rng.permutation(17)[:9].tolist())
    for line in moves:
        state.apply_action(line)
    assert Position("2x3", moves).to_string() == state.dbn_string()
    assert Position.from_string(state.dbn_string(), "2x3").moves == moves
    with pytest.raises(InputError, match="17 digits"):
        Position.from_string("0101", "2x3")


@pytest.mark.parametrize("reward", ["win", "margin"])
@pytest.mark.parametrize("board", VARIANTS, ids=str)
def test_batch_agrees_with_single_games_and_restarts(board, reward, rng):
    batch, singles = VectorEnv(3, board, reward=reward), [env(board, reward) for _ in range(3)]
    observation, info = batch.reset()
    for single in singles:
        single.reset()
    totals, slow = np.zeros((3, 2)), [SlowGame(board) for _ in singles]
    for _ in range(board.line_count + 3):
        lines = random_lines(rng, observation["action_mask"])
        for game, single in enumerate(singles):
            assert single.agent_selection == f"player_{info['to_play'][game]}"
            assert all(
                (single.last()[0][key] == observation[key][game]).all() for key in observation
            )
        observation, rewards, terminated, truncated, info = batch.step(lines)
        totals += rewards
        assert not truncated.any()
        for game, single in enumerate(singles):
            single.step(lines[game])
            slow[game].draw(lines[game])
            assert list(single.rewards.values()) == rewards[game].tolist()
            assert terminated[game] == (not slow[game].open)
            if terminated[game]:
                result = slow[game].margin if reward == "margin" else np.sign(slow[game].margin)
                assert totals[game].tolist() == [result, -result]
                single.reset()
                totals[game], slow[game] = 0, SlowGame(board)


@pytest.mark.parametrize("bad", [0, -1, 12, 2**40, "a1-b1", "z9-z8", 1.5, None])
def test_an_illegal_line_changes_no_game_of_the_batch(bad):
    games = VectorEnv(3, "2x2")
    games.reset(options={"moves": [0]})
    before = pickle.dumps(games.games)
    with pytest.raises(IllegalLineError, match=r"already drawn|no line"):
        games.step([1, 2, bad])
    assert pickle.dumps(games.games) == before


def test_forfeit_is_zero_sum_and_costs_every_box():
    games = VectorEnv(2, "1x2", reward="margin", illegal="forfeit")
    games.reset(options={"moves": [0, 2, 4]})
    assert games.step([5, 1])[1].tolist() == [[-1, 1], [0, 0]]
    _, rewards, terminated, _, info = games.step([5, 3])
    assert rewards.tolist() == [[3, -3], [0, 0]]
    assert terminated.tolist() == info["illegal"].tolist() == [True, False]


def test_copy_undo_and_history():
    position = Position("1x2", [0, 2, 4, 5])
    twin = position.copy()
    assert twin.undo() == 5
    assert (twin.score, twin.to_play, position.score) == ((0, 0), 1, (0, 1))
    assert position.history().to_play.tolist() == [0, 1, 0, 1, 1]
