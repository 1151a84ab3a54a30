"""The analysis of one position: its best lines."""

import numpy as np

from doublecross.agents.search.searcher import Searcher
from doublecross.agents.search.tree import BatchedMCTS
from doublecross.agents.solver import UNSOLVED, book
from doublecross.agents.solver.budget import Budget
from doublecross.analysis.evaluations import Evaluations
from doublecross.analysis.findings import LineAnalysis, PositionAnalysis
from doublecross.analysis.proofs import in_reach, prove
from doublecross.core.types import Array
from doublecross.envs.choices import after_each, choices
from doublecross.envs.position import Position
from doublecross.envs.rules import Games

SHOWN = 5  # lines
_CANDIDATES = 48  # the most that are looked at
_CHOICES_AHEAD = 6  # in a continuation
_PLAY_NODES = 20_000  # for each of those choices, most of which the table knows
_SEARCH_SHARE = 0.3  # of the budget, where the solver may manage the rest
_EASY = 256  # a position this far within reach needs no search
_MARGINS_SHARE = 0.2  # kept back from the results


def analyse_position(position: Position, searcher: Searcher, budget: Budget) -> PositionAnalysis:
    game = position.games
    mover = position.to_play
    solver = searcher.solver
    if position.over:
        result = np.sign(game.margin[0]) * (1 - 2 * mover)
        return PositionAnalysis(mover, float(1 + result) / 2, exact=True, lines=[])

    # 1. One tree picks the candidates, and then the best of those get a tree each.
    share = _SEARCH_SHARE if in_reach(solver, game, budget)[0] else 1
    share *= not in_reach(solver, game, budget, _EASY)[0]
    tree = searcher.plant(game, budget, share / 2)
    searcher.grow(tree, budget, until=1 - share / 2)
    (known,), (booked,) = book.look_up(game.board, game.positions())
    offered = np.count_nonzero(tree.mask)
    lines = np.argsort(-tree.preference()[0] - 1e9 * booked)[: min(offered, _CANDIDATES)]
    after = after_each(game, lines)
    searched = np.arange(len(lines)) < SHOWN
    mcts = searcher.plant(after, budget, share / 2, earlier=tree)
    searcher.grow(mcts, budget, until=1 - share, weights=searched)
    evaluations = Evaluations.at_roots(mcts, searcher, tempo=True)

    # 2. The solver goes through them, the likeliest first.
    def ranked() -> Array:
        sign = 1 - 2 * mover
        order = np.lexsort((-sign * evaluations.margin, -sign * evaluations.chance))
        return order[(searched | evaluations.exact)[order]]

    evaluations.set_results(np.flatnonzero(booked[lines]), np.full(1, known * (1 - 2 * mover)))
    results = prove(solver, after, np.arange(len(lines)), budget, _MARGINS_SHARE, clip=1)
    evaluations.set_results(np.flatnonzero(results != UNSOLVED), results[results != UNSOLVED])
    margins = prove(solver, after, ranked(), budget, until=0)
    evaluations.set_margins(np.flatnonzero(margins != UNSOLVED), margins[margins != UNSOLVED])

    best = []
    for row in ranked()[:SHOWN]:
        moves = _continuation(game, lines[row], mcts, evaluations.margin_exact[row])
        best.append(LineAnalysis(moves[0], *evaluations.at(row, mover), moves))
    chance = best[0].chance if known == UNSOLVED else (1 + int(known)) / 2
    exact = chance == 1 or known != UNSOLVED or np.count_nonzero(evaluations.exact) == offered
    return PositionAnalysis(mover, chance, bool(exact), best)


def _continuation(game: Games, line: int, mcts: BatchedMCTS, solved: bool) -> list[int]:
    """Play on from a line: by the solver if it has been there, and otherwise by the search."""
    game = game.select([0])
    moves = []
    choices_left = _CHOICES_AHEAD
    while True:
        game.draw(np.array([line]))
        moves.append(int(line))
        mask = choices(game.board, game.drawn, prune=True)
        choices_left -= mask.sum() > 1
        if game.over[0] or choices_left < 0:
            return moves
        line = int(mask.argmax())
        if mask.sum() > 1:
            preference = mcts.preference_in(game)
            line = int(preference.argmax())
            if solved and mcts.solver:
                _, (best,) = mcts.solver.best_lines(game.positions(), preference, nodes=_PLAY_NODES)
                line = int(best if best >= 0 else line)
