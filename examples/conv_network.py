"""The usual baseline: a residual convolutional network on planes. From this folder:

doublecross train conv.yaml --network conv_network.ConvNet
doublecross tournament runs/conv greedy --network conv_network.ConvNet
"""

from torch import Tensor, nn

from doublecross.envs.planes import PLANES, Planes


class ConvNet(nn.Module):
    """No weight depends on the board's size, so it plays on any board of square boxes."""

    inputs = "planes"

    def __init__(self, channels: int = 32, blocks: int = 2) -> None:
        super().__init__()

        def layer(incoming: int = channels) -> nn.Module:
            return nn.Conv2d(incoming, channels, 3, padding=1)

        self.stem = layer(PLANES)
        self.blocks = nn.ModuleList(
            nn.Sequential(nn.ReLU(), layer(), nn.ReLU(), layer()) for _ in range(blocks)
        )
        self.policy = nn.Conv2d(channels, 1, 1)
        self.value = nn.Sequential(nn.Linear(channels, 64), nn.ReLU(), nn.Linear(64, 1))

    def forward(self, x: Planes[Tensor]) -> tuple[Tensor, Tensor]:
        seen = self.stem(x.planes)
        for block in self.blocks:
            seen = seen + block(seen)
        seen = seen.relu()
        return self.policy(seen).flatten(1)[:, x.places], self.value(seen.mean((2, 3)))[:, 0]
