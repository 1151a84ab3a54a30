"""How some positions stand: estimates from a search, and exact figures where there are any."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from doublecross.agents.network.player import predict
from doublecross.agents.search.branches import UNPROVEN
from doublecross.agents.search.searcher import VALUE_RANGE, Searcher
from doublecross.agents.search.tree import BatchedMCTS
from doublecross.core.types import Array
from doublecross.envs.choices import choices

# The log odds of a win, for each column of `evidence`: fitted by `benchmarks/calibration.py`.
ODDS = np.array([3.02, 0.64, 0.96])
FITTED_SIZE = 30  # the largest positions that it saw
_NETWORKS_ODDS = 2 * VALUE_RANGE  # which takes a value at its word
_FADING = 8  # strings, over which the one gives way to the other
_KNOWN_BOXES = 144  # the network trained on no more, and is wildly sure of itself beyond
_SLACK = 2  # boxes
BOXES_A_RESIDUAL = 2.0  # how far the margin moves when the search overturns the network's value
SUREST = 0.99  # no estimate claims more


def evidence(mcts: BatchedMCTS, nodes: Array) -> Array:
    """[N, 3] how far the search leans to the first player, that times its depth, and the move."""
    lean = np.arctanh(np.clip(mcts.branches.value[nodes], -SUREST, SUREST))
    depth = np.log2(1 + mcts.branches.visits[nodes].sum(1))
    return np.stack([lean, lean * depth, mcts.branches.sign[nodes]], 1)


def chances(mcts: BatchedMCTS, nodes: Array, tempo: bool = False) -> tuple[Array, Array]:
    """Return the first player's chance at each node, and whether it is exact.

    An unclear position is more often won by its mover, who needs only one good line. `tempo` counts
    that. Along a game it would make every move look like a mistake, and evens out instead.
    """
    assert mcts.solver
    facts = evidence(mcts, nodes) * [1, 1, tempo]
    beyond = np.maximum(mcts.solver.sizes(mcts.games.positions(nodes)) - FITTED_SIZE, 0)
    trust = np.exp(-beyond / _FADING) * mcts.games.board.classic
    log_odds = trust * (facts @ ODDS) + (1 - trust) * _NETWORKS_ODDS * facts[:, 0]
    left = mcts.games.board.cell_count - mcts.games.score[nodes].sum(1)
    log_odds *= (_KNOWN_BOXES / np.maximum(left, _KNOWN_BOXES)) ** 2
    estimates = np.clip(1 / (1 + np.exp(-log_odds)), 1 - SUREST, SUREST)
    proven = mcts.branches.proven[nodes]
    return np.where(proven == UNPROVEN, estimates, (1 + proven) / 2), proven != UNPROVEN


class Estimate(NamedTuple):
    chance: float
    exact: bool
    margin: float
    margin_exact: bool


@dataclass
class Evaluations:
    """N positions, for the first player. All are [N]."""

    chance: Array
    exact: Array
    margin: Array
    margin_exact: Array

    @classmethod
    def at_roots(cls, mcts: BatchedMCTS, searcher: Searcher, tempo: bool = False) -> Self:
        games = mcts.games.select(mcts.roots)
        board = games.board
        chance, exact = chances(mcts, mcts.roots, tempo)
        mask = choices(board, games.drawn, prune=True)
        _, values, shares = predict(searcher.network, board, games.positions(), mask).outputs
        sign = 1 - 2 * games.to_play
        left = board.cell_count - games.score.sum(1)
        residual = 2 * chance - 1 - sign * values.clip(-1, 1)
        to_come = np.clip(sign * shares * left + BOXES_A_RESIDUAL * residual, -left, left)
        # The network judges the margin apart from the result, and must not contradict it by much.
        lean = board.cell_count * (2 * chance - 1)
        margin = (games.margin + to_come).clip(lean.clip(max=0) - _SLACK, lean.clip(0) + _SLACK)
        evaluations = cls(chance, exact, margin, np.zeros(len(games), bool))
        evaluations.set_results(np.flatnonzero(exact), 2 * chance[exact] - 1)
        evaluations.set_margins(np.flatnonzero(left == 0), games.margin[left == 0])
        return evaluations

    def set_results(self, rows: Array, results: Array) -> None:
        """Take in exact results of -1, 0 or 1. They bound the margins too."""
        self.chance[rows] = (1 + results) / 2
        self.exact[rows] = True
        self.margin[rows] = results * np.maximum(results * self.margin[rows], 1)
        self.margin_exact[rows] |= results == 0

    def set_margins(self, rows: Array, margins: Array) -> None:
        self.margin[rows] = margins
        self.margin_exact[rows] = True
        self.set_results(rows, np.sign(margins))

    def at(self, row: int, seat: int = 0) -> Estimate:
        """A row as plain numbers, for one seat."""
        chance, margin = float(self.chance[row]), float(self.margin[row])
        chance, margin = (1 - chance, -margin) if seat else (chance, margin)
        exact, margin_exact = bool(self.exact[row]), bool(self.margin_exact[row])
        return Estimate(round(chance, 4), exact, round(margin, 2) + 0, margin_exact)  # never -0
