"""The usual baseline: a residual convolutional network on planes. From this folder:

doublecross train conv.yaml --network conv_network.ConvNet
doublecross tournament runs/conv greedy --network conv_network.ConvNet
"""

import torch
from torch import Tensor, nn

from doublecross.agents.network import Observed
from doublecross.envs import Board
from doublecross.envs.observations import MINE, THEIRS, grid_places


class ConvNet(nn.Module):
    """No weight depends on the board's size, so it plays on any board of square boxes."""

    observation_layout = "planes"  # the environment's: [N, 2R + 1, 2C + 1, 5]

    def __init__(self, board: Board, channels: int = 32, blocks: int = 2) -> None:
        super().__init__()

        def layer(incoming: int = channels) -> nn.Module:
            return nn.Conv2d(incoming, channels, 3, padding=1)

        self.rows, self.columns = grid_places(board)[0].T.tolist()  # where each line is
        self.stem = layer(6)
        self.blocks = nn.ModuleList(
            nn.Sequential(nn.ReLU(), layer(), nn.ReLU(), layer()) for _ in range(blocks)
        )
        self.policy = nn.Conv2d(channels, 1, 1)
        self.value = nn.Sequential(nn.Linear(channels, 64), nn.ReLU(), nn.Linear(64, 1))

    def forward(self, x: Observed[Tensor]) -> tuple[Tensor, Tensor]:
        planes = x.observation.permute(0, 3, 1, 2)
        # A convolution cannot count across the board, so a sixth plane tells it the lead.
        lead = (planes[:, [MINE]] - planes[:, [THEIRS]]).sum((2, 3), keepdim=True)
        seen = self.stem(torch.cat([planes, (lead / 4).tanh().expand_as(planes[:, :1])], 1))
        for block in self.blocks:
            seen = seen + block(seen)
        seen = seen.relu()
        logits = self.policy(seen)[:, 0, self.rows, self.columns]
        return logits, self.value(seen.mean((2, 3)))[:, 0]
