"""Magnetic mirror descent: PPO, with a KL term toward a magnet policy. From this folder:

doublecross train quick --algorithm mmd.MMD algorithm_arguments.alpha=0.1 --out runs/mmd

The method is that of Sokota and others, "A unified approach to reinforcement learning, quantal
response equilibria, and two-player zero-sum games" (2023). The magnet is a copy of the network that
follows it slowly, which damps the cycles that self-play can fall into.
"""

import copy

import torch

from doublecross.train import PPO


class MMD(PPO):
    plays = "sampling"  # it converges to a mixed policy, which its best move does not stand for

    def __init__(self, config, network, alpha=0.05, magnet_rate=0.05):
        super().__init__(config)
        self.magnet = copy.deepcopy(network)
        self.alpha = alpha  # the weight of the KL term
        self.magnet_rate = magnet_rate  # how far the magnet moves after each update

    def loss(self, network, batch, progress):
        loss, metrics = super().loss(network, batch, progress)
        log_probs = batch.outputs.logits.log_softmax(1)
        with torch.no_grad():
            magnet_log_probs = batch.evaluate(self.magnet).logits.log_softmax(1)
        kl = (log_probs.exp() * (log_probs - magnet_log_probs)).sum(1).mean()
        return loss + self.alpha * kl, metrics | {"magnet_kl": kl}

    def after_update(self, network):
        for slow, fast in zip(self.magnet.parameters(), network.parameters(), strict=True):
            slow.data.lerp_(fast.data, self.magnet_rate)

    def state_dict(self):
        return {"magnet": self.magnet.state_dict()}

    def load_state_dict(self, state):
        self.magnet.load_state_dict(state["magnet"])
