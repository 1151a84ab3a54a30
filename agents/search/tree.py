"""Searches of many games at once, guided by any evaluator, with the solver at the leaves."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from doublecross.agents.network.outputs import MASKED
from doublecross.agents.search.branches import (
    ANY_LINE,
    NEW,
    UNPROVEN,
    back_up,
    descend,
    new_branches,
)
from doublecross.agents.solver import Solver
from doublecross.core.errors import InputError
from doublecross.core.types import Array
from doublecross.envs.choices import choices, draw_to_next_choice
from doublecross.envs.rules import Games, Positions

# From N positions and their mask to logits [N, L] and the movers' values [N], from -1 to 1.
Evaluator = Callable[[Positions, Array], tuple[Array, Array]]

_LEAST_PRIOR = 1e-3


class Tried(NamedTuple):
    """What a search has found of some positions' lines, for the mover there. All are [N, L]."""

    visits: Array
    values: Array  # the result if it is proven, else the mean; 0 for a line not tried
    proven: Array  # whether the value is exact


def _keys(games: Games, trees: Array | int = 0) -> list[bytes]:
    """What tells two positions apart. Who owns which box does not."""
    numbers = np.column_stack(np.broadcast_arrays(games.score[:, 0], games.to_play, trees))
    rows = np.hstack([np.packbits(games.drawn, 1), numbers.astype(np.int32).view(np.uint8)])
    return list(rows.view(f"V{rows.shape[1]}")[:, 0].tolist())


