"""The exact solver: the margins of a batch of positions, and of their lines."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Unpack

import numpy as np

from doublecross.agents.solver.chainsearch import (
    GAVE_UP,
    MAX_STRINGS,
    METER_SIZE,
    NO,
    NODE_LIMIT,
    NODES,
    STOP,
    YES,
    Search,
    cancel_pairs,
    key_of,
    new_search,
    reaches,
)
from doublecross.agents.solver.linesearch import line_key, reaches_by_lines
from doublecross.agents.solver.skeleton import FIRST_JUNCTION, build
from doublecross.agents.solver.table import UNBOUNDED, new_table
from doublecross.core.errors import InputError
from doublecross.core.jit import kernel, lean, wide
from doublecross.core.types import Array
from doublecross.envs.board import Board, Rules, make_board
from doublecross.envs.chains import (
    Strings,
    closes,
    count_sides,
    find_offer,
    find_strings,
    new_strings,
)
from doublecross.envs.rules import Positions

UNSOLVED = -32768  # in place of a margin: the search gave up, or the line was not asked about
_NO_LIMIT = 1 << 62


@lean
def _can_net(w: Search, s: Strings, drawn: Array, goal: int, sign: int, extra_turn: bool) -> int:
    """Whether the mover in any position, however messy, can net `goal` from here on."""
    if sign < 0 or not extra_turn:
        count_sides(s, drawn)
        count = key = boxes = 0
        for line in range(len(drawn)):
            if not drawn[line]:
                w.skeletons[0, count] = line
                count, key = count + 1, key + line_key(line)
        for sides in s.sides:
            boxes += sides > 0
        if count > MAX_STRINGS:
            return GAVE_UP
        return reaches_by_lines(w, s, count, key, boxes, goal, sign, extra_turn)

    offer = find_offer(s, drawn)
    count = cancel_pairs(w.skeletons[0], build(s, s.rest, w.skeletons[0]))
    if count > MAX_STRINGS:
        return GAVE_UP
    nodes = FIRST_JUNCTION
    for sides in s.sides:
        nodes += sides > 2
    key, boxes = key_of(w, w.skeletons[0], count, nodes)
    depth = wide(0)
    by_taking = reaches(w, depth, count, nodes, key, boxes, goal - offer.boxes)
    if by_taking != NO or not offer.price:
        return by_taking
    refuted = reaches(w, depth, count, nodes, key, boxes, offer.boxes - 2 * offer.price - goal + 1)
    return GAVE_UP if refuted == GAVE_UP else YES if refuted == NO else NO


@lean
def _margin(
    w: Search, s: Strings, drawn: Array, lead: int, low: int, high: int, sign: int, extra_turn: bool
) -> int:
    """The mover's final margin, clipped to `low`..`high`, by tests that work outward from 0."""
    cells = len(s.cell_lines)
    low, high = min(max(low, -cells), high), max(min(high, cells), low)
    while low < high:
        goal = min(max(1, low + 1), high)
        answer = _can_net(w, s, drawn, goal - sign * lead, sign, extra_turn)
        if answer == GAVE_UP:
            return UNSOLVED
        low, high = (goal, high) if answer == YES else (low, goal - 1)
    return low


@lean
def _line_margin(
    w: Search,
    s: Strings,
    drawn: Array,
    line: int,
    lead: int,
    low: int,
    high: int,
    sign: int,
    extra_turn: bool,
) -> int:
    count_sides(s, drawn)
    closed = closes(s, line)
    drawn[line] = 1
    if closed and extra_turn:
        margin = _margin(w, s, drawn, lead + closed, low, high, sign, extra_turn)
    else:
        margin = _margin(w, s, drawn, -lead - closed, -high, -low, sign, extra_turn)
        margin = margin if margin == UNSOLVED else -margin
    drawn[line] = 0
    return margin


MARGINS, LINE_MARGINS, BEST_LINES = range(3)


@kernel
def _solve_batch(
    task: int,
    drawn: Array,
    lead: Array,
    lines: Array,
    out: Array,
    first: int,
    stride: int,
    clip: int,
    nodes: int,
    table: Array,
    meter: Array,
    line_cells: Array,
    cell_lines: Array,
    sign: int,
    extra_turn: bool,
) -> None:
    """Do `task` for every `stride`-th game. Row g of `out` is its margin, then one a line."""
    w, s = new_search(table, meter, len(line_cells)), new_strings(line_cells, cell_lines)
    for game in range(first, len(drawn), stride):
        meter[NODE_LIMIT] = meter[NODES] + nodes
        position, ahead, low, high = drawn[game].copy(), wide(lead[game]), -clip, clip
        if task != LINE_MARGINS:
            out[game, 0] = high = _margin(w, s, position, ahead, low, high, sign, extra_turn)
            if task == MARGINS or high == UNSOLVED:
                continue
            low = high - 1
        for line in lines[game]:
            if line < 0:
                break
            margin = _line_margin(w, s, position, line, ahead, low, high, sign, extra_turn)
            out[game, 1 + line] = margin
            if margin == UNSOLVED or (task == BEST_LINES and margin == high):
                break


@kernel
def _count_strings(drawn: Array, line_cells: Array, cell_lines: Array) -> Array:
    s, counts = new_strings(line_cells, cell_lines), np.zeros(len(drawn), np.int64)
    for game, row in enumerate(drawn):
        find_offer(s, row)
        counts[game] = find_strings(s, s.rest)
    return counts


