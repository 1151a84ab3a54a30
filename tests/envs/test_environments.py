import copy
import pickle
import subprocess
import sys

import gymnasium
import numpy as np
import pettingzoo
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode
from pettingzoo.test import api_test, parallel_api_test, parallel_seed_test, render_test, seed_test
from reference import VARIANTS, random_position

from doublecross.agents.player import random_lines
from doublecross.envs import IllegalLineError, InputError, env, make_board, parallel_env
from doublecross.envs.observations import Observer, decode
from doublecross.envs.referee import PATIENCE
from doublecross.envs.render import screen

ID = "doublecross.envs:DotsAndBoxes-v0"
# PettingZoo's test remarks on any masked game that is not on its own list.
pytestmark = pytest.mark.filterwarnings(
    "ignore:Observation is not a NumPy array",
    "ignore:Observation space for each agent probably should be",
    "ignore:Action mask numpy array is all zeros",
)


@pytest.mark.parametrize("reward", ["win", "margin"])
@pytest.mark.parametrize("board", VARIANTS, ids=str)
def test_library_checks(board, reward):
    api_test(env(board, reward), num_cycles=50)
    seed_test(lambda: env(board, reward), num_cycles=30)
    parallel_api_test(parallel_env(board, reward), num_cycles=50)
    parallel_seed_test(lambda: parallel_env(board, reward), num_cycles=30)
    single = gymnasium.make(ID, board=board, reward=reward, opponent="random")
    check_env(single.unwrapped, skip_render_check=True)


@pytest.mark.parametrize("board", [VARIANTS[0], VARIANTS[-1]], ids=str)
def test_render_checks(board, monkeypatch):
    monkeypatch.setattr(screen, "RENDER_FPS", 1000)
    render_test(lambda **mode: env(board, **mode))
    check_env(gymnasium.make(ID, board=board).unwrapped)


@pytest.mark.parametrize("layout", ["flat", "planes", "chains"])
def test_observations_hold_the_whole_position(layout, rng):
    api_test(env("2x3", observation=layout), num_cycles=50)
    for name in ("2x3", "7x6"):
        board = make_board(name)
        observe = Observer(board, layout)
        for open_lines in range(1, board.line_count, 4):
            games = random_position(board, open_lines, rng).games
            assert observe.space().contains({k: v[0] for k, v in observe(games).items()})
            decoded = decode(board, observe(games)).games
            assert all((decoded.arrays()[k] == v).all() for k, v in games.arrays().items())


def test_observations_by_hand():
    game = env("1x2")
    game.reset(options={"moves": [0, 2, 4, 5], "unknown": 1})
    lines = [1, 0, 1, 0, 1, 1, 0]
    assert game.observe("player_1")["observation"].tolist() == [*lines, 1, 0, 0, 0, 0, 1]
    assert game.observe("player_0")["observation"].tolist() == [*lines, 0, 0, 1, 0, 1, 0]
    assert game.observe("player_0")["action_mask"].tolist() == [0] * 7
    assert game.observe("player_1")["action_mask"].dtype == np.int8
    planes = Observer(game.board, "planes")(game.position.games)["observation"][0]
    assert planes[..., 0].tolist() == [[0, 1, 0, 0, 0], [1, 0, 1, 0, 0], [0, 1, 0, 0, 0]]
    assert np.argwhere(planes[..., 1]).tolist() == [[1, 1]]
    with pytest.raises(InputError, match="square"):
        env("tri3", observation="planes")


@pytest.mark.parametrize("reward", ["win", "margin"])
def test_rewards_seen_through_last_sum_to_the_result(reward, rng):
    game, last_mover_lost = env("3x3", reward), False
    for _ in range(30):
        game.reset()
        seen = dict.fromkeys(game.agents, 0)
        for agent in game.agent_iter():
            observation, paid, over, _, _ = game.last()
            assert type(over) is bool
            seen[agent] += paid
            game.step(None if over else rng.choice(np.flatnonzero(observation["action_mask"])))
        margin = np.subtract(*game.position.score)
        result = margin if reward == "margin" else np.sign(margin)
        assert list(seen.values()) == [result, -result]
        last_mover_lost |= game.position.winner != game.position.to_play
    assert last_mover_lost


