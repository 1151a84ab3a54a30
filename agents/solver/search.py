"""What the two searches share: a thread's working room, its meter, and its list of moves."""

from typing import NamedTuple

import numpy as np

from doublecross.agents.solver.endgame import Ledger, new_ledger
from doublecross.agents.solver.table import recall
from doublecross.core.jit import inline, kernel
from doublecross.core.types import Array

MAX_STRINGS = 127
NO = 0
YES = 1
GAVE_UP = -1
NODES, NODE_LIMIT, STOP, STAMP, METER_SIZE = range(5)  # the entries of `Search.meter`
# A child is what a cut leaves: its key and its boxes, the boxes given away, and the deal's price.
KEY, BOXES, GIVEN, PRICE, CHILD_SIZE = range(5)
SLOTS = 4096
_WHICH_BITS = 8  # a move is its rank, above which string or line it is


class Search(NamedTuple):
    """One thread's working room. Row d of each [D, ...] array belongs to depth d."""

    table: Array
    meter: Array
    skeletons: Array  # [D, S]
    moves: Array  # [D, S] those worth trying, the lowest rank first
    children: Array  # [D, S, CHILD_SIZE] one for each string
    colours: Array  # [J]
    stamps: Array  # [SLOTS] which colours are taken
    history: Array  # [2, SLOTS] how often cutting a string has lately worked, for each side
    ledger: Ledger


@kernel
def new_search(table: Array, meter: Array, line_count: int) -> Search:
    size = MAX_STRINGS + 2
    return Search(
        table,
        meter,
        skeletons=np.empty((size, max(size, line_count)), np.int64),
        moves=np.empty((size, size), np.int64),
        children=np.empty((size, size, CHILD_SIZE), np.int64),
        colours=np.empty(size, np.int64),
        stamps=np.zeros(SLOTS, np.int64),
        history=np.zeros((2, SLOTS), np.int32),
        ledger=new_ledger(line_count),
    )


@inline
def out_of_time(meter: Array) -> bool:
    """Say whether the search must end, and otherwise count a node."""
    spent = bool(meter[NODES] >= meter[NODE_LIMIT] or meter[STOP])
    meter[NODES] += not spent
    return spent


@inline
def list_move(moves: Array, listed: int, rank: int, which: int) -> int:
    """Add a move to the `listed` ones, in order of rank, and return how many there are now."""
    move = rank << _WHICH_BITS | which
    place = listed
    while place and moves[place - 1] > move:
        moves[place] = moves[place - 1]
        place -= 1
    moves[place] = move
    return listed + 1


@inline
def which_of(move: int) -> int:
    return move & (1 << _WHICH_BITS) - 1


@inline
def bounds(search: Search, key: int, boxes: int) -> tuple[int, int]:
    """The least and the most that the mover can net from a position with so many boxes."""
    low, high = recall(search.table, key)
    return max(low, -boxes), min(high, boxes)
