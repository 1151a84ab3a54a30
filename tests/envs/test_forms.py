"""The shapes that outside trainers want. `trainers.py` tries the libraries themselves."""

import gymnasium
import numpy as np
import pytest
from stable_baselines3.common.vec_env import DummyVecEnv

from doublecross.adapters.sb3 import VecDuelEnv
from doublecross.envs import InputError, parallel_env

ID = "doublecross.envs:DotsAndBoxes-v0"
KEYS = {
    "sb3": ("observation", "action_mask"),
    "torchrl": ("observation", "action_mask"),
    "rllib": ("observations", "action_mask"),
    "tianshou": ("obs", "mask"),
    "agilerl": None,
}


def unpack(trainer, observation, info):
    if KEYS[trainer] is None:
        return observation, info["action_mask"]
    assert observation.keys() == set(KEYS[trainer])
    return [observation[key] for key in KEYS[trainer]]


@pytest.mark.parametrize("trainer", KEYS)
def test_a_form_holds_what_the_plain_observation_does(trainer):
    plain, packed = parallel_env(board="2x2"), parallel_env(board="2x2", trainer=trainer)
    (expected, _), (seen, infos) = plain.reset(), packed.reset()
    while plain.agents:
        for name, agent in zip(plain.agents, packed.agents, strict=True):
            assert seen[agent] in packed.observation_space(agent)
            view, mask = unpack(trainer, seen[agent], infos[agent])
            wanted = expected[name]["action_mask"].copy()
            wanted[0] |= not wanted.any() and trainer not in ("sb3", "tianshou")
            assert (view == expected[name]["observation"]).all()
            assert (mask == wanted).all()
        line = plain.game.position.legal[0]
        actions = dict.fromkeys(plain.agents + packed.agents, line)
        (expected, *_), (seen, *_, infos) = plain.step(actions), packed.step(actions)
    if KEYS[trainer] is None:
        assert [info["action_mask"] for info in infos.values()] == [[1] * 12] * 2


@pytest.mark.parametrize("trainer", KEYS)
def test_a_batch_keeps_its_form_to_the_end(trainer):
    games = gymnasium.make_vec(ID, 3, board="1x2", trainer=trainer, autoreset_mode="SameStep")
    assert games.autoreset_mode is games.metadata["autoreset_mode"]
    seen, info = games.reset(seed=0)
    while "final_obs" not in info:
        assert seen in games.observation_space
        seen, *_, info = games.step(unpack(trainer, seen, info)[1].argmax(1))
    assert info["final_obs"][info["_final_obs"].argmax()] in games.single_observation_space


def test_an_unknown_trainer_is_refused():
    with pytest.raises(InputError, match="Did you mean 'rllib'"):
        parallel_env(trainer="rlib")


class Lowest:
    def act(self, seen):
        return seen["action_mask"].argmax()


def test_the_sb3_batch_answers_as_its_own_loop_would(rng):
    options = {"board": "2x2", "opponent": Lowest(), "seat": 1, "reward": "margin"}
    ours = VecDuelEnv(3, **options)
    theirs = DummyVecEnv([lambda: gymnasium.make(ID, **options).unwrapped] * 3)
    np.testing.assert_equal(ours.reset(), dict(theirs.reset()))
    ends = 0
    for _ in range(30):
        masks = np.array(ours.env_method("action_masks"))
        assert (masks == theirs.env_method("action_masks")).all()
        actions = (rng.random(masks.shape) * masks).argmax(1)
        (seen, *rest), (expected, *wanted) = ours.step(actions), theirs.step(actions)
        np.testing.assert_equal([seen, *rest], [dict(expected), *wanted])
        ends += rest[1].sum()
    assert ends > 3
    for name in ("action_space", "observation_space", "render_mode"):
        assert ours.get_attr(name) == theirs.get_attr(name)
    with pytest.raises(InputError, match="cannot reset one by one"):
        ours.env_method("reset")
