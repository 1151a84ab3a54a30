"""Each outside trainer's example, in that library's own environment: `scripts/run.py trainers`."""

import re
import subprocess
import sys

import pytest
from paths import ROOT

from doublecross.envs import parallel_env

EXAMPLES = {
    "sb3": "maskable_ppo",
    "torchrl": "torchrl_ppo",
    "rllib": "rllib_ppo",
    "tianshou": "tianshou_dqn",
    "agilerl": "agilerl_ippo",
}


@pytest.mark.parametrize("library", EXAMPLES)
def test_the_example_learns_to_beat_random(library, tmp_path):
    script = ROOT / "examples" / f"{EXAMPLES[library]}.py"
    done = subprocess.run([sys.executable, script], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-5000:]
    score = float(re.search(r"Score against random: (\S+)", done.stdout)[1])
    print(f"{library}: {score}")
    assert score > 0.75


def test_torchrl_samples_for_both_seats_of_the_parallel_env():
    from torchrl.envs import PettingZooWrapper, check_env_specs

    game = parallel_env(board="3x3", trainer="torchrl", illegal="raise")
    env = PettingZooWrapper(game, use_mask=True, seed=0)
    check_env_specs(env)
    assert len(env.rollout(100)) == 24


@pytest.mark.parametrize("options", [{"trainer": "torchrl"}, {"autoreset_mode": "Disabled"}])
def test_torchrl_takes_make_vec(options):
    import gymnasium
    from torchrl.envs import GymWrapper

    games = gymnasium.make_vec("doublecross.envs:DotsAndBoxes-v0", 4, board="3x3", **options)
    env = GymWrapper(games, categorical_action_encoding=True)
    assert env.rollout(60, break_when_any_done=False)["next", "done"].any()


def test_trl_fine_tunes_a_language_model_at_a_tiny_size(tmp_path):
    script = ROOT / "examples" / "language_model.py"
    sizes = "--supervised-steps=1", "--grpo-steps=1", "--board=1x2"
    done = subprocess.run(
        [sys.executable, script, *sizes], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr[-5000:]
    assert re.findall(r"(?m)^(\w+): legal", done.stdout) == ["random", "before", "SFT", "GRPO"]
