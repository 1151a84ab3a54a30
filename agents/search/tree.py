"""Tree searches of many games at once, guided by any evaluator, with the solver at the leaves.

Results are kept in seat 0's terms, so an extra turn needs no special case.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from doublecross.agents.network.player import choices, draw_to_next_choice, softmax
from doublecross.agents.solver import Solver
from doublecross.core.jit import kernel, lean
from doublecross.core.types import Array
from doublecross.envs.rules import Games, Positions

# From N positions and their mask to logits [N, L] and the movers' values [N], from -1 to 1.
Evaluator = Callable[[Positions, Array], tuple[Array, Array]]

ANY_LINE = -1  # in place of a first line: the search picks it
UNPROVEN = 2  # in place of a result of -1, 0 or 1
_EXPLORATION = 1.5
_UNTRIED_PENALTY = 0.2  # a line not yet tried is taken to be this much worse than its position
_LEAST_PRIOR = 1e-3
_NEW = -1
_PENDING = -2


class Branches(NamedTuple):
    """K positions, each with a choice to make. The first N are the roots."""

    sign: Array  # [K] 1 if seat 0 is to move, else -1
    parent: Array  # [K] -1 for a root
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
    choice = ANY_LINE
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
        parent = branches.parent[node]
        branches.visits[node] += visits
        branches.total[node] += value - (lose * branches.sign[parent] if parent >= 0 else 0)
        node = parent


@kernel
def _descend(branches: Branches, first: int, roots: Array, first_lines: Array) -> int:
    """Reserve at most a leaf for each request, from `first` on. Virtual losses spread them out."""
    found = 0
    for request, node in enumerate(roots):
        line = first_lines[request]
        while line != ANY_LINE or branches.proven[node] == UNPROVEN:
            if line == ANY_LINE:
                line = _most_promising(branches, node)
            if line == ANY_LINE or branches.child[node, line] < 0:
                break
            node = branches.child[node, line]
            line = ANY_LINE
        if line != ANY_LINE and branches.child[node, line] == _NEW:
            branches.child[node, line] = _PENDING
            branches.parent[first + found] = node
            branches.line[first + found] = line
            _count(branches, node, 1, 0.0, 1)
            found += 1
        elif branches.proven[node] != UNPROVEN:
            _count(branches, node, 1, float(branches.proven[node]), 0)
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


class Tried(NamedTuple):
    """What a search has found of each root's lines, for the mover there. All are [N, L]."""

    visits: Array
    values: Array  # the result if it is proven, else the mean; 0 for a line not tried
    proven: Array  # whether the value is exact


class Forest:
    """A tree for each of N unfinished games, with room for `leaves` more positions in all.

    The solver takes a leaf of at most `leaf_size`, so at 0 it only scores the ends of games.
    """

    def __init__(
        self,
        games: Games,
        evaluator: Evaluator,
        solver: Solver,
        leaves: int,
        leaf_size: int,
        narrow: bool = True,
    ) -> None:
        self.evaluator = evaluator
        self.solver = solver
        self.leaf_size = leaf_size
        self.narrow = narrow
        self.roots = np.arange(len(games))
        self.size = len(games)
        capacity = len(games) + leaves
        self.games = Games.new(games.board, capacity)
        self.games.assign(self.roots, games)
        by_line = capacity, games.board.line_count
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
        self.branches.sign[self.roots] = 1 - 2 * games.to_play
        self.logits, self.values = self._consult(self.roots)  # the evaluator's, at the roots
        self.branches.total[self.roots] = self.values * self.branches.sign[self.roots]

    @property
    def room(self) -> int:
        return len(self.games) - self.size

    @property
    def mask(self) -> Array:
        """[N, L] the lines that each root chooses among."""
        return np.asarray(self.branches.prior[self.roots] > 0)

    @property
    def settled(self) -> Array:
        """[N] whether each root's result is proven."""
        return np.asarray(self.branches.proven[self.roots] != UNPROVEN)

    def grow(self, roots: Array, first_lines: Array) -> None:
        """Visit each of these roots by the line beside it, or `ANY_LINE`, while there is room."""
        branches = self.branches
        first = self.size
        self.size += _descend(branches, first, roots[: self.room], first_lines)
        new = np.arange(first, self.size)
        games = self.games.select(branches.parent[new])
        draw_to_next_choice(games, branches.line[new], self.narrow)
        self.games.assign(new, games)
        branches.sign[new] = 1 - 2 * games.to_play

        small = self.solver.sizes(games.positions()) <= self.leaf_size
        values = np.zeros(len(new))
        values[small] = self.solver.margins(games.positions(small), clip=1)
        values[~small] = self._consult(new[~small])[1]
        values *= branches.sign[new]
        branches.proven[new[small]] = values[small]
        _back_up(branches, first, values)

    def _consult(self, which: Array) -> tuple[Array, Array]:
        """Set these positions' priors, and return what the evaluator says of them."""
        positions = self.games.positions(which)
        mask = choices(self.games.board, positions.drawn, self.narrow)
        logits, values = self.evaluator(positions, mask)
        logits = np.where(mask, logits, -np.inf)
        self.branches.prior[which] = (softmax(logits) + _LEAST_PRIOR) * mask
        return logits, np.clip(values, -1, 1)

    def tried(self) -> Tried:
        branches = self.branches
        child = branches.child[self.roots]
        visits = np.where(child >= 0, branches.visits[child], 0)
        proven = (child >= 0) & (branches.proven[child] != UNPROVEN)
        means = branches.total[child] / branches.visits[child] * (child >= 0)
        values = np.where(proven, branches.proven[child], means)
        return Tried(visits, values * branches.sign[self.roots, None], proven)
