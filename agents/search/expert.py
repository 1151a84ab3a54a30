"""The strongest player: a network, a tree search and the solver, within a budget."""

import collections

import numpy as np
from torch import nn

from doublecross.agents.network.player import predict
from doublecross.agents.player import Player, Seed
from doublecross.agents.sampling import within
from doublecross.agents.search.searcher import Searcher
from doublecross.agents.search.tree import BatchedMCTS
from doublecross.agents.solver import UNSOLVED, Solver, book
from doublecross.agents.solver.budget import SOLVER_NODES, Budget, table_megabytes
from doublecross.agents.solver.traps import ease
from doublecross.core.machine import cores
from doublecross.core.types import Array
from doublecross.envs.board import Board
from doublecross.envs.choices import choices
from doublecross.envs.rules import Games

_OPENING_SIZE = 42  # with more strings than this, searching long tells little


class Expert(Player):
    """Searches for `nodes` or `seconds` a move; by default, a second.

    It keeps its trees and its table from move to move. By the clock it uses every core. Only a
    budget in nodes alone, which uses one, repeats its games.
    """

    games_at_once = 2

    def __init__(
        self,
        board: Board,
        network: nn.Module,
        seed: Seed = None,
        nodes: float | None = None,
        seconds: float | None = None,
    ) -> None:
        super().__init__(board, seed)
        self.network = network
        self.nodes = nodes
        self.seconds = seconds if nodes or seconds else 1
        megabytes = table_megabytes(self.nodes, self.seconds)
        self.solver = Solver(board, megabytes=megabytes, threads=1 if nodes else cores())
        self.searcher = Searcher(network, self.solver)
        self._trees = collections.deque[BatchedMCTS](maxlen=self.games_at_once)

    def reseed(self, seed: Seed) -> None:
        super().reseed(seed)
        self.solver.forget()
        self._trees.clear()

    def choose(self, games: Games) -> Array:
        self.check(games)
        return np.array([self._think(games.select([g])) for g in range(len(games))], np.int64)

    def second_choice(self, games: Games, allowed: Array) -> Array:
        """The best allowed line that the budget can prove, or else the one the network likes."""
        positions = games.positions()
        logits, _ = predict(self.network, self.board, positions, allowed)
        budget = Budget.for_search(self.solver, self.nodes, self.seconds)
        near = self.solver.within_reach(positions, SOLVER_NODES * budget.planned)
        margins = self.solver.line_margins(positions, allowed & near[:, None], **budget.limits())
        best = margins == margins.max(1, keepdims=True)
        return np.asarray(within(best & (allowed > 0), logits).argmax(1))

    def _search(self, game: Games, budget: Budget, share: float) -> Array:
        """[L] the preference of a tree, grown on from the one that knows most of this game."""
        earlier = max(self._trees, key=lambda tree: len(tree.still_possible(game)), default=None)
        tree = self.searcher.plant(game, budget, share, earlier)
        if earlier and len(earlier.still_possible(game)):
            self._trees.remove(earlier)
        self._trees.append(tree)
        self.searcher.grow(tree, budget, until=1 - share)
        return np.asarray(tree.preference()[0] + 1e-4 * self.rng.random(self.board.line_count))

    def _think(self, game: Games) -> int:
        position = game.positions()
        _, (booked,) = book.look_up(self.board, position)
        if booked.any():
            return int(self.rng.choice(np.flatnonzero(booked)))
        mask = choices(self.board, game.drawn, prune=True)[0]
        if mask.sum() == 1:
            return int(mask.argmax())
        if self.seconds:
            self.searcher.warm_up()
        budget = Budget.for_search(self.solver, self.nodes, self.seconds)
        effort = SOLVER_NODES * budget.planned
        provable = self.solver.within_reach(position, 4 * effort)[0]
        if self.solver.within_reach(position, effort / 32)[0]:
            share = 0.0  # the policy alone is enough to order the proof
        elif provable:
            share = 0.3
        else:
            share = 0.1 if self.solver.sizes(position)[0] > _OPENING_SIZE else 1
        preference = self._search(game, budget, share)
        return self._prove(game, preference, budget) if provable else int(preference.argmax())

    def _prove(self, game: Games, preference: Array, budget: Budget) -> int:
        """Go through the lines, best liked first, until one is proven to win or time is up."""
        position = game.positions()
        lines = np.arange(self.board.line_count)
        order = np.argsort(-preference)[: np.isfinite(preference).sum()]
        results: list[int] = []
        for line in order:
            only = (lines == line)[None]
            result = self.solver.line_margins(position, only, clip=1, **budget.limits())[0, line]
            if result == UNSOLVED:  # a sure draw, or else the best-liked line that may not lose
                return int(order[results.index(0)] if 0 in results else line)
            if result == 1:
                _, best = self.solver.best_lines(position, preference[None], **budget.limits())
                return int(best[0] if best[0] >= 0 else line)
            results.append(int(result))
        return self._hardest_to_answer(game, order[np.array(results) == max(results)], budget)

    def _hardest_to_answer(self, game: Games, lines: Array, budget: Budget) -> int:
        """Of lines with one result, the one that leaves the smallest share of right replies."""
        eases = ease(self.solver, game, lines, **budget.limits(len(lines)))
        hardest = lines[eases == eases.min()]
        chosen = np.isin(np.arange(self.board.line_count), hardest)[None]
        margins = self.solver.line_margins(game.positions(), chosen, **budget.limits())[0]
        return int(hardest[margins[hardest].argmax()])
