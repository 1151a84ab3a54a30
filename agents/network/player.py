"""A player that samples a network, within the narrowed mask. It has no search and no solver."""

import numpy as np
import torch
from torch import nn

from doublecross.agents.network.model import Outputs, evaluate, to_tensors
from doublecross.agents.network.weights import Sampling
from doublecross.agents.player import Player, Seed, random_lines
from doublecross.core.types import Array
from doublecross.envs.board import Board
from doublecross.envs.chains import line_facts, narrowed_mask
from doublecross.envs.features import encode
from doublecross.envs.rules import WAIT, Games, Positions

_LINES_AT_ONCE = 1 << 15  # larger batches fall out of the processor's cache


def predict_all(
    network: nn.Module, board: Board, positions: Positions, mask: Array
) -> Outputs[Array]:
    """Run a network on any number of positions. The logits are masked."""
    device = next(network.parameters()).device
    count = len(mask)
    logits = np.empty(mask.shape, np.float32)
    values, margins = np.empty((2, count), np.float32)
    batch = max(1, _LINES_AT_ONCE // board.line_count) if device.type == "cpu" else count or 1
    with torch.inference_mode():
        for first in range(0, count, batch):
            part = slice(first, first + batch)
            features = to_tensors(encode(board, positions.select(part), mask[part]), device)
            out = evaluate(network, features)
            logits[part], values[part], margins[part] = (tensor.cpu().numpy() for tensor in out)
    return Outputs(logits, values, margins)


def predict(
    network: nn.Module, board: Board, positions: Positions, mask: Array
) -> tuple[Array, Array]:
    """Return masked logits [N, L] and the movers' values [N]."""
    return predict_all(network, board, positions, mask)[:2]


def choices(board: Board, drawn: Array, narrow: bool) -> Array:
    """[N, L] the lines that a network chooses among."""
    return narrowed_mask(board, drawn) if narrow else 1 - drawn


def draw_to_next_choice(games: Games, lines: Array, narrow: bool) -> int:
    """Draw the lines, then any that leave no choice. Return how many were drawn in all."""
    moving = np.arange(len(games))
    drawn = 0
    while len(moving):
        games.draw(lines, may_wait=True)
        drawn += len(moving)
        mask = choices(games.board, games.drawn[moving], narrow)
        forced = mask.sum(1) == 1
        moving = moving[forced]
        lines = np.full(len(games), WAIT)
        lines[moving] = mask[forced].argmax(1)
    return drawn


def softmax(logits: Array) -> Array:
    weights = np.exp(logits - logits.max(1, keepdims=True))
    return np.asarray(weights / weights.sum(1, keepdims=True))


def sample(rng: np.random.Generator, logits: Array, temperature: float = 1) -> Array:
    """[N] a line drawn from each row's softmax. At temperature 0, ties still fall at random."""
    weights = np.exp((logits - logits.max(1, keepdims=True)) / max(temperature, 1e-4))
    so_far = np.cumsum(weights, 1, np.float64)
    return np.asarray((so_far > (rng.random(len(logits)) * so_far[:, -1])[:, None]).argmax(1))


class NetworkPlayer(Player):
    """Draws lines from a network's policy."""

    def __init__(
        self, board: Board, network: nn.Module, sampling: Sampling, seed: Seed = None
    ) -> None:
        super().__init__(board, seed)
        self.network = network
        self.sampling = sampling

    def choose(self, games: Games) -> Array:
        self.check(games)
        return self._choose_among(games, 1 - games.drawn)

    def second_choice(self, games: Games, allowed: Array) -> Array:
        return self._choose_among(games, allowed)

    def _choose_among(self, games: Games, allowed: Array) -> Array:
        how = self.sampling
        mask = choices(self.board, games.drawn, how.narrow) & allowed
        mask = np.where(mask.any(1, keepdims=True), mask, allowed)
        lines = mask.argmax(1)
        undecided = np.flatnonzero(mask.sum(1) > 1)
        positions = games.positions(undecided)
        logits, _ = predict(self.network, self.board, positions, mask[undecided])
        if how.greed:
            facts = line_facts(self.board, positions.drawn)
            logits += how.greed * (facts.safe | (facts.closes > 0))
        lines[undecided] = sample(self.rng, logits, how.temperature)
        if how.lapse:
            lapses = self.rng.random(len(games)) < how.lapse
            lines[lapses] = random_lines(self.rng, allowed[lapses])
        return np.asarray(lines)
