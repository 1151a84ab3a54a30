"""What the two searches share: a thread's working room, its limits, and its list of moves.

Threads that solve one position all search the same tree, and share only the table. Each puts off
a move that another is already in, and leaves a branch that another has settled.
"""

import functools
from typing import Any

import numpy as np

from doublecross.agents.solver.endgame import LEDGER_ROWS
from doublecross.agents.solver.skeleton import FIRST_JUNCTION
from doublecross.agents.solver.table import recall
from doublecross.core.jit import inline
from doublecross.core.types import Array
from doublecross.envs.board import MAX_SIDE, Board

MAX_STRINGS = 127
NO = 0
YES = 1
GAVE_UP = -1
SLOTS = 4096  # for the history of strings
SHARED_SIZE = 13  # a smaller position is solved faster than it could be shared out
_WHICH_BITS = 8  # a move is its rank, above which string or line it is
_ROOM = MAX_STRINGS + 1
_ENDS = FIRST_JUNCTION + MAX_SIDE**2

# One thread's working room. It is a record so that a recursive kernel passes just one pointer.
Search = Any
SEARCH = np.dtype(
    [
        ("nodes", np.int64),
        ("node_limit", np.int64),
        ("stop", np.int64),  # set from outside
        ("age", np.int64),  # of the table
        ("remoteness", np.int64, _ENDS),  # of each end from the board's centre, in hundredths
        # By depth: the question being asked there, and the position.
        ("path_keys", np.int64, _ROOM),
        ("path_goals", np.int64, _ROOM),
        ("skeletons", np.int64, (_ROOM, _ROOM)),
        ("moves", np.int64, (_ROOM, 2 * _ROOM)),  # the lowest rank first, then those put off
        # By depth and string: what its cut leaves, and the values there that make the cut work.
        ("child_keys", np.int64, (_ROOM, _ROOM)),
        ("child_boxes", np.int16, (_ROOM, _ROOM)),
        ("child_least", np.int16, (_ROOM, _ROOM)),
        ("child_most", np.int16, (_ROOM, _ROOM)),
        # Of the latest skeleton: by string, by junction, and what its shape's key needs.
        ("terms", np.int64, _ROOM),
        ("ranks", np.int64, _ROOM),
        ("ways", np.int64, _ENDS),
        ("junctions", np.int64, _ROOM),
        ("colours", np.int64, _ENDS),
        ("next_colours", np.int64, _ENDS),
        ("history", np.int32, (2, SLOTS)),  # how often a cut has lately worked, for each side
        ("ledger", np.int64, (LEDGER_ROWS, _ROOM)),
    ],
    align=True,
)


def new_searches(board: Board, count: int, age: int = 0) -> Array:
    searches = np.zeros(count, SEARCH)
    searches["age"] = age
    remoteness = _remoteness(board)
    searches["remoteness"][:, : len(remoteness)] = remoteness
    return searches


@functools.cache
def _remoteness(board: Board) -> Array:
    centres = board.dot_xy[board.cell_dots].mean(1)
    distances = 100 * np.hypot(*(centres - centres.mean(0)).T)
    return np.concatenate([np.full(FIRST_JUNCTION, distances.max()), distances])


@inline
def spent(search: Search) -> bool:
    return bool(search.nodes >= search.node_limit or search.stop)


@inline
def bounds(table: Array, key: int, boxes: int) -> tuple[int, int]:
    """The least and the most that the mover can net from a position with so many boxes."""
    low, high, _ = recall(table, key)
    return max(low, -boxes), min(high, boxes)


@inline
def known(table: Array, key: int, goal: int) -> int:
    """What the table says of a question, or `GAVE_UP` if nothing."""
    low, high, _ = recall(table, key)
    return YES if low >= goal else NO if high < goal else GAVE_UP


@inline
def enter(
    table: Array, team: Array, search: Search, depth: int, size: int, key: int, goal: int
) -> bool:
    """Count a node, unless a limit is met or another thread has answered a question above it."""
    if spent(search):
        return False
    if size >= SHARED_SIZE and len(team) > 1:
        for above in range(depth):
            if known(table, search.path_keys[above], search.path_goals[above]) != GAVE_UP:
                return False
    search.path_keys[depth] = key
    search.path_goals[depth] = goal
    search.nodes += 1
    return True


@inline
def taken(team: Array, depth: int, size: int, key: int) -> bool:
    """Whether a thread is in this position, and it is large enough to be left to that one."""
    if size >= SHARED_SIZE and len(team) > 1:
        for thread in range(len(team)):
            if team[thread].path_keys[depth] == key:
                return True
    return False


@inline
def new_move(rank: int, which: int) -> int:
    return rank << _WHICH_BITS | which


@inline
def which_of(move: int) -> int:
    return move & (1 << _WHICH_BITS) - 1


@inline
def list_move(moves: Array, listed: int, move: int) -> int:
    """Add a move to the `listed` ones, in order of rank, and return how many there are now."""
    place = listed
    while place and moves[place - 1] > move:
        moves[place] = moves[place - 1]
        place -= 1
    moves[place] = move
    return listed + 1
