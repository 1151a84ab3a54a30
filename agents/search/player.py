"""A network that thinks ahead, by a tree search with no solver."""

import numpy as np
from torch import nn

from doublecross.agents.network.player import NetworkPlayer, predict
from doublecross.agents.player import Seed
from doublecross.agents.sampling import Sampling, within
from doublecross.agents.search.gumbel import halve
from doublecross.agents.search.tree import BatchedMCTS
from doublecross.core.types import Array
from doublecross.envs.board import Board
from doublecross.envs.rules import Games, Positions

_DROPPED = 0.1  # how far a line that was dropped stays under the one that is left
_MAX_TREE_LINES = 1 << 21  # in the trees that grow together


class SearchPlayer(NetworkPlayer):
    """Samples as its network would, but from the logits that so many visits have improved.

    Those depend on the position alone, so its `probabilities` are exact.
    """

    games_at_once = 500

    def __init__(
        self, board: Board, network: nn.Module, sampling: Sampling, visits: int, seed: Seed = None
    ) -> None:
        super().__init__(board, network, sampling, seed)
        self.visits = visits

    def probabilities(self, games: Games) -> Array:
        self.check(games)
        return self.sampling.chances(games, self.logits)

    def second_choice(self, games: Games, allowed: Array) -> Array:
        return self.sampling.choose(games, super().logits, self.rng, allowed)

    def logits(self, positions: Positions, mask: Array) -> Array:
        games = Games.of(positions)
        together = max(1, _MAX_TREE_LINES // (self.visits * self.board.line_count))
        parts = np.split(np.arange(len(games)), range(together, len(games), together))
        return np.concatenate([self._search(games.select(rows)) for rows in parts])

    def _evaluate(self, positions: Positions, mask: Array) -> tuple[Array, Array]:
        logits, values = predict(self.network, self.board, positions, mask)
        return within(mask, logits), np.nan_to_num(values)

    def _search(self, games: Games) -> Array:
        room, prune = len(games) * self.visits, self.sampling.narrow
        mcts = BatchedMCTS(games, self._evaluate, None, room, 0, prune, apart=True)
        candidates = max(2, round(self.visits**0.5))
        # While the player is varying its moves, the values' noise must not choose for it.
        heat = self.sampling.temperatures(games.positions())[:, None]
        best, _, bonus = halve(mcts, mcts.logits, self.visits, candidates, 1 / (1 + 2 * heat))
        improved = mcts.logits + bonus
        # A line that was dropped early may look better, on fewer visits.
        most = np.take_along_axis(improved, best[:, None], 1)
        return np.where(improved > most, most - _DROPPED, improved)
