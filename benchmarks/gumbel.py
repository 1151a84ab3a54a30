"""How often Gumbel search throws away a won 5x5 position: our way, and that of the library mctx.

mctx rescales each position's values to 0..1, and spends all its visits where there are few lines.
Both search over `hard`'s network, with no solver.
"""

import functools

import numpy as np

from doublecross.agents import Solver, load
from doublecross.agents.network import predict
from doublecross.agents.search import BatchedMCTS, gumbel, gumbel_search
from doublecross.arena.habits import positions_from_play
from doublecross.arena.match import wilson
from doublecross.envs.chains import narrowed_mask

GAMES, OPEN_LINES, CANDIDATES, VALUE_SCALE = 2500, 32, 8, 0.1
ours = gumbel._completed


def rescaled(mcts, value_scale):
    values, _ = ours(mcts, value_scale)
    offered = np.ma.array(values, mask=~mcts.mask)
    least, spread = offered.min(1, keepdims=True), np.ma.ptp(offered, 1, keepdims=True)
    unit = ((offered - least) / np.maximum(spread, 1e-8)).filled(0)
    return values, value_scale * (50 + mcts.tried().visits.max(1, keepdims=True)) * unit


def search(games, visits, candidates):
    evaluator = functools.partial(predict, loose.network, loose.board)
    mcts = BatchedMCTS(games, evaluator, None, len(games) * visits, 0)
    return gumbel_search(mcts, visits, candidates, VALUE_SCALE, np.random.default_rng(1)).lines


def spending_all_visits(games, visits, candidates):
    """Search each game with no more candidates than it has lines, so that no visit is left over."""
    widths = narrowed_mask(games.board, games.drawn).sum(1).clip(2, candidates)
    lines = np.zeros(len(games), int)
    for width in np.unique(widths):
        lines[widths == width] = search(games.select(widths == width), visits, int(width))
    return lines


if __name__ == "__main__":
    loose = load("hard:temperature=1.5", seed=0)
    games = positions_from_play(loose, OPEN_LINES, GAMES, np.random.default_rng(0))
    wins = Solver("5x5").line_margins(games.positions(), clip=1) > 0
    games, wins = games.select(wins.any(1)), wins[wins.any(1)]
    ways = {"ours": (ours, search), "mctx's": (rescaled, spending_all_visits)}
    for visits in (16, 64):
        for name, (gumbel._completed, pick) in ways.items():
            thrown = 1 - wins[np.arange(len(games)), pick(games, visits, CANDIDATES)].mean()
            low, high = wilson(thrown, len(games))
            print(
                f"{visits} visits, {name}: {thrown:.1%} ({low:.1%} to {high:.1%}) of {len(games):,}"
            )
