"""The analysis of a game: the chance after every move, what each cost, and when it was decided."""

from dataclasses import replace

import numpy as np

from doublecross.agents.search.searcher import Searcher
from doublecross.agents.search.tree import BatchedMCTS
from doublecross.agents.solver import UNSOLVED, book
from doublecross.agents.solver.budget import SOLVER_NODES, Budget
from doublecross.agents.solver.table import UNBOUNDED
from doublecross.analysis.evaluations import SUREST, Evaluations, chances
from doublecross.analysis.findings import GameAnalysis, MoveAnalysis
from doublecross.analysis.proofs import prove, prove_from_the_end
from doublecross.core.types import Array
from doublecross.envs.choices import draw_to_next_choice
from doublecross.envs.records import Record
from doublecross.envs.rules import Games

_COSTLIEST = 5
_NOTICED = 0.1  # an estimated cost below this is noise
_CLEAR = 0.2  # a chance this near to a result makes it clear
# What is left of the budget after each stage, at the least.
_AFTER_EASY_MARGINS, _AFTER_SEARCH = 0.95, 0.4
_AFTER_RESULTS, _AFTER_MARGINS, _AT_THE_END = 0.3, 0.15, 0.04
_SEARCH_SHARE = 0.1  # of the planned visits: so few that a slow machine makes them all
_TUNED_LINES = 60  # a visit on a larger board costs more
_LEAST_SECONDS = 0.05  # to name the better line, which the table all but knows
# The network's time goes by a position's open lines. Up to 12x12, a whole game is within the least.
_LINES_A_VISIT, _LEAST_LINES = 2, 50_000
_SURE_REACH = 4  # a budget of 2ⁿ nodes nearly always solves a position of n strings and this many
_WITHIN_REACH = 0.02  # such a position's share of visits, beside 1 for the next larger
_HALF_WEIGHT = 5  # strings: a position this much larger again gets half as many


def analyse_game(record: Record, searcher: Searcher, budget: Budget) -> GameAnalysis:
    """Where the budget cannot pay for even one look at every position, the earliest go unjudged."""
    whole = record.replay().history()
    lines_to_the_end = whole.positions().open_lines[::-1].cumsum()[::-1]
    first = int((lines_to_the_end > max(_LEAST_LINES, _LINES_A_VISIT * budget.planned)).sum())
    found = _analyse_end(whole.select(slice(first, None)), record, first, searcher, budget)
    if first:
        found = _with_unjudged(found, whole, record, first)
    return replace(found, costliest=found.costly_moves[:_COSTLIEST])


def _with_unjudged(found: GameAnalysis, whole: Games, record: Record, first: int) -> GameAnalysis:
    unjudged = [
        MoveAnalysis(
            k + 1, line, int(whole.to_play[k]), 0.5, False, 0.0, False, line, 0.0, False, None
        )
        for k, line in enumerate(record.moves[:first])
    ]
    decided = found.decided if found.decided is None else first + found.decided
    sure = found.decided_exact and decided != first
    moves = unjudged + found.moves
    return replace(found, chance=0.5, exact=False, moves=moves, decided=decided, decided_exact=sure)


def _analyse_end(
    history: Games, record: Record, first: int, searcher: Searcher, budget: Budget
) -> GameAnalysis:
    """Judge the moves after the `first`. `history` has the positions from there on."""
    solver = searcher.solver
    played = record.moves[first:]

    # 1. Search. The visits go by no clock and by no proof, so that the estimates repeat.
    margins = prove_from_the_end(history, budget, _AFTER_EASY_MARGINS)
    mcts = _search(history, searcher, budget, visit=(margins == UNSOLVED).any())

    # 2. Solve from the end back, for all the time that is left. The table keeps each try's work.
    backward = np.arange(len(history))[::-1]
    results = np.where(margins == UNSOLVED, UNSOLVED, np.sign(margins))
    results = prove(solver, history, backward, budget, _AFTER_RESULTS, clip=1, known=results)
    decided = backward[results[backward] != UNSOLVED]
    margins = prove(solver, history, decided, budget, _AFTER_MARGINS, known=margins)
    results = prove(solver, history, backward, budget, _AT_THE_END, clip=1, known=results)
    decided = backward[results[backward] != UNSOLVED]
    margins = prove(solver, history, decided, budget, _AT_THE_END, known=margins)
    solved = results != UNSOLVED
    mcts.settle(mcts.roots[solved], (results * (1 - 2 * history.to_play))[solved])
    evaluations = Evaluations.at_roots(mcts, searcher)
    evaluations.set_margins(np.flatnonzero(margins != UNSOLVED), margins[margins != UNSOLVED])

    # 3. Judge each move by what is known of the position after it.
    others = _other_lines(mcts, history, np.array(played, int))
    for stage in backward[1:]:
        _look_back(evaluations, mcts, stage, others[stage])
    moves = [
        replace(
            _judge(evaluations, mcts, budget, stage, line, others[stage]), move=first + stage + 1
        )
        for stage, line in enumerate(played)
    ]
    start = evaluations.at(0)
    return GameAnalysis(
        record.players, start.chance, start.exact, moves, [], *_decided(evaluations)
    )