class Solver:
    """Solves batches of positions on one board, and remembers what it learns between calls.

    Margins are final, for the mover, and counted so that more is better under misère too. `clip`
    limits them to plus or minus that much: `clip=1` asks only who wins, and is the fastest.
    `nodes` limits each position, and `seconds` the whole call. What is cut short is `UNSOLVED`.
    """

    def __init__(
        self,
        board: str | Board = "5x5",
        *,
        megabytes: float = 64,
        threads: int = 1,
        **rules: Unpack[Rules],
    ) -> None:
        self.board = make_board(board, **rules)
        self.megabytes = megabytes
        self.threads = threads
        self.nodes = 0  # searched so far
        self.on_progress: Callable[[int], None] | None = None
        self.forget()

    def forget(self) -> None:
        """Empty the table, so that what fits a node limit no longer depends on earlier calls."""
        self._table = new_table(self.megabytes)

    def sizes(self, positions: Positions) -> Array:
        """[N] how many moves the search has to choose among, which is what sets its cost.

        That is the strings left after any captures, or the open lines where chains do not count.
        """
        if not self.board.classic:
            return positions.open_lines
        return _count_strings(positions.drawn, self.board.line_cells, self.board.cell_lines)

    def within_reach(self, positions: Positions, nodes: float) -> Array:
        """[N] whether it is worth trying with so many nodes. Each size about doubles the need."""
        return np.asarray(self.sizes(positions) <= np.log2(max(nodes, 1)) + 9)

    def margins(
        self,
        positions: Positions,
        *,
        clip: int = UNBOUNDED,
        nodes: int | None = None,
        seconds: float | None = None,
    ) -> Array:
        """[N] the margin of each position."""
        no_lines = np.zeros((len(positions.lead), 0), np.int64)
        return self._run(MARGINS, positions, no_lines, clip, nodes, seconds)[:, 0]

    def line_margins(
        self,
        positions: Positions,
        mask: Array | None = None,
        *,
        clip: int = UNBOUNDED,
        nodes: int | None = None,
        seconds: float | None = None,
    ) -> Array:
        """[N, L] the margin after each line in `mask`, which defaults to the open lines."""
        mask = 1 - positions.drawn if mask is None else mask
        lines = _in_order(np.where(mask, 0, -np.inf), positions)
        return self._run(LINE_MARGINS, positions, lines, clip, nodes, seconds)[:, 1:]

    def best_lines(
        self,
        positions: Positions,
        preference: Array,
        *,
        clip: int = UNBOUNDED,
        nodes: int | None = None,
        seconds: float | None = None,
    ) -> tuple[Array, Array]:
        """Return the margins [N], and the most preferred line [N] that achieves each, or -1.

        `preference` is [N, L]; lines where it is minus infinity are not tried.
        """
        lines = _in_order(preference, positions)
        out = self._run(BEST_LINES, positions, lines, clip, nodes, seconds)
        achieves = (out[:, 1:] == out[:, :1]) & (out[:, :1] != UNSOLVED)
        return out[:, 0], np.where(achieves.any(1), achieves.argmax(1), -1)

    def _run(
        self,
        task: int,
        positions: Positions,
        lines: Array,
        clip: int,
        nodes: int | None,
        seconds: float | None,
    ) -> Array:
        board, count = self.board, len(positions.lead)
        if positions.drawn.shape != (count, board.lines):
            raise InputError(f"Positions of shape {positions.drawn.shape} are not on {board}.")
        drawn = np.ascontiguousarray(positions.drawn, np.int8)
        lead = np.ascontiguousarray(positions.lead, np.int32)
        out = np.full((count, 1 + board.lines), UNSOLVED, np.int32)
        meters = np.zeros((max(1, min(self.threads, count)), METER_SIZE), np.int64)
        limit = _NO_LIMIT if nodes is None else min(int(nodes), _NO_LIMIT)

        def work(thread: int, stride: int = len(meters), games: int = count) -> None:
            _solve_batch(
                *(task, drawn[:games], lead[:games], lines[:games], out[:games], thread, stride),
                *(clip, limit, self._table, meters[thread]),
                *(board.line_cells, board.cell_lines, board.sign, board.extra_turn),
            )

        work(0, games=0)  # compile here, where Ctrl-C reaches and the clock is not yet running
        deadline = np.inf if seconds is None else time.monotonic() + seconds
        # Compiled code is deaf to Ctrl-C and to the clock, so this thread listens for it.
        with ThreadPoolExecutor(len(meters)) as pool:
            try:
                jobs = [pool.submit(work, thread) for thread in range(len(meters))]
                while (left := deadline - time.monotonic()) > 0 and wait(jobs, min(left, 0.1))[1]:
                    if self.on_progress:
                        self.on_progress(self.nodes + int(meters[:, NODES].sum()))
            finally:
                meters[:, STOP] = 1
        for job in jobs:
            job.result()
        self.nodes += int(meters[:, NODES].sum())
        return out


def _in_order(preference: Array, positions: Positions) -> Array:
    """[N, L] the open lines, most preferred first, and then -1."""
    preference = np.where(positions.drawn, -np.inf, preference)
    order = np.argsort(-preference, axis=1, kind="stable")
    return np.where(np.take_along_axis(preference, order, 1) > -np.inf, order, -1)
