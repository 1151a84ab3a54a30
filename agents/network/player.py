"""A player that samples a network, among the pruned moves. It has no search and no solver."""

import numpy as np
import torch
from torch import nn

from doublecross.agents.network.inputs import GRAPH, inputs_for, layout_of, to_tensors
from doublecross.agents.network.model import Network, evaluate
from doublecross.agents.network.outputs import MASKED, Outputs, Prediction
from doublecross.agents.player import Player, Seed
from doublecross.agents.sampling import Sampling
from doublecross.core.types import Array
from doublecross.envs.board import Board
from doublecross.envs.mirrors import mirror_images
from doublecross.envs.rules import Games, Positions

_EXACT_BITS = 52  # in a float64
# The most lines in a batch: to stay in a CPU's cache, and within a GPU's memory.
_ON_A_CPU, _ON_A_GPU = 1 << 16, 1 << 20


def predict(
    network: nn.Module, board: Board, positions: Positions, mask: Array
) -> Prediction[Array]:
    """Run a network on N positions.

    Args:
        network: Ours, or your own.
        board: The positions' board.
        positions: As `Games.positions` returns them.
        mask: [N, L] the lines to choose among.

    Returns:
        The masked logits [N, L], and the movers' values [N]. Its `outputs` has the margins too.
    """
    device = next(network.parameters()).device
    logits = np.full(mask.shape, MASKED, np.float32)
    values, margins = np.zeros((2, len(mask)), np.float32)
    batch = max(1, (_ON_A_CPU if device.type == "cpu" else _ON_A_GPU) // board.line_count)
    for first in range(0, len(mask), batch):
        part = slice(first, first + batch)
        if mask[part].any():  # finished games leave the network nothing to look at
            inputs = inputs_for(network, board, positions.select(part), mask[part])
            with torch.inference_mode():
                outputs = evaluate(network, to_tensors(inputs, device))
            logits[part], values[part], margins[part] = (x.numpy(force=True) for x in outputs)
    return Prediction.of(Outputs(logits, values, margins))


class NetworkPlayer(Player):
    """Draws lines from a network's policy."""

    def __init__(
        self, board: Board, network: nn.Module, sampling: Sampling, seed: Seed = None
    ) -> None:
        super().__init__(board, seed)
        self.network = network
        self.sampling = sampling
        self.sees_owners = layout_of(network) != GRAPH

    def choose(self, games: Games) -> Array:
        self.check(games)
        return self.sampling.choose(games, self.logits, self.rng)

    def probabilities(self, games: Games) -> Array:
        self.check(games)
        return self.sampling.chances(games, self._shared_logits)

    def second_choice(self, games: Games, allowed: Array) -> Array:
        return self.sampling.choose(games, self.logits, self.rng, allowed)

    def logits(self, positions: Positions, mask: Array) -> Array:
        return predict(self.network, self.board, positions, mask)[0]

    def _shared_logits(self, positions: Positions, mask: Array) -> Array:
        """As `logits`, but our graph network is asked about only one of some mirror images.

        Its answers are mirrored by construction. The pruning is not, so the mask comes afterwards.
        """
        board = self.board
        if type(self.network) is not Network or board.line_count > _EXACT_BITS:
            return self.logits(positions, mask)
        images = mirror_images(board, positions.drawn)
        leads = positions.lead + board.cell_count
        keys = images.min(1).astype(np.int64) * (2 * board.cell_count + 1) + leads
        _, firsts, which = np.unique(keys, return_index=True, return_inverse=True)
        order = board.symmetries[images.argmin(1)]  # the lines that make up each lowest image
        drawn = np.take_along_axis(positions.drawn[firsts], order[firsts], 1)
        lowest = self.logits(Positions(drawn, positions.lead[firsts], board), drawn == 0)
        logits = np.empty(mask.shape, np.float32)
        np.put_along_axis(logits, order, lowest[which], 1)
        return np.where(mask, logits, np.float32(MASKED))