def _search(history: Games, searcher: Searcher, budget: Budget, visit: bool) -> BatchedMCTS:
    """Visit most the positions that are just too large for the solver."""
    solver = searcher.solver
    visits = _SEARCH_SHARE * budget.planned * min(1, _TUNED_LINES / history.board.line_count)
    mcts = searcher.plant(history, Budget.for_search(solver, max(1, visits), None), share=visit)
    beyond = (
        solver.sizes(history.positions()) - np.log2(SOLVER_NODES * budget.planned) - _SURE_REACH
    )
    weights = np.where(beyond > 0, 1 / (1 + beyond.clip(0) / _HALF_WEIGHT), _WITHIN_REACH)
    searcher.grow(mcts, budget, _AFTER_SEARCH, weights)
    return mcts


def _other_lines(mcts: BatchedMCTS, history: Games, played: Array) -> Array:
    """[M] at each move, the search's favourite among the lines that lead elsewhere, or -1."""
    stages = np.arange(len(played))
    reached = history.select(stages)
    draw_to_next_choice(reached, played, prune=True)
    preference = mcts.preference()[stages]
    for stage, node in enumerate(mcts.nodes_of(reached)):
        children = mcts.branches.child[mcts.roots[stage]]
        preference[stage, (children == node) | (children < 0)] = -np.inf
    preference[stages, played] = -np.inf
    return np.where(preference.max(1) > -np.inf, preference.argmax(1), -1)


def _look_back(evaluations: Evaluations, mcts: BatchedMCTS, stage: int, other: int) -> None:
    """A position is worth the better of what was played there and the best of the rest."""
    root = mcts.roots[stage]
    sign = mcts.branches.sign[root]
    played = evaluations.chance[stage + 1]
    if evaluations.exact[stage]:
        return
    if played == (1 + sign) / 2:
        evaluations.set_results(np.array([stage]), np.array([sign]))
    elif other >= 0:
        (instead,), _ = chances(mcts, mcts.branches.child[root, [other]])
        best = sign * max(sign * played, sign * instead)
        evaluations.chance[stage] = np.clip(best, 1 - SUREST, SUREST)
    elif mcts.branches.visits[root].any():
        evaluations.chance[stage] = np.clip(played, 1 - SUREST, SUREST)


def _judge(
    evaluations: Evaluations, mcts: BatchedMCTS, budget: Budget, stage: int, line: int, other: int
) -> MoveAnalysis:
    root = mcts.roots[[stage]]
    player = int(mcts.games.to_play[root[0]])
    before, after = evaluations.at(stage, player), evaluations.at(stage + 1, player)
    cost = round(max(before.chance - after.chance, 0), 4)
    if after.exact and not before.exact:
        cost = 0  # the solver has looked for a better line here, and has found none in its time
    cost_exact = before.exact and after.exact
    counted = before.margin_exact and after.margin_exact
    boxes_lost = round(before.margin - after.margin) if counted else None

    best = line
    if boxes_lost or cost >= _NOTICED:
        best = other if other >= 0 else line
        _, (booked,) = book.look_up(mcts.games.board, mcts.games.positions(root))
        if booked.any() and not counted:
            best = int(np.where(booked, mcts.preference(root)[0].clip(min=0), -1).argmax())
        elif before.exact:
            _, (proven,) = budget.solver.best_lines(
                mcts.games.positions(root),
                mcts.preference(root),
                clip=UNBOUNDED if counted else 1,
                seconds=max(budget.limits(share=0.5)["seconds"] or 0, _LEAST_SECONDS),
            )
            best = proven if proven >= 0 else best
    after_it = evaluations.at(stage + 1)
    return MoveAnalysis(stage + 1, line, player, *after_it, int(best), cost, cost_exact, boxes_lost)


def _decided(evaluations: Evaluations) -> tuple[int | None, bool, int | None]:
    """Return the move from which the result stays clear, whether that is exact, and who wins."""
    last = evaluations.chance[-1]
    result = last if evaluations.exact[-1] else round(last)
    unclear = np.flatnonzero(np.abs(evaluations.chance - result) > _CLEAR)
    stage = int(unclear.max(initial=-1)) + 1
    if stage == len(evaluations.chance):
        return None, False, None
    return stage, bool(evaluations.exact[max(stage - 1, 0) :].all()), {1: 0, 0: 1}.get(result)
