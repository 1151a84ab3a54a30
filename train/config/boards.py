"""Each board's settings and solver. As they are written, the settings suit the main board."""

import functools
import math
from collections.abc import Callable
from typing import TypeVar

from doublecross.agents.solver import Solver
from doublecross.core.settings import Section
from doublecross.envs.board import Board
from doublecross.train.config.keys import TrainConfig

SMALL_LINES = 24  # with this many lines, every position soon sits in the solver's table
_ENTRY_BYTES = 16  # in that table
S = TypeVar("S", bound=Section)
Solvers = Callable[[Board], Solver]


def _with(section: S, **changes: object) -> S:
    return section.model_copy(update=changes)


def _share(config: TrainConfig, name: str) -> float:
    return config.shares[name] / config.rollout.collectors


def _labelled_whole(config: TrainConfig, board: Board) -> bool:
    if board.line_count > SMALL_LINES:
        return False
    if config.supervision.small_boards is not None:
        return config.supervision.small_boards
    # Without chain theory, the solver's table needs an entry for each set of lines.
    needed = 0 if board.classic else _ENTRY_BYTES * 2**board.line_count // 2**20
    fits = _share(config, board.name) * config.solver.megabytes >= needed
    return fits and config.variant.line_count > SMALL_LINES


def for_board(config: TrainConfig, name: str) -> TrainConfig:
    """Return one collector's config for one board: its share of the work, scaled to its size."""
    if not config.boards and config.rollout.collectors == 1:
        return config
    share = _share(config, name)
    alone = _with(config, board=name, boards={})
    board = alone.variant
    larger = board.cell_count / config.variant.cell_count

    # More of a large board's strings are plain chains, which cost the solver little.
    further = max(0, round(math.log2(larger))) if board.classic else 0
    labelled = config.supervision.strings + further
    if _labelled_whole(config, board):
        labelled = max(labelled, board.line_count)

    def part(count: int) -> int:
        return math.ceil(share * count)

    hard, scripted, pool = config.hard_examples, config.scripted_positions, config.pool
    return _with(
        alone,
        rollout=_with(config.rollout, games=part(config.rollout.games)),
        starts=config.starts.scaled(larger),
        pool=pool if pool.main_board or name != config.board else _with(pool, share=0.0),
        solver=_with(config.solver, megabytes=part(config.solver.megabytes)),
        supervision=_with(config.supervision, strings=labelled),
        scripted_positions=_with(scripted, games=part(scripted.games)),
        hard_examples=_with(hard, count=part(hard.count), replay=part(hard.replay)),
        best_response=_with(config.best_response, rows=part(config.best_response.rows)),
    )


def lazy_solvers(config: TrainConfig, threads: int = 1) -> Solvers:
    """Return what gives each board's one solver. None is built until something asks for it."""

    @functools.cache
    def solver_for(board: Board) -> Solver:
        megabytes = for_board(config, board.name).solver.megabytes
        return Solver(board, megabytes=megabytes, threads=threads)

    return solver_for
