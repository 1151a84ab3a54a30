"""Sampling positions from strong, weak and wild play, and solving every line of each."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from doublecross.agents.names import load
from doublecross.agents.solver import Solver
from doublecross.agents.solver.table import UNBOUNDED
from doublecross.arena.solved import DRAWN, PLAY, SolvedPositions
from doublecross.core.machine import cores
from doublecross.core.progress import Progress
from doublecross.core.types import Array
from doublecross.envs.board import Board
from doublecross.envs.rules import WAIT, Games

_QUICK_SIZE = 18  # a position of so many strings, or lines under a variant, solves at once
_QUICK_COUNT, _QUICK_LINES = 50, 312  # so many games of 12x12 take about a second


class Recipe(NamedTuple):
    exact_from: int  # the open lines from which the strong player is exact
    # Each phase's fewest and most open lines, and its positions from each kind of play.
    phases: Sequence[tuple[int, int, int]]
    largest: int = 99  # the most strings in a position
    tries: int = 1000  # batches of games, to fill one phase from one kind of play
    results_only: bool = False  # whether to ask only who wins, which reaches further
    megabytes: int = 128  # of the solver's table


def quick_recipe(board: Board, games: int) -> Recipe:
    """Two phases of endings, for any board.

    Each position takes a game, whose cost is the square of the lines. So a very large board gets
    only as many as take seconds, unless the player is to play more `games` than that anyway.
    """
    lines = board.move_count
    count = min(_QUICK_COUNT, max(games, int(_QUICK_COUNT * (_QUICK_LINES / lines) ** 2)))
    most = min(lines, max(26, min(2 * lines // 5, 120)) if board.classic else 16)
    middle = max(2, most // 2)
    halves = ((2, middle), (middle + 1, most)) if lines > 1 else ()
    phases = tuple((low, high, count) for low, high in halves if low <= high)
    return Recipe(14, phases, _QUICK_SIZE, tries=3)


def sample_positions(
    board: Board,
    recipe: Recipe,
    rng: np.random.Generator,
    on_progress: Progress = lambda *_: None,
) -> SolvedPositions | None:
    """Keep positions that no symmetry makes alike, and where some lines are better than others."""
    players = f"solver:exact_from={recipe.exact_from}", "careless", "random"
    solver = Solver(board, megabytes=recipe.megabytes, threads=cores())
    clip = 1 if recipe.results_only else UNBOUNDED
    seen = set[bytes]()
    rows: list[tuple[object, ...]] = []
    for phase, (least, most, count) in enumerate(recipe.phases):
        for kind, player in enumerate(players):
            on_progress("phases", phase + kind / len(PLAY), len(recipe.phases))
            wanted = len(rows) + count
            for _ in range(recipe.tries):
                if len(rows) == wanted:
                    break
                stops = rng.integers(least, most + 1, wanted - len(rows))
                moves, games = _stopped_games(board, player, stops, int(rng.integers(1 << 31)))
                near = solver.sizes(games.positions()) <= recipe.largest
                mask = (games.drawn == 0) & near[:, None]
                margins = solver.line_margins(games.positions(), mask, clip=clip)
                for k in np.flatnonzero(near):
                    drawn = games.drawn[k]
                    key = min(image.tobytes() for image in drawn[board.symmetries])
                    if key not in seen and np.ptp(margins[k, drawn == 0]):
                        seen.add(key)
                        values = np.where(drawn, DRAWN, margins[k])
                        rows.append((moves[k], values, kind, (least, most), recipe.results_only))
    return SolvedPositions._make(map(np.array, zip(*rows, strict=True))) if rows else None


def _stopped_games(board: Board, player: str, open_lines: Array, seed: int) -> tuple[Array, Games]:
    """Play games until each has so many lines open. Return their moves [N, L], and the games."""
    games, both_seats = Games.new(board, len(open_lines)), load(player, board, seed)
    moves = np.full(games.drawn.shape, WAIT)
    for move in range(board.move_count - open_lines.min()):
        going = board.move_count - move > open_lines
        moves[going, move] = both_seats.choose(games.select(going))
        games.draw(moves[:, move].copy(), may_wait=True)
    return moves, games
