"""PPO with a further target, as in KataGo: who ends up with the boxes. From this folder:

doublecross train selfplay --algorithm ownership.Ownership --network ownership.Net --out runs/owners
"""

import numpy as np
import torch

from doublecross.agents.network import Network
from doublecross.envs.features import ROLES
from doublecross.train import PPO


class Net(Network):
    def __init__(self):
        super().__init__()
        self.owner = torch.nn.Linear(self.shape["width"], ROLES)

    def further_outputs(self, x, strings, whole):
        return {"owners": self.owner(strings).flatten()[x.slots].tanh()}  # [N, L]


class Ownership(PPO):
    whole_games = True

    def targets(self, trajectory):
        """For each line, the mean owner of the one or two boxes beside it."""
        board = trajectory.positions.board
        beside = (board.cell_lines[:, :, None] == np.arange(board.line_count)).any(1)  # [C, L]
        return super().targets(trajectory) | {"owners": trajectory.owners @ beside / beside.sum(0)}

    def loss(self, network, batch, progress):
        loss, metrics = super().loss(network, batch, progress)
        error = ((batch.outputs.owners - batch.owners)[batch.mask] ** 2).mean()
        return loss + error, metrics | {"ownership_loss": error}
