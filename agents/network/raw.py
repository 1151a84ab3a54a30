"""Networks on the environment's own observations. They are told nothing about chains."""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn.functional import relu

from doublecross.agents.network.inputs import Observed
from doublecross.agents.network.model import Outputs
from doublecross.envs.board import Board
from doublecross.envs.observations import LINES, MINE, THEIRS, Observer, grid_places


class FlatNetwork(nn.Module):
    """A residual perceptron of `rounds` blocks, each `hidden` wide. It fits one board."""

    observation_layout = "flat"

    def __init__(self, board: Board, width: int, rounds: int, hidden: int) -> None:
        super().__init__()
        self.stem = nn.Linear(Observer(board).flat_size, hidden)
        self.blocks = nn.ModuleList(
            nn.Sequential(
                nn.LayerNorm(hidden),
                nn.Linear(hidden, hidden),
                nn.ReLU(),
                nn.Linear(hidden, hidden),
            )
            for _ in range(rounds)
        )
        self.norm = nn.LayerNorm(hidden)
        self.policy = nn.Linear(hidden, board.line_count)
        self.values = nn.Linear(hidden, 2)
        self.policy.weight.data *= 0.1

    def forward(self, x: Observed[Tensor]) -> Outputs[Tensor]:
        seen = self.stem(x.observation)
        for block in self.blocks:
            seen = seen + block(seen)
        seen = relu(self.norm(seen))
        return Outputs(self.policy(seen), *self.values(seen).unbind(1))


class _Block(nn.Module):
    """Each box hears from its neighbours, and from the board as a whole."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.near = nn.Conv2d(width, width, 3, padding=1)
        self.far = nn.Linear(width, width)
        self.update = nn.Conv2d(width, width, 1)

    def forward(self, boxes: Tensor) -> Tensor:
        heard = self.near(boxes) + self.far(boxes.mean((2, 3)))[:, :, None, None]
        return boxes + self.update.forward(relu(heard))


class PlanesNetwork(nn.Module):
    """A residual convolutional network of `rounds` blocks, each with `width` channels.

    The planes have four places for each box. A stride of two takes them down to one, which makes
    every block four times cheaper, and the last layer takes them back up for the lines' logits.
    """

    observation_layout = "planes"
    places: Tensor  # [L] where each line is in a flattened plane

    def __init__(self, board: Board, width: int, rounds: int, hidden: int) -> None:
        super().__init__()
        _, columns, planes = Observer(board, "planes").space()["observation"].shape
        places = grid_places(board)[0] @ [columns, 1]
        self.register_buffer("places", torch.as_tensor(places), persistent=False)
        self.stem = nn.Conv2d(planes, width, 3, stride=2)
        self.counts = nn.Linear(2, width)
        self.blocks = nn.Sequential(*(_Block(width) for _ in range(rounds)))
        self.policy = nn.ConvTranspose2d(width, 1, 3, stride=2)
        self.values = nn.Sequential(nn.Linear(width, hidden), nn.ReLU(), nn.Linear(hidden, 2))
        self.policy.weight.data *= 0.1

    def forward(self, x: Observed[Tensor]) -> Outputs[Tensor]:
        totals = x.observation.sum((1, 2))
        lead, drawn = totals[:, MINE] - totals[:, THEIRS], totals[:, LINES] / len(self.places)
        counts = self.counts(torch.stack([lead / 4, drawn], 1))
        boxes = relu(self.stem(x.observation.permute(0, 3, 1, 2)) + counts[:, :, None, None])
        boxes = self.blocks(boxes)
        logits = self.policy(relu(boxes)).flatten(1)[:, self.places]
        return Outputs(logits, *self.values(boxes.mean((2, 3))).unbind(1))


RAW_NETWORKS: dict[str, Callable[[Board, int, int, int], nn.Module]] = {
    "flat": FlatNetwork,
    "planes": PlanesNetwork,
}
