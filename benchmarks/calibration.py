"""How often positions are won, by the chance that `analyse` estimated for them.

With --fit --games 200, it prints the odds of `analysis/evaluations.py`, from other positions.
"""

import argparse

import numpy as np
from rich.progress import track
from size import sized

from doublecross.agents import Solver, load
from doublecross.agents.solver.budget import Budget
from doublecross.analysis import analyse
from doublecross.analysis.evaluations import FITTED_SIZE, evidence
from doublecross.arena import play_match
from doublecross.arena.match import wilson
from doublecross.core.machine import cores
from doublecross.envs import Position, Record

PLAYERS = "greedy", "hard:temperature=1", "hard:temperature=2"
BOARDS = "5x5", "5x5", "5x5", "7x7"
EDGES = np.array([0, 0.05, 0.2, 0.4, 0.6, 0.8, 0.95, 1])


def games(count, seed):
    """Yield records of varied play, each with a solver for its board."""
    solvers = {board: Solver(board, megabytes=128, threads=cores()) for board in BOARDS}
    for k in track(range(count), "Games"):
        board, name = BOARDS[k % len(BOARDS)], PLAYERS[k % len(PLAYERS)]
        match = play_match(load(name, board, seed + 2 * k), load(name, board, seed + 2 * k + 1), 1)
        yield Record(match.board, tuple(match.moves[0].tolist())), solvers[board]


def truth(solver, games):
    """[N] the first player's exact chances."""
    return (1 + solver.margins(games.positions(), clip=1) * (1 - 2 * games.to_play)) / 2


def fit(count):
    """Logistic regression, by Newton's method, on searches of all lengths."""
    rng = np.random.default_rng(0)
    searchers = {board: load("expert:nodes=1", board).searcher for board in BOARDS}
    facts, won = [], []
    for record, solver in games(count, seed=0):
        history, searcher = record.replay().history(), searchers[record.board.name]
        sizes = solver.sizes(history.positions())
        for stage in np.flatnonzero((sizes >= FITTED_SIZE - sized(5, 0)) & (sizes <= FITTED_SIZE))[
            ::-1
        ]:
            game = history.select([stage])
            budget = Budget.for_search(searcher.solver, 2 ** rng.uniform(0, 10), None)
            searcher.grow(tree := searcher.plant(game, budget), budget)
            if not tree.settled[0]:
                facts.append(evidence(tree, tree.roots)[0])
                won.append(truth(solver, game)[0])
    facts, odds = np.array(facts), np.zeros(len(facts[0]))
    for _ in range(sized(20, 1)):
        chances = 1 / (1 + np.exp(-facts @ odds))
        curvature = facts.T @ (facts * (chances * (1 - chances))[:, None])
        odds += np.linalg.lstsq(curvature, facts.T @ (won - chances))[0]
    print(f"ODDS = {odds.round(3).tolist()}, from {len(won):,} positions")


def table(count, seconds):
    said = {"games": [], "positions": []}
    for record, solver in games(count, seed=1_000_000):
        history = record.replay().history()
        near = solver.sizes(history.positions()) <= FITTED_SIZE
        for move in reversed(analyse(record, seconds).moves):
            if near[move.move] and not move.exact:
                said["games"].append((move.chance, truth(solver, history.select([move.move]))[0]))
        position = Position(record.board, record.moves[: near.argmax()])
        lines = [line for line in analyse(position, seconds).lines if not line.exact]
        mask = np.isin(np.arange(record.board.line_count), [line.line for line in lines])
        (results,) = solver.line_margins(position.games.positions(), mask, clip=1)
        said["positions"] += [(line.chance, (1 + results[line.line]) / 2) for line in lines]

    for kind, pairs in said.items():
        print(f"{kind}:")
        chances, won = np.transpose(pairs)
        bands = np.digitize(chances, EDGES[1:-1])
        for band in np.unique(bands):
            mine = bands == band
            low, high = wilson(won[mine].mean(), mine.sum())
            print(
                f"| {chances[mine].mean():.0%} | {mine.sum()} | "
                f"{won[mine].mean():.0%} ({low:.0%} to {high:.0%}) |"
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=sized(500, 2))
    parser.add_argument(
        "--seconds", type=float, default=0.05, help="so short that little is solved"
    )
    parser.add_argument("--fit", action="store_true")
    options = parser.parse_args()
    fit(options.games) if options.fit else table(options.games, options.seconds)
