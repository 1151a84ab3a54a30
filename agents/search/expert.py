"""The strongest player: a network, a tree search and the solver, within a budget."""

import time
from typing import Any

import numpy as np
from torch import nn

from doublecross.agents.network.player import choices, draw_to_next_choice, predict, softmax
from doublecross.agents.player import Player, Seed
from doublecross.agents.search.tree import ANY_LINE, Forest
from doublecross.agents.solver import UNSOLVED, Solver
from doublecross.core.types import Array
from doublecross.envs.board import Board
from doublecross.envs.rules import Games, Positions

SOLVER_NODES = 50  # cost about as much as one node of the tree
_BATCH = 32  # leaves that go to the network together
_LEAF_SIZE = 15  # the solver takes a leaf from this size down
_POLICY_TEMPERATURE = 1.5  # a trained policy is surer than a search should be
_VALUE_RANGE = 1.2  # a proven win counts for more than the network's surest guess
_NODES_A_SECOND = 8000  # roughly; used only to plan
_MAX_TREE_LINES = 1 << 24
_OPENING_SIZE = 42  # with more strings than this, searching long tells little


class Budget:
    """What is left for one move, in tree nodes or in seconds, whichever ends first."""

    def __init__(self, solver: Solver, nodes: float | None, seconds: float | None) -> None:
        self.solver = solver
        self.nodes = nodes
        self.seconds = seconds
        self.planned = min(nodes or np.inf, _NODES_A_SECOND * (seconds or np.inf))
        self.tree_nodes = 0
        self._start = time.monotonic()
        self._searched = solver.nodes

    def left(self) -> float:
        """The share that is not yet spent."""
        nodes = self.tree_nodes + (self.solver.nodes - self._searched) / SOLVER_NODES
        seconds = time.monotonic() - self._start
        return max(0, 1 - max(nodes / (self.nodes or np.inf), seconds / (self.seconds or np.inf)))

    def limits(self, games: int = 1) -> dict[str, Any]:
        """The rest, as the solver's keywords for a batch of so many games."""
        left = self.left()
        nodes = self.nodes and int(left * self.nodes * SOLVER_NODES / games)
        return {"nodes": nodes, "seconds": self.seconds and left * self.seconds}


def _grow(tree: Forest) -> None:
    tree.grow(np.zeros(_BATCH, np.int64), np.full(_BATCH, ANY_LINE))


def _preference(tree: Forest) -> Array:
    """[L] how much the search likes each line: by proof, then visits, then the policy."""
    visits, values, proven = tree.tried()
    liking = 1e9 * proven * values + visits + softmax(tree.logits)
    return np.asarray(np.where(tree.mask, liking, -np.inf)[0])


class Expert(Player):
    """Searches for `nodes` or `seconds` a move; by default, a second. Only nodes are repeatable."""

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
        self.solver = Solver(board, megabytes=128)
        self.nodes = nodes
        self.seconds = seconds if nodes or seconds else 1
        self._rehearsed = False

    def reseed(self, seed: Seed) -> None:
        super().reseed(seed)
        self.solver.forget()

    def choose(self, games: Games) -> Array:
        self.check(games)
        return np.array([self._think(games.select([g])) for g in range(len(games))], np.int64)

    def second_choice(self, games: Games, allowed: Array) -> Array:
        """The best allowed line that the budget can prove, or else the one the network likes."""
        positions = games.positions()
        logits, _ = predict(self.network, self.board, positions, allowed)
        budget = Budget(self.solver, self.nodes, self.seconds)
        near = self.solver.within_reach(positions, SOLVER_NODES * budget.planned)
        margins = self.solver.line_margins(positions, allowed & near[:, None], **budget.limits())
        best = margins == margins.max(1, keepdims=True)
        return np.asarray(np.where(best, logits, -np.inf).argmax(1))

    def _rehearse(self, game: Games) -> None:
        """Search a little off the clock, so that compiling does not use up the first move."""
        _grow(self._plant(game, _BATCH))
        self._rehearsed = True

    def _evaluate(self, positions: Positions, mask: Array) -> tuple[Array, Array]:
        logits, values = predict(self.network, self.board, positions, mask)
        return logits / _POLICY_TEMPERATURE, values / _VALUE_RANGE

    def _plant(self, game: Games, leaves: int) -> Forest:
        return Forest(game, self._evaluate, self.solver, leaves, _LEAF_SIZE)

    def _think(self, game: Games) -> int:
        mask = choices(self.board, game.drawn, narrow=True)[0]
        position = game.positions()
        if mask.sum() == 1:
            return int(mask.argmax())
        if self.seconds and not self._rehearsed:
            self._rehearse(game)
        budget = Budget(self.solver, self.nodes, self.seconds)
        effort = SOLVER_NODES * budget.planned
        provable = self.solver.within_reach(position, 4 * effort)[0]
        if self.solver.within_reach(position, effort / 32)[0]:
            share = 0.0  # the policy alone is enough to order the proof
        elif provable:
            share = 0.3
        else:
            share = 0.1 if self.solver.sizes(position)[0] > _OPENING_SIZE else 1

        room = min(budget.nodes or 4 * budget.planned, _MAX_TREE_LINES / self.board.line_count)
        tree = self._plant(game, int(share * room) + _BATCH)
        while 1 - budget.left() < share and tree.room and not tree.settled[0]:
            _grow(tree)
            budget.tree_nodes = tree.size
        preference = _preference(tree) + 1e-4 * self.rng.random(len(mask))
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
        after = game.select(np.zeros(len(lines), int))
        draw_to_next_choice(after, lines, narrow=True)
        replies = choices(self.board, after.drawn, narrow=True)
        replies[after.to_play == game.to_play] = 0
        limits = budget.limits(len(lines))
        results = self.solver.line_margins(after.positions(), replies, clip=1, **limits)
        right = (results == results.max(1, keepdims=True)) | (results == UNSOLVED)
        ease = ((right * replies).sum(1) + 1e-6) / (replies.sum(1) + 1e-6)
        hardest = lines[ease == ease.min()]
        chosen = np.isin(np.arange(self.board.line_count), hardest)[None]
        margins = self.solver.line_margins(game.positions(), chosen, **budget.limits())[0]
        return int(hardest[margins[hardest].argmax()])
