"""Networks on the environment's own observations. They are told nothing about chains."""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn.functional import pad, relu

from doublecross.agents.network.inputs import Observed
from doublecross.agents.network.model import Network, evaluate
from doublecross.agents.network.outputs import Outputs
from doublecross.envs.board import Board
from doublecross.envs.features import ROLES, SUMMARY, Features
from doublecross.envs.observations import LINES, MINE, SECOND_SEAT, THEIRS, Observer, grid_places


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


class PlanesNetwork(nn.Module):
    """Passes messages between each open line and the boxes on either side of it.

    That is a convolution which shares its weights among all turns and mirrorings of the board, and
    skips the drawn lines. The layers are those of `Network`, but it is given single lines that all
    look alike, and must find the chains for itself.
    """

    observation_layout = "planes"
    places: Tensor  # [L] where each line is in a flattened plane
    line_cells: Tensor
    cell_lines: Tensor

    def __init__(self, board: Board, width: int, rounds: int, hidden: int) -> None:
        super().__init__()
        _, columns, _ = Observer(board, "planes").space()["observation"].shape
        places = grid_places(board)[0] @ [columns, 1]
        tables = {"places": places, "line_cells": board.line_cells, "cell_lines": board.cell_lines}
        for name, table in tables.items():
            self.register_buffer(name, torch.tensor(table, dtype=torch.int64), persistent=False)
        self.layers = Network(width, rounds, hidden, cycles=False)

    def forward(self, x: Observed[Tensor]) -> Outputs[Tensor]:
        planes = x.observation.flatten(1, 2)
        is_open = planes[:, self.places, LINES] == 0
        lead = (planes[:, :, MINE] - planes[:, :, THEIRS]).sum(1)
        seat = 2 * planes[:, 0, SECOND_SEAT] - 1
        summary = torch.stack([(lead / 2).tanh(), lead / 8, is_open.sum(1) / 16 - 1, seat], 1)

        sides = is_open[:, self.cell_lines].sum(2)
        boxes = pad(_numbered(sides > 0), (0, 1))  # the outside comes last, and is number 0
        games, lines = is_open.nonzero(as_tuple=True)
        features = Features(
            tokens=torch.zeros_like(lines),
            lengths=torch.zeros_like(lines, dtype=lead.dtype),
            ends=boxes[games[:, None], self.line_cells[lines]],
            games=games.contiguous(),
            junctions=pad(sides[sides > 0], (1, 0)),
            slots=(_numbered(is_open) - 1) * is_open * ROLES,
            summary=pad(summary, (0, SUMMARY - summary.shape[1])),
            mask=x.mask,
        )
        return evaluate(self.layers, features)


def _numbered(marked: Tensor) -> Tensor:
    """Number the marked entries of a matrix from 1, row after row."""
    return marked.flatten().long().cumsum(0).view_as(marked)


RAW_NETWORKS: dict[str, Callable[[Board, int, int, int], nn.Module]] = {
    "flat": FlatNetwork,
    "planes": PlanesNetwork,
}
