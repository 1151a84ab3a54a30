"""Double DQN as an algorithm of your own, with a target network and replay. From this folder:

doublecross train dqn.yaml --algorithm dqn.DQN
doublecross tournament runs/dqn random greedy

The network's logits serve as Q-values. `plays` says so, for evaluations and for exported levels.
"""

import copy
import math

import numpy as np
import torch
from torch.nn.functional import smooth_l1_loss

from doublecross.agents.network import predict
from doublecross.agents.player import random_lines
from doublecross.train import Algorithm, Replay


class DQN(Algorithm):
    plays = "q_values"

    def __init__(
        self, network, final_epsilon=0.05, tau=0.5, box_reward=0.1, replay=50_000, reuse=4
    ):
        self.target = copy.deepcopy(network)
        self.final_epsilon = final_epsilon
        self.tau = tau  # how far the target network moves after each update
        self.box_reward = box_reward
        self.replay = replay
        self.reuse = reuse

    def act(self, network, positions, mask, rng):
        q_values, _ = predict(network, positions.board, positions, mask)
        epsilon = np.interp(self.progress, [0, 0.3], [1, self.final_epsilon])
        explores = rng.random(len(mask)) < epsilon
        return np.where(explores, random_lines(rng, mask), q_values.argmax(1)), {}

    def targets(self, trajectory):
        return {
            "lines": trajectory.lines,
            "rewards": trajectory.rewards + self.box_reward * trajectory.boxes,
            "next_signs": trajectory.next_signs,
            **trajectory.next_states(),
        }

    def new_replay(self, share):
        return Replay(math.ceil(share * self.replay), self.reuse)

    def loss(self, network, batch, progress):
        with torch.no_grad():
            best = batch.evaluate_next(network).logits.argmax(1, keepdim=True)
            following = batch.evaluate_next(self.target).logits.gather(1, best)[:, 0]
            # The sign is 1 after an extra turn, -1 if the turn passed, and 0 if the game ended.
            returns = batch.rewards + batch.next_signs * following
        q_values = batch.outputs.logits.gather(1, batch.lines[:, None])[:, 0]
        loss = smooth_l1_loss(q_values, returns)
        return loss, {"td_loss": loss, "q_values": q_values.mean()}

    def after_update(self, network):
        for slow, fast in zip(self.target.parameters(), network.parameters(), strict=True):
            slow.data.lerp_(fast.data, self.tau)

    def state_dict(self):
        return {"target": self.target.state_dict()}

    def load_state_dict(self, state):
        self.target.load_state_dict(state["target"])
