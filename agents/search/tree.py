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
_LEAF_SIZE = 15  # the solver takes a leaf from this size down
_NEW, _PENDING = -1, -2


class Nodes(NamedTuple):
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
def _most_promising(nodes: Nodes, node: int) -> int:
    sign, visits = nodes.sign[node], nodes.visits[node]
    untried = sign * nodes.total[node] / visits - 0.2
    best, choice = -np.inf, -1
    for line, prior in enumerate(nodes.prior[node]):
        child = nodes.child[node, line]
        if not prior or child == _PENDING or (child >= 0 and nodes.proven[child] == -sign):
            continue
        tried = nodes.visits[child] if child >= 0 else 0
        value = sign * nodes.total[child] / tried if tried else untried
        value += _EXPLORATION * prior * np.sqrt(visits) / (1 + tried)
        if value > best:
            best, choice = value, line
    return choice


@lean
def _count(nodes: Nodes, node: int, visits: int, value: float, lose: int) -> None:
    """Add visits from a node up to the root. `lose` adds or withdraws a virtual loss."""
    while node >= 0:
        nodes.visits[node] += visits
        nodes.total[node] += value - (lose * nodes.sign[nodes.parent[node]] if node else 0)
        node = nodes.parent[node]


@kernel
def _descend(nodes: Nodes, first: int, wanted: int) -> int:
    """Reserve up to `wanted` new nodes from `first` on. Virtual losses spread them out."""
    found = 0
    for _ in range(wanted):
        node, line = 0, -1
        while nodes.proven[node] == UNPROVEN:
            line = _most_promising(nodes, node)
            if line < 0 or nodes.child[node, line] == _NEW:
                break
            node = nodes.child[node, line]
        if nodes.proven[node] != UNPROVEN:
            _count(nodes, node, 1, float(nodes.proven[node]), 0)
        elif line >= 0:
            nodes.child[node, line] = _PENDING
            nodes.parent[first + found], nodes.line[first + found] = node, line
            _count(nodes, node, 1, 0.0, 1)
            found += 1
    return found


@lean
def _prove(nodes: Nodes, node: int) -> bool:
    """Settle a node if one of its lines is proven to win, or all of them are proven."""
    sign, best, complete = nodes.sign[node], -1, True
    for line, child in enumerate(nodes.child[node]):
        if child >= 0 and nodes.proven[child] != UNPROVEN:
            best = max(best, sign * nodes.proven[child])
        elif nodes.prior[node, line]:
            complete = False
    if complete or best == 1:
        nodes.proven[node] = sign * best
    return complete or best == 1


@kernel
def _back_up(nodes: Nodes, first: int, values: Array) -> None:
    for leaf, value in enumerate(values, first):
        node = nodes.parent[leaf]
        nodes.child[node, nodes.line[leaf]] = leaf
        nodes.visits[leaf], nodes.total[leaf] = 1, value
        _count(nodes, node, 0, float(value), -1)
        while node >= 0 and nodes.proven[leaf] != UNPROVEN and _prove(nodes, node):
            node = nodes.parent[node]


class Tree:
    """The search of one position."""

    def __init__(self, game: Games, network: nn.Module, solver: Solver, capacity: int) -> None:
        self.network, self.solver, self.board = network, solver, game.board
        self.games = Games.new(game.board, capacity)
        self.games.assign([0], game)
        self.size, wide = 1, (capacity, game.board.lines)
        self.nodes = Nodes(
            sign=np.zeros(capacity, np.int64),
            parent=np.full(capacity, -1),
            line=np.zeros(capacity, np.int64),
            visits=np.ones(capacity, np.int64),
            total=np.zeros(capacity),
            proven=np.full(capacity, UNPROVEN),
            prior=np.zeros(wide, np.float32),
            child=np.full(wide, _NEW, np.int32),
        )
        self.nodes.sign[0] = 1 - 2 * game.to_play[0]
        self.nodes.total[:1] = self._consult(np.array([0]))

    def grow(self) -> bool:
        """Add a batch of leaves. Return whether there is any point in more."""
        nodes, first = self.nodes, self.size
        self.size += _descend(nodes, first, min(BATCH, len(self.games) - first))
        new = np.arange(first, self.size)
        games = self.games.select(nodes.parent[new])
        draw_to_next_choice(games, nodes.line[new], narrow=True)
        self.games.assign(new, games)
        nodes.sign[new] = 1 - 2 * games.to_play

        small = self.solver.sizes(games.positions()) <= _LEAF_SIZE
        values = np.zeros(len(new))
        values[small] = self.solver.margins(games.positions(small), clip=1) * nodes.sign[new[small]]
        nodes.proven[new[small]] = values[small]
        values[~small] = self._consult(new[~small])
        _back_up(nodes, first, values)
        return self.size < len(self.games) and nodes.proven[0] == UNPROVEN

    def _consult(self, which: Array) -> Array:
        """Set the nodes' priors from the network, and return its values for seat 0."""
        positions = self.games.positions(which)
        mask = choices(self.board, positions.drawn, narrow=True)
        logits, values = predict(self.network, self.board, positions, mask)
        weights = np.exp((logits - logits.max(1, keepdims=True)) / _POLICY_TEMPERATURE)
        self.nodes.prior[which] = (weights / weights.sum(1, keepdims=True) + 1e-3) * mask
        return np.asarray(np.clip(values / 1.2, -1, 1) * self.nodes.sign[which])

    def preference(self) -> Array:
        """[L] how much the search likes each line: by proof, then visits, then the policy."""
        nodes = self.nodes
        child, prior = nodes.child[0], nodes.prior[0]
        proven = np.where(nodes.proven[child] == UNPROVEN, 0, nodes.proven[child] * nodes.sign[0])
        liking = np.where(child >= 0, 1e9 * proven + nodes.visits[child], 0) + prior
        return np.where(prior > 0, liking, -np.inf)
