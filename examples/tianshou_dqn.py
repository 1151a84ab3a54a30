"""Tianshou's DQN against a bot."""

import gymnasium
import numpy as np
import torch
from tianshou.algorithm import DQN
from tianshou.algorithm.modelfree.dqn import DiscreteQLearningPolicy
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.data import Batch, Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv
from tianshou.trainer import OffPolicyTrainerParams
from tianshou.utils.net.common import Net

from doublecross.arena import tournament

GAME = {"board": "3x3", "opponent": "random", "reward": "margin", "trainer": "tianshou"}


def train(steps: int = 60_000) -> DiscreteQLearningPolicy:
    torch.manual_seed(0)
    np.random.seed(0)
    games = DummyVectorEnv([lambda: gymnasium.make("doublecross.envs:DotsAndBoxes-v0", **GAME)] * 8)
    games.seed(0)
    shape, lines = games.observation_space[0]["obs"].shape, games.action_space[0]
    model = Net(state_shape=shape, action_shape=lines.n, hidden_sizes=[128, 128])
    policy = DiscreteQLearningPolicy(model=model, action_space=lines, eps_training=0.2)
    optimiser = AdamOptimizerFactory(lr=1e-3)
    dqn = DQN(policy=policy, optim=optimiser, gamma=0.8, target_update_freq=100)
    collector = Collector(dqn, games, VectorReplayBuffer(50_000, 8), exploration_noise=True)
    dqn.run_training(
        OffPolicyTrainerParams(
            training_collector=collector,
            max_epochs=1,
            epoch_num_steps=steps,
            collection_step_num_env_steps=80,
            update_step_num_gradient_steps_per_sample=0.1,
            batch_size=128,
        )
    )
    return policy


class Trained:
    def __init__(self, policy: DiscreteQLearningPolicy) -> None:
        self.policy = policy

    def act(self, observation):
        seen = Batch(obs=observation["observation"][None], mask=observation["action_mask"][None])
        return self.policy(Batch(obs=seen, info={})).act


if __name__ == "__main__":
    standings = tournament(
        {"tianshou": Trained(train()), "random": "random"}, board="3x3", games=400
    )
    print(f"Score against random: {standings.summary['pairs'][0]['score']:.3f}")
