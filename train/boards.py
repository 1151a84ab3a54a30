"""A mixed run's settings for each of its boards. As written, they suit the main board."""

import math
from typing import TypeVar

from doublecross.core.settings import Section
from doublecross.train.config import TrainConfig

_WHOLLY_SOLVED = 24  # with this many lines, every position soon sits in the solver's table
S = TypeVar("S", bound=Section)


def _with(section: S, **changes: object) -> S:
    return section.model_copy(update=changes)


def for_board(config: TrainConfig, name: str) -> TrainConfig:
    """Return the config of one board alone: its share of the work, scaled to its size."""
    if not config.boards:
        return config
    share = config.shares[name]
    alone = _with(config, board=name, boards={})
    board = alone.variant
    larger = board.cell_count / config.variant.cell_count

    # A game is decided in the last safe moves, which are a smaller share of a larger board's.
    starts = config.starts
    earliest = max(0, starts.latest - (starts.latest - starts.earliest) / math.sqrt(larger))
    from_empty = (1 - starts.share) / max(1, larger) if starts.share else 1
    # More of a large board's strings are plain chains, which cost the solver little.
    further = max(0, round(math.log2(larger))) if board.classic else 0
    taught = config.solver.teacher_size + further
    if board.line_count <= _WHOLLY_SOLVED:
        taught = max(taught, board.line_count)

    def part(count: int) -> int:
        return math.ceil(share * count)

    puzzles = config.puzzles
    return _with(
        alone,
        rollout=_with(config.rollout, games=part(config.rollout.games)),
        starts=_with(starts, earliest=earliest, share=1 - from_empty),
        solver=_with(config.solver, teacher_size=taught, megabytes=part(config.solver.megabytes)),
        drills=_with(config.drills, games=part(config.drills.games)),
        puzzles=_with(puzzles, count=part(puzzles.count), replay=part(puzzles.replay)),
    )
