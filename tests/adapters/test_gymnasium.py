"""What trainers rely on in the environments: rewards, seats, actions, and the batched twin."""

import gymnasium
import numpy as np
import pytest
import torch
from gymnasium.vector import AutoresetMode, SyncVectorEnv

from doublecross.agents.player import random_lines
from doublecross.envs import InputError, VectorEnv, env, parallel_env
from doublecross.envs.referee import PATIENCE
from doublecross.envs.render.screen import Screen

ID = "doublecross.envs:DotsAndBoxes-v0"


class FirstOpen:
    def act(self, observation):
        return observation["action_mask"].argmax()


def stall_in_gymnasium(**options):
    game = gymnasium.make(ID, seat=1, opponent=FirstOpen(), **options)
    game.reset()
    return [game.step(0)[1] for _ in range(PATIENCE)]


def stall_in_a_gymnasium_batch(**options):
    games = gymnasium.make_vec(ID, 2, seat=1, opponent=FirstOpen(), **options)
    games.reset()
    return [games.step([0, 0])[1][1] for _ in range(PATIENCE)]


def stall_in_turns(**options):
    game = env(**options)
    game.reset(options={"moves": [0]})
    return [game.step(0) or game.rewards["player_1"] for _ in range(PATIENCE)]


def stall_in_parallel(**options):
    game = parallel_env(**options)
    game.reset(options={"moves": [0]})
    return [game.step({"player_1": 0})[1]["player_1"] for _ in range(PATIENCE)]


def stall_in_a_batch(**options):
    games = VectorEnv(1, **options)
    games.reset()
    games.step([0])
    return [games.step([0])[1][0, 1] for _ in range(PATIENCE)]


STALLS = stall_in_gymnasium, stall_in_a_gymnasium_batch, stall_in_turns, stall_in_parallel


@pytest.mark.parametrize("stall", [*STALLS, stall_in_a_batch])
@pytest.mark.parametrize(("reward", "worst"), [("win", -1), ("margin", -6)])
def test_stalling_pays_the_worst_loss(stall, reward, worst):
    assert stall(board="2x3", reward=reward, illegal="retry") == [0] * (PATIENCE - 1) + [worst]


def test_boxes_already_won_do_not_make_stalling_pay():
    game = gymnasium.make(ID, board="2x2", seat=1, reward="margin")
    game.reset(options={"moves": "a1-b1,a1-a2,a2-b2"})
    assert sum(game.step("b1-b2")[1] for _ in range(1 + PATIENCE)) == -4


def test_seeded_resets_take_both_seats():
    game = gymnasium.make(ID)
    assert [game.reset(seed=seed)[1]["seat"] for seed in (0, 1, 2, 3, None, 0)] == [
        0,
        1,
        0,
        1,
        0,
        0,
    ]


@pytest.mark.parametrize(
    "action", [3.0, np.array([3]), np.float32(3), torch.tensor([3]), np.array(3)]
)
def test_a_line_in_another_type_is_played(action):
    game = gymnasium.make(ID, seat=0)
    game.reset()
    assert not game.step(action)[4]["illegal"]
    assert game.unwrapped.position.moves[0] == 3


@pytest.mark.parametrize("action", [3.5, np.array([3, 4]), None, np.nan, True])
def test_what_is_no_line_at_all_raises(action):
    game = gymnasium.make(ID)
    game.reset()
    with pytest.raises(InputError):
        game.step(action)


def test_any_object_with_act_can_be_the_opponent():
    game = gymnasium.make(ID, board="2x2", opponent=FirstOpen(), seat=0)
    game.reset()
    game.step(11)
    game.step(10)
    assert game.unwrapped.position.moves == [11, 0, 10, 1]


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize("illegal", ["retry", "forfeit"])
def test_the_native_batch_is_a_twin_of_sync_vector_env(mode, illegal, rng):
    options = {"board": "2x2", "opponent": FirstOpen(), "reward": "margin", "illegal": illegal}
    ours = gymnasium.make_vec(ID, 5, autoreset_mode=mode, **options)
    twin = SyncVectorEnv([lambda: gymnasium.make(ID, **options)] * 5, autoreset_mode=mode)

    def both(call):
        answers = call(ours), call(twin)
        np.testing.assert_equal(*map(plain, answers))
        return answers[0]

    def plain(value):
        if isinstance(value, dict):
            return {key: plain(inner) for key, inner in value.items()}
        nested = isinstance(value, tuple) or getattr(value, "dtype", None) == np.dtype(object)
        return [plain(inner) for inner in value] if nested else value

    seen, _ = both(lambda games: games.reset(seed=3))
    finished = 0
    for step in range(60):
        lines = np.where(rng.random(5) < 0.9, random_lines(rng, seen["action_mask"]), 0)
        seen, _, over, cut, _ = both(lambda games, lines=lines: games.step(lines))
        finished += over.sum()
        again = (over | cut) & (mode is AutoresetMode.DISABLED) | (np.arange(5) == step % 11)
        if again.any():
            seen, _ = both(lambda games, again=again: games.reset(options={"reset_mask": again}))
    assert finished > 20


def test_the_native_batch_draws_itself_for_humans(monkeypatch):
    shown = []
    monkeypatch.setattr(Screen, "show", lambda _, games: shown.append([g.moves for g in games]))
    games = gymnasium.make_vec(ID, 2, render_mode="human", seat=0, opponent=FirstOpen())
    games.reset()
    games.step([5, 6])
    assert shown == [[[], []], [[5, 0], [6, 0]]]


@pytest.mark.parametrize("ended", [["player_0"], ["player_0", "player_1"]])
def test_a_wrapper_can_end_a_game(ended):
    game = env("2x2")
    game.reset()
    game.truncations.update(dict.fromkeys(ended, True))
    for _ in game.agent_iter(5):
        assert game.last()[3]
        game.step(None)
    assert game.agents == []


@pytest.mark.parametrize("call", ["agent_iter", "last"])
def test_playing_before_a_reset_says_so(call):
    with pytest.raises(InputError, match="reset"):
        getattr(env(), call)()


def test_text_that_names_no_line_raises_and_a_line_off_the_board_is_a_retry():
    game = gymnasium.make("doublecross.envs:DotsAndBoxes-v0", board="2x2").unwrapped
    game.reset(seed=0)
    for nonsense in ("x", "", "3.5"):
        with pytest.raises(InputError, match="There is no line"):
            game.step(nonsense)
    assert [game.step(action)[4]["illegal"] for action in ("f1-g1", "99")] == [True, True]


def test_the_opponent_and_the_seat_can_change_between_games():
    class Last:
        def act(self, seen):
            return seen["action_mask"].nonzero()[0][-1]

    games = gymnasium.make_vec("doublecross.envs:DotsAndBoxes-v0", 4, board="2x2", seat=0)
    games.opponent, games.seat = Last(), 1
    _, info = games.reset(seed=0)
    assert (info["seat"].tolist(), info["action_mask"][:, -1].tolist()) == ([1] * 4, [0] * 4)
    with pytest.raises(InputError, match="Unknown seat"):
        games.seat = 2
