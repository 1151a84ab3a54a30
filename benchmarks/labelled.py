"""Positions from varied play on 5x5, labelled by the solver or by a short search."""

import functools
import io
import time
from pathlib import Path

import numpy as np
from release import released

from doublecross.agents import Solver, load
from doublecross.agents.network.player import predict
from doublecross.agents.search import BatchedMCTS, gumbel_search
from doublecross.arena.match import make_openings
from doublecross.core.files import write_atomically
from doublecross.envs import make_board
from doublecross.envs.choices import choices
from doublecross.envs.rules import Games, Positions
from doublecross.train.batch import Batch

BOARD = make_board("5x5")
OPENING = 16  # random safe lines, so that no two games are alike
GAMES = 500  # at a time


def play(player, solver, sizes, rng):
    """The positions with a choice and so many strings, one game after another."""
    games, numbers = Games.new(BOARD, GAMES), np.arange(GAMES)
    for lines in make_openings(BOARD, GAMES, OPENING, rng).T:
        games.draw(lines, may_wait=True)
    found, sources = [], []
    while len(games):
        strings = solver.sizes(games.positions())
        taken = np.isin(strings, sizes) & (choices(BOARD, games.drawn, True).sum(1) > 1)
        found.append(games.positions(taken))
        sources.append(numbers[taken])
        going = strings >= min(sizes)
        games, numbers = games.select(going), numbers[going]
        if len(games):
            games.draw(player.choose(games))
    return Positions.join(found).select(np.argsort(np.concatenate(sources), kind="stable"))


def by_solver(network, solver, positions, mask, rng):
    """Return the winning lines, as an even policy, and the results."""
    wins = solver.line_margins(positions, mask, clip=1) > 0
    return wins / wins.sum(1, keepdims=True).clip(min=1), 2.0 * wins.any(1) - 1


def by_search(network, solver, positions, mask, rng, visits=16):
    """Return the policy and the values of a search, with the solver at its small leaves."""
    evaluate = functools.partial(predict, network, BOARD)
    mcts = BatchedMCTS(
        Games.of(positions), evaluate, solver, leaves=len(mask) * visits, leaf_size=14, narrow=True
    )
    return gumbel_search(mcts, visits, 8, 0.1, rng)[1:]


def labelled(path: Path, count, sizes, seed, teacher=by_solver, network=None):
    """Return `count` rows, made once and kept in `path`. Each seed gives other games."""
    if not path.exists():
        rng = np.random.default_rng(seed)
        player = load(f"{released('classic', '0.2.0')}:temperature=1", BOARD, seed)
        solver = Solver(BOARD, megabytes=512)
        parts, seconds = [], 0
        while (made := sum(map(len, parts))) < count:
            print(f"{path.stem}: {made:,} of {count:,}", flush=True)
            positions = play(player, solver, sizes, rng)
            mask = choices(BOARD, positions.drawn, True) > 0
            start = time.process_time()
            policy, values = teacher(network, solver, positions, mask, rng)
            seconds += time.process_time() - start
            labels = {"policy": policy.astype(np.float32), "values": values.astype(np.float32)}
            parts.append(Batch(0, **positions.arrays(), mask=mask, **labels))
        print(f"{path.stem}: {1000 * seconds / made:.2f} ms for each label")
        np.savez(file := io.BytesIO(), **sum(parts[1:], parts[0]).select(slice(count)).columns())
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, file.getvalue())
    return Batch(**np.load(path))
