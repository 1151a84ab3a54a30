"""A network that thinks ahead, by a tree search with no solver."""

import numpy as np
from torch import nn

from doublecross.agents.network.outputs import MASKED
from doublecross.agents.network.player import NetworkPlayer, predict
from doublecross.agents.player import Seed
from doublecross.agents.sampling import Sampling
from doublecross.agents.search.gumbel import gumbel_search
from doublecross.agents.search.tree import BatchedMCTS
from doublecross.core.types import Array
from doublecross.envs.board import Board
from doublecross.envs.rules import Games, Positions

_MAX_TREE_LINES = 1 << 21  # in the trees that grow together


class SearchPlayer(NetworkPlayer):
    """Samples as its network would, but from the logits that so many visits have improved.

    Those depend on the position alone, so its `probabilities` are exact.
    """

    games_at_once = 500
    K: dict = {}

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
        return logits / self.K.get("t", 1.5), values / self.K.get("r", 1.2)

    def _search(self, games: Games) -> Array:
        room, prune = len(games) * self.visits, self.sampling.narrow
        mcts = BatchedMCTS(games, self._evaluate, None, room, 0, prune, apart=True)
        K = self.K
        if "c" in K:

            class Z:
                gumbel = staticmethod(lambda size: 0)

            found = gumbel_search(mcts, self.visits, K["c"], K["s"], Z)
            return np.where(mcts.mask, np.eye(self.board.line_count)[found.lines], MASKED)
        for _ in range(self.visits):
            if len(roots := np.flatnonzero(~mcts.settled)):
                mcts.grow(roots)
        if "s" in K:
            v, q, _ = mcts.tried()
            return np.where(
                mcts.mask & (v > 0),
                K.get("v", 0) * np.log(v + 1e-9) + K.get("p", 1) * mcts.logits + K["s"] * q,
                MASKED,
            )
        return mcts.preference().clip(MASKED)