def test_illegal_lines_in_pettingzoo():
    game = env("2x2")
    game.reset(options={"moves": "a1-b1"})
    with pytest.raises(IllegalLineError, match=r"Line 0 \(a1-b1\) is already drawn"):
        game.step(0)
    assert (game.agent_selection, game.position.moves) == ("player_1", [0])
    game = env("2x2", illegal="forfeit")
    game.reset(options={"moves": [0]})
    game.step(0)
    assert game.rewards == {"player_0": 1, "player_1": -1}
    assert all(game.terminations.values())


@pytest.mark.parametrize(
    "duplicate", [copy.deepcopy, lambda game: pickle.loads(pickle.dumps(game))]
)
def test_a_copied_env_plays_on_alone(duplicate):
    game = env("2x2", render_mode="ansi")
    game.reset(options={"moves": [3]})
    twin = duplicate(game)
    twin.step(4)
    assert (game.position.moves, twin.position.moves) == ([3], [3, 4])
    game.reset(options={"moves": twin.position.moves})
    assert game.render() == twin.render()


@pytest.mark.skipif(not hasattr(pettingzoo, "make"), reason="its registry came in 1.27")
def test_pettingzoo_registry_and_parallel_infos():
    assert (
        pettingzoo.make("aec", "doublecross/dots_and_boxes-v0", board="2x2").board.cell_count == 4
    )
    game = pettingzoo.make("parallel", "doublecross/dots_and_boxes-v0", board="2x2")
    assert game.reset()[1]["player_1"] == {"illegal": False, "active_agent": 0}
    infos = game.step({"player_0": 1, "player_1": 2})[-1]
    assert infos["player_1"] == {"illegal": False, "active_agent": 1}
    assert game.game.position.moves == [1]


def test_gymnasium_survives_illegal_lines_then_truncates():
    game = gymnasium.make(ID, board="2x2", seat=0)
    before, _ = game.reset(seed=0, options={"moves": [0, 1]})
    for attempt in range(1, PATIENCE + 1):
        after, reward, terminated, truncated, info = game.step(0)
        last = attempt == PATIENCE
        assert (reward, terminated, truncated) == (-1 if last else 0, False, last)
        assert info["illegal"]
    assert (after["observation"] == before["observation"]).all()
    masks = after["action_mask"], info["action_mask"], game.get_wrapper_attr("action_masks")()
    assert all(mask.tolist() == [0, 0] + [1] * 10 for mask in masks)
    assert not np.shares_memory(masks[0], masks[1])


def test_gymnasium_alternates_seats_and_pays_the_result():
    def episodes(seed):
        game = gymnasium.make(ID, board="3x3", opponent="careless", reward="margin")
        for episode in range(4):
            observation, info = game.reset(seed=None if episode else seed)
            total, over = 0, False
            while not over:
                assert game.unwrapped.position.to_play == info["seat"] == (seed + episode) % 2
                observation, reward, over, _, info = game.step(observation["action_mask"].argmax())
                total += reward
            assert total == info["score"][info["seat"]] - info["score"][1 - info["seat"]]
            yield game.unwrapped.position.moves

    assert list(episodes(1)) == list(episodes(1)) != list(episodes(2))


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_no_vector_transition_crosses_two_games(mode, rng):
    games = gymnasium.make_vec(ID, 8, board="2x2", reward="margin", autoreset_mode=mode)
    assert type(games).__name__ == "VectorDuelEnv"
    assert games.metadata["autoreset_mode"] is mode
    observation, _ = games.reset(seed=0)
    totals, finished, over = np.zeros(8), 0, np.zeros(8, bool)
    for _ in range(40):
        was_over = over
        observation, rewards, over, _, info = games.step(random_lines(rng, games.action_masks()))
        assert games.observation_space.contains(observation)
        assert not info["illegal"].any()
        totals += rewards
        for game in np.flatnonzero(over):
            same_step = mode is AutoresetMode.SAME_STEP
            view = (
                info["final_obs"][game]["observation"]
                if same_step
                else observation["observation"][game]
            )
            assert view[:12].all()
            assert totals[game] == view[12:16].sum() - view[16:20].sum()
            totals[game], finished = 0, finished + 1
        restarted = over if mode is AutoresetMode.SAME_STEP else was_over
        assert (observation["action_mask"][restarted].sum(1) >= 11).all()
    assert finished > 20


def test_environments_and_bots_do_not_import_torch():
    code = (
        f"import gymnasium, sys; gymnasium.make({ID!r}).reset(); assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-P", "-c", code], check=True)
