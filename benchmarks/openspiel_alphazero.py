"""OpenSpiel's own AlphaZero on 5x5, for as long as `selfplay` runs, and then its network's score.

It needs `pip install jax flax chex optax orbax-checkpoint pandas`. To give it one core, start this
with `taskset -c 0`. Its defaults would allow very few games in that time, so it has a smaller
network, fewer simulations and a smaller replay buffer.
"""

import argparse
import contextlib
import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
from open_spiel.python.algorithms.alpha_zero.model_linen import Model
from strength import SEED

from doublecross.adapters.openspiel import OpenSpielPlayer, load_game
from doublecross.agents import load
from doublecross.arena import play_match
from doublecross.arena.match import wilson
from doublecross.train import load_config

GAMES = 100
NETWORK = {"nn_model": "mlp", "nn_width": 128, "nn_depth": 2}
FLAGS = NETWORK | {"max_simulations": 16, "replay_buffer_size": 2048, "temperature_drop": 10}
FLAGS |= {"actors": 1, "evaluators": 0, "max_steps": 0, "checkpoint_freq": 1}


def train(out, minutes):
    flags = FLAGS | {"game": "dots_and_boxes(num_rows=5,num_cols=5)", "path": out}
    command = [sys.executable, "-m", "open_spiel.python.examples.alpha_zero"]
    command += [f"--{name}={value}" for name, value in flags.items()]
    with subprocess.Popen(command, start_new_session=True) as learner:
        with contextlib.suppress(subprocess.TimeoutExpired):
            sys.exit(f"It stopped early, with status {learner.wait(60 * minutes)}.")
        os.killpg(learner.pid, signal.SIGKILL)  # its actor too


class Policy:
    """The latest network's top line, with no search, as ours play."""

    def __init__(self, out):
        game = load_game("5x5")
        shapes = game.observation_tensor_shape(), game.num_distinct_actions()
        kind, *size = NETWORK.values()
        self.model = Model.build_model(kind, *shapes, *size, 0, 0, str(out))
        steps = (path.name.removeprefix("checkpoint-") for path in out.glob("checkpoint-*"))
        self.steps = max(int(step) for step in steps if step.isdigit())
        self.model.load_checkpoint(self.steps)

    def step(self, state):
        _, policy = self.model.inference(state.observation_tensor(), state.legal_actions_mask())
        return int(np.argmax(policy))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("runs/benchmarks/openspiel"))
    parser.add_argument("--minutes", type=float, default=load_config("selfplay").minutes)
    options = parser.parse_args()
    if not options.out.exists():
        train(options.out.resolve(), options.minutes)
    policy = Policy(options.out.resolve())
    played = (options.out / "log-actor-0.txt").read_text("utf-8").count("Returns:")
    print(f"It played {played:,} games, and made {policy.steps} updates.")
    for bot in ("random", "greedy", "doublecross"):
        score = play_match(
            OpenSpielPlayer("5x5", policy), load(bot, seed=SEED), GAMES
        ).points.mean()
        print("| {} | {:.2f} ({:.2f} to {:.2f}) |".format(bot, score, *wilson(score, GAMES)))