class BatchedMCTS:
    """A search tree for each of N games.

    A position is evaluated once, however many ways and trees lead to it.

    Args:
        games: The games at the roots.
        evaluator: A function from positions and their mask to logits and the movers' values.
        solver: It values small leaves exactly. With None, only finished games are exact.
        leaves: How many more positions there is room for, in all the trees together.
        leaf_size: The most strings in a leaf that the solver takes.
        prune: Whether to search only the pruned moves.
        earlier: A search whose knowledge of the positions that can still arise is kept.
        linked: Whether one tree may lead into another's root. Do not then force a root's first
            lines, which would drag its value down.
        apart: Whether each tree keeps to its own positions instead, so that what it finds does not
            depend on the other games.
    """

    def __init__(
        self,
        games: Games,
        evaluator: Evaluator,
        solver: Solver | None,
        leaves: int,
        leaf_size: int,
        prune: bool = True,
        earlier: "BatchedMCTS | None" = None,
        linked: bool = False,
        apart: bool = False,
    ) -> None:
        self.evaluator = evaluator
        self.solver = solver
        self.leaf_size = leaf_size
        self.prune = prune
        self.apart = apart
        kept = earlier.still_possible(games) if earlier else np.zeros(0, int)
        capacity = len(kept) + len(games) + leaves
        self.games = Games.new(games.board, capacity)
        self.branches = new_branches(capacity, games.board.line_count)
        self.size = 0
        self._nodes: dict[bytes, int] = {}
        if earlier:
            self._take_over(earlier, kept)

        # A root is a node of its own even if another root is the same, so each has its own visits.
        self.roots = self._add(games)
        self.logits, self.values = self._consult(self.roots)  # the evaluator's, at the roots
        self.settle(
            self.roots[games.over], np.sign(games.margin * (1 - 2 * games.to_play))[games.over]
        )
        for root, key in zip(self.roots.tolist(), _keys(games), strict=True):
            if (known := self._nodes.get(key, root)) < len(kept):
                self.branches.child[root] = self.branches.child[known]
                self.branches.visits[root] = self.branches.visits[known]
                self.branches.value[root] = self.branches.value[known]
            if linked:
                self._nodes[key] = root

    def still_possible(self, games: Games) -> Array:
        """The nodes that have every line which all of these games have."""
        return np.flatnonzero(self.games.drawn[: self.size, games.drawn.all(0)].all(1))

    def _take_over(self, earlier: "BatchedMCTS", kept: Array) -> None:
        games = earlier.games.select(kept)
        nodes = self._add(games)
        self._nodes = dict(zip(_keys(games), nodes.tolist(), strict=True))
        for ours, theirs in zip(self.branches, earlier.branches, strict=True):
            ours[nodes] = theirs[kept]
        renumbered = np.full(earlier.size + 1, NEW)  # the last entry is where NEW itself points
        renumbered[kept] = nodes
        self.branches.child[nodes] = renumbered[self.branches.child[nodes]]

    @property
    def room(self) -> int:
        """How many more positions can be added."""
        return len(self.games) - self.size

    @property
    def mask(self) -> Array:
        """[N, L] the lines that each root chooses among."""
        return np.asarray(self.branches.prior[self.roots] > 0)

    @property
    def settled(self) -> Array:
        """[N] whether each root's result is proven."""
        return np.asarray(self.branches.proven[self.roots] != UNPROVEN)

    def settle(self, nodes: Array, results: Array) -> None:
        """Take in the movers' results at some nodes, which are known from elsewhere."""
        self.branches.value[nodes] = self.branches.proven[nodes] = (
            results * self.branches.sign[nodes]
        )

    def grow(self, roots: Array, first_lines: Array | None = None) -> None:
        """Visit these roots, counted from 0, while there is room, by `first_lines` if given."""
        branches = self.branches
        first_lines = np.full(len(roots), ANY_LINE) if first_lines is None else first_lines
        paths = descend(branches, self.roots[roots[: self.room]], first_lines)
        ends = np.flatnonzero(paths.is_new), paths.lengths[paths.is_new] - 1
        parents, lines = paths.nodes[ends], paths.lines[ends]
        games = self.games.select(parents)
        draw_to_next_choice(games, lines, self.prune)

        unseen: list[int] = []
        for visit, key in enumerate(_keys(games, roots[ends[0]] if self.apart else 0)):
            free = self.size + len(unseen)
            branches.child[parents[visit], lines[visit]] = node = self._nodes.setdefault(key, free)
            if node == free:
                unseen.append(visit)
        new = self._add(games.select(unseen))
        self._consult(new[~self._settle_exactly(new)])
        back_up(branches, paths)

    def _settle_exactly(self, nodes: Array) -> Array:
        """Settle the nodes that are small enough for the solver, or over, and return which."""
        positions = self.games.positions(nodes)
        if self.solver is None:
            exact = positions.open_lines == 0
            self.settle(nodes[exact], np.sign(self.games.board.sign * positions.lead[exact]))
        elif (exact := self.solver.sizes(positions) <= self.leaf_size).any():
            self.settle(nodes[exact], self.solver.margins(positions.select(exact), clip=1))
        return np.asarray(exact)

    def _add(self, games: Games) -> Array:
        nodes = np.arange(self.size, self.size + len(games))
        self.size += len(games)
        self.games.assign(nodes, games)
        self.branches.sign[nodes] = 1 - 2 * games.to_play
        self.branches.child[nodes] = NEW
        return nodes

    def _consult(self, nodes: Array) -> tuple[Array, Array]:
        """Set these positions' priors and values, and return what the evaluator says of them."""
        positions = self.games.positions(nodes)
        mask = choices(self.games.board, positions.drawn, self.prune)
        logits, values = self.evaluator(positions, mask)
        logits = np.where(mask, np.maximum(logits, MASKED), -np.inf)
        values = np.clip(values, -1, 1)
        if not ((logits < np.inf).all() and (values <= 1).all()):
            raise InputError("The search's evaluator returned NaN, or an infinite logit.")
        branches = self.branches
        # A finished game has no line at all, so its logits must be finite.
        branches.prior[nodes] = (softmax(logits.clip(MASKED), 1) + _LEAST_PRIOR) * mask
        branches.guess[nodes] = branches.value[nodes] = values * branches.sign[nodes]
        return logits, values

    def tried(self, nodes: Array | None = None) -> Tried:
        """What is known of the lines at the roots, or at other nodes."""
        nodes = self.roots if nodes is None else nodes
        branches = self.branches
        child = branches.child[nodes]
        return Tried(
            visits=branches.visits[nodes],
            values=branches.value[child] * (child >= 0) * branches.sign[nodes, None],
            proven=(child >= 0) & (branches.proven[child] != UNPROVEN),
        )

    def preference(self, nodes: Array | None = None) -> Array:
        """[N, L] how much the search likes each line: by proof, then visits, then the policy."""
        visits, values, proven = self.tried(nodes)
        prior = self.branches.prior[self.roots if nodes is None else nodes]
        return np.where(prior > 0, 1e9 * proven * values + visits + prior, -np.inf)

    def nodes_of(self, games: Games) -> Array:
        """[N] each game's node, or `NEW` if it has none."""
        return np.array([self._nodes.get(key, NEW) for key in _keys(games)], int)

    def preference_in(self, game: Games) -> Array:
        """[1, L] the same in any one game. Where no tree has been, it is the evaluator's."""
        nodes = self.nodes_of(game)
        if nodes[0] != NEW and self.branches.prior[nodes].any():
            return self.preference(nodes)
        mask = choices(game.board, game.drawn, self.prune)
        return np.where(mask, self.evaluator(game.positions(), mask)[0], -np.inf)
