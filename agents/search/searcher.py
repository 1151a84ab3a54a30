"""A network, a solver and some threads, set up to search together."""

import itertools

import numpy as np
from torch import nn

from doublecross.agents.network.player import predict
from doublecross.agents.search.tree import BatchedMCTS
from doublecross.agents.solver import Solver
from doublecross.agents.solver.budget import Budget
from doublecross.core.threads import standing_threads
from doublecross.core.types import Array
from doublecross.envs.rules import Games, Positions

_BATCH_LINES = 2048  # in the positions that one thread gives the network together
_FIRST_BATCH = 8
_MAX_BATCH = 32
_GOLDEN = 0.618034  # steps of this size spread evenly
_LEAF_STRINGS = 18  # the solver takes a leaf from this size down
_LEAF_LINES = 12  # the same, where chains do not count
_POLICY_TEMPERATURE = 1.5  # a trained policy is surer than a search should be
VALUE_RANGE = 1.2  # a proven win counts for more than the network's surest guess
_MAX_TREE_LINES = 1 << 24
_SPARE_ROOM = 3  # a fast machine makes more visits than planned


class Searcher:
    """It uses as many threads as its solver has."""

    def __init__(self, network: nn.Module, solver: Solver) -> None:
        self.network = network
        self.solver = solver
        self.board = solver.board
        self._batch = int(np.clip(_BATCH_LINES // self.board.line_count, 4, _MAX_BATCH))
        self._warm = False

    def warm_up(self) -> None:
        """Search a little, once, so that a clock that starts afterwards counts no compiling."""
        if not self._warm:
            game = Games.new(self.board, 1)
            budget = Budget.for_search(self.solver, _FIRST_BATCH, None)
            self.grow(self.plant(game, budget), budget)
            self.solver.margins(game.positions(), nodes=0)
            self._warm = True

    def evaluate(self, positions: Positions, mask: Array) -> tuple[Array, Array]:
        def run(rows: Array) -> tuple[Array, Array]:
            return predict(self.network, self.board, positions.select(rows), mask[rows])

        threads = int(np.clip(2 * len(mask) // self._batch, 1, self.solver.threads))
        own, *others = np.array_split(np.arange(len(mask)), threads)
        theirs = standing_threads().map(run, others)
        logits, values = map(np.concatenate, zip(run(own), *theirs, strict=True))
        return logits / _POLICY_TEMPERATURE, values / VALUE_RANGE

    def plant(
        self, games: Games, budget: Budget, share: float = 1, earlier: BatchedMCTS | None = None
    ) -> BatchedMCTS:
        """Return a search with room for a share of the budget."""
        most = _MAX_TREE_LINES // self.board.line_count
        earlier = earlier if earlier and len(earlier.still_possible(games)) < most else None
        spare = 1 if budget.nodes is not None and budget.seconds is None else _SPARE_ROOM
        leaves = int(min(share * spare * budget.planned, most)) + self._batch
        leaf_size = _LEAF_STRINGS if self.board.classic else _LEAF_LINES
        return BatchedMCTS(
            games, self.evaluate, self.solver, leaves, leaf_size, earlier=earlier, linked=True
        )

    def grow(
        self, mcts: BatchedMCTS, budget: Budget, until: float = 0, weights: Array | None = None
    ) -> None:
        """Share visits among the unsettled roots, until so much of the budget is left."""
        weights = np.ones(len(mcts.roots)) if weights is None else weights
        most = self._batch * self.solver.threads
        for turn in itertools.count():
            so_far = np.cumsum(weights * ~mcts.settled)
            if budget.left() <= until or not mcts.room or not so_far[-1]:
                return
            # Visits that go out together cannot learn from each other, so a young tree gets few.
            count = min(most, (_FIRST_BATCH + 2 * turn) * int(np.count_nonzero(weights)))
            spokes = (np.arange(count) + turn * _GOLDEN % 1) / count
            mcts.grow(np.searchsorted(so_far, spokes * so_far[-1], "right"))
            budget.visits += count
