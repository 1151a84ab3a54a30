"""A tree search guided by a network, with the solver at the leaves.

Results are kept in seat 0's terms, so an extra turn needs no special case.
"""

from typing import NamedTuple

import numpy as np
from torch import nn

from doublecross.agents.network import predict
from doublecross.agents.network.player import choices, draw_to_next_choice
from doublecross.agents.solver import Solver
from doublecross.core.jit import kernel, lean
from doublecross.core.types import Array
from doublecross.envs.rules import Games

BATCH = 32  # leaves that go to the network together
UNPROVEN = 2  # in place of a result of -1, 0 or 1
_EXPLORATION = 1.5
_POLICY_TEMPERATURE = 1.5  # a trained policy is surer than a search should be
_UNTRIED_PENALTY = 0.2  # a line not yet tried is taken to be this much worse than its position
_LEAST_PRIOR = 1e-3
_VALUE_RANGE = 1.2  # box rewards take the network's value a little past a win's
_LEAF_SIZE = 15  # the solver takes a leaf from this size down
_NEW = -1
_PENDING = -2


class Branches(NamedTuple):
    """K positions, each with a choice to make. Node 0 is the root."""

    sign: Array  # [K] 1 if seat 0 is to move, else -1
    parent: Array  # [K]
    line: Array  # [K] that led here
    visits: Array  # [K]
    total: Array  # [K] of the values found below
    proven: Array  # [K]
    prior: Array  # [K, L] 0 for the lines outside the narrowed mask
    child: Array  # [K, L]


@lean
def _most_promising(branches: Branches, node: int) -> int:
    sign = branches.sign[node]
    visits = branches.visits[node]
    untried = sign * branches.total[node] / visits - _UNTRIED_PENALTY
    best = -np.inf
    choice = -1
    for line, prior in enumerate(branches.prior[node]):
        child = branches.child[node, line]
        if not prior or child == _PENDING or (child >= 0 and branches.proven[child] == -sign):
            continue
        tried = branches.visits[child] if child >= 0 else 0
        value = sign * branches.total[child] / tried if tried else untried
        value += _EXPLORATION * prior * np.sqrt(visits) / (1 + tried)
        if value > best:
            best = value
            choice = line
    return choice


@lean
def _count(branches: Branches, node: int, visits: int, value: float, lose: int) -> None:
    """Add visits from a node up to the root. `lose` adds or withdraws a virtual loss."""
    while node >= 0:
        branches.visits[node] += visits
        branches.total[node] += value - (lose * branches.sign[branches.parent[node]] if node else 0)
        node = branches.parent[node]


@kernel
def _descend(branches: Branches, first: int, wanted: int) -> int:
    """Reserve up to `wanted` leaves from `first` on. Virtual losses spread them out."""
    found = 0
    for _ in range(wanted):
        node = 0
        line = -1
        while branches.proven[node] == UNPROVEN:
            line = _most_promising(branches, node)
            if line < 0 or branches.child[node, line] == _NEW:
                break
            node = branches.child[node, line]
        if branches.proven[node] != UNPROVEN:
            _count(branches, node, 1, float(branches.proven[node]), 0)
        elif line >= 0:
            branches.child[node, line] = _PENDING
            branches.parent[first + found] = node
            branches.line[first + found] = line
            _count(branches, node, 1, 0.0, 1)
            found += 1
    return found


@lean
def _prove(branches: Branches, node: int) -> bool:
    """Settle a node if one of its lines is proven to win, or all of them are proven."""
    sign = branches.sign[node]
    best = -1
    complete = True
    for line, child in enumerate(branches.child[node]):
        if child >= 0 and branches.proven[child] != UNPROVEN:
            best = max(best, sign * branches.proven[child])
        elif branches.prior[node, line]:
            complete = False
    if complete or best == 1:
        branches.proven[node] = sign * best
    return complete or best == 1


@kernel
def _back_up(branches: Branches, first: int, values: Array) -> None:
    for leaf, value in enumerate(values, first):
        node = branches.parent[leaf]
        branches.child[node, branches.line[leaf]] = leaf
        branches.visits[leaf] = 1
        branches.total[leaf] = value
        _count(branches, node, 0, float(value), -1)
        while node >= 0 and branches.proven[leaf] != UNPROVEN and _prove(branches, node):
            node = branches.parent[node]


class Tree:
    """The search of one position."""

    def __init__(self, game: Games, network: nn.Module, solver: Solver, capacity: int) -> None:
        self.network = network
        self.solver = solver
        self.board = game.board
        self.games = Games.new(game.board, capacity)
        self.games.assign([0], game)
        self.size = 1
        by_line = capacity, game.board.line_count
        self.branches = Branches(
            sign=np.zeros(capacity, np.int64),
            parent=np.full(capacity, -1),
            line=np.zeros(capacity, np.int64),
            visits=np.ones(capacity, np.int64),
            total=np.zeros(capacity),
            proven=np.full(capacity, UNPROVEN),
            prior=np.zeros(by_line, np.float32),
            child=np.full(by_line, _NEW, np.int32),
        )
        self.branches.sign[0] = 1 - 2 * game.to_play[0]
        self.branches.total[:1] = self._consult(np.array([0]))

    def grow(self) -> bool:
        """Add a batch of leaves. Return whether there is any point in more."""
        branches = self.branches
        first = self.size
        self.size += _descend(branches, first, min(BATCH, len(self.games) - first))
        new = np.arange(first, self.size)
        games = self.games.select(branches.parent[new])
        draw_to_next_choice(games, branches.line[new], narrow=True)
        self.games.assign(new, games)
        branches.sign[new] = 1 - 2 * games.to_play

        small = self.solver.sizes(games.positions()) <= _LEAF_SIZE
        values = np.zeros(len(new))
        values[small] = (
            self.solver.margins(games.positions(small), clip=1) * branches.sign[new[small]]
        )
        branches.proven[new[small]] = values[small]
        values[~small] = self._consult(new[~small])
        _back_up(branches, first, values)
        return self.size < len(self.games) and branches.proven[0] == UNPROVEN

    def _consult(self, which: Array) -> Array:
        """Set these positions' priors from the network, and return its values for seat 0."""
        positions = self.games.positions(which)
        mask = choices(self.board, positions.drawn, narrow=True)
        logits, values = predict(self.network, self.board, positions, mask)
        weights = np.exp((logits - logits.max(1, keepdims=True)) / _POLICY_TEMPERATURE)
        self.branches.prior[which] = (weights / weights.sum(1, keepdims=True) + _LEAST_PRIOR) * mask
        return np.asarray(np.clip(values / _VALUE_RANGE, -1, 1) * self.branches.sign[which])

    def preference(self) -> Array:
        """[L] how much the search likes each line: by proof, then visits, then the policy."""
        branches = self.branches
        child = branches.child[0]
        prior = branches.prior[0]
        proven = np.where(
            branches.proven[child] == UNPROVEN, 0, branches.proven[child] * branches.sign[0]
        )
        liking = np.where(child >= 0, 1e9 * proven + branches.visits[child], 0) + prior
        return np.where(prior > 0, liking, -np.inf)
