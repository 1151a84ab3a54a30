"""The exact solver: the margins of a batch of positions, and of their lines."""

import time
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, wait
from typing import Unpack

import numpy as np

from doublecross.agents.solver.margins import (
    BEST_LINES,
    LINE_MARGINS,
    MARGINS,
    UNSOLVED,
    Answers,
    count_strings,
    recall_bounds,
    solve_batch,
)
from doublecross.agents.solver.search import new_searches
from doublecross.agents.solver.table import UNBOUNDED, age_of, new_table
from doublecross.core.checks import as_array, as_number, as_whole
from doublecross.core.threads import MAX_THREADS, standing_threads
from doublecross.core.types import Array
from doublecross.envs.board import Board, Rules, make_board
from doublecross.envs.rules import Positions, as_positions

_NO_LIMIT = 1 << 62
_LISTEN_SECONDS = 0.1


class Solver:
    """Solves batches of positions on one board, and remembers what it learns between calls.

    Margins are final, for the mover, and counted so that more is better under misère too. In every
    method, `clip` limits them to plus or minus that much: `clip=1` asks only who wins, and is the
    fastest. `nodes` limits each position, and `seconds` the whole call. What is cut short is
    `UNSOLVED`.

    Args:
        board: The board, or its name.
        megabytes: The size of the table.
        threads: They take different positions, and then help each other with the last ones. Under a
            limit on nodes they do not help, so that an answer never depends on timing.
        **rules: `misere`, `extra_turn` and `start`, as for `make_board`.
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
        self.threads = min(as_whole("threads", threads), MAX_THREADS)
        self.nodes = 0  # searched so far
        self.seconds = 0.0  # spent searching so far, without compiling
        self.on_progress: Callable[[int], None] | None = None
        self.forget()

    def forget(self) -> None:
        """Empty the table, so that what fits a node limit no longer depends on earlier calls."""
        self._table = new_table(self.megabytes, 2**self.board.line_count)
        self._forgotten = self.nodes

    def sizes(self, positions: Positions) -> Array:
        """[N] how many moves the search has to choose among, which is what sets its cost.

        That is the strings left after any captures, or the open lines where chains do not count.
        """
        positions = as_positions(self.board, positions)
        if not self.board.classic:
            return positions.open_lines
        return count_strings(positions.drawn, self.board.line_cells, self.board.cell_lines)

    def within_reach(self, positions: Positions, nodes: float) -> Array:
        """[N] whether it is worth trying with so many nodes. Each size about doubles the need."""
        return np.asarray(self.sizes(positions) <= np.log2(max(as_number("nodes", nodes), 1)) + 9)

    def margins(
        self,
        positions: Positions,
        *,
        clip: int = UNBOUNDED,
        nodes: int | None = None,
        seconds: float | None = None,
    ) -> Array:
        """[N] the margin of each position."""
        positions = as_positions(self.board, positions)
        no_lines = np.zeros((len(positions.lead), 0), np.int64)
        return self._run(MARGINS, positions, no_lines, clip, nodes, seconds).margins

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
        positions = as_positions(self.board, positions)
        mask = 1 - positions.drawn if mask is None else _by_line("The mask", mask, positions)
        lines = _in_order(np.where(mask, 0, -np.inf), positions)
        return self._run(LINE_MARGINS, positions, lines, clip, nodes, seconds).line_margins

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
        positions = as_positions(self.board, positions)
        lines = _in_order(_by_line("The preference", preference, positions), positions)
        margins, line_margins, *_ = self._run(BEST_LINES, positions, lines, clip, nodes, seconds)
        achieves = (line_margins == margins[:, None]) & (line_margins != UNSOLVED)
        return margins, np.where(achieves.any(1), achieves.argmax(1), -1)

    def bounds(self, positions: Positions) -> Array:
        """[N, 2] the least and the most that each margin can be, by the table alone.

        It searches nothing, so `on_progress` may call it.
        """
        drawn, lead = as_positions(self.board, positions)
        board = self.board
        rules = board.line_cells, board.cell_lines, board.sign, board.extra_turn
        return recall_bounds(drawn, lead, self._table, new_searches(board, 1), *rules)

    def _run(
        self,
        task: int,
        positions: Positions,
        lines: Array,
        clip: int,
        nodes: int | None,
        seconds: float | None,
    ) -> Answers:
        board = self.board
        drawn, lead = positions
        count = len(lead)
        clip = min(as_whole("clip", clip), UNBOUNDED)
        limit = (
            _NO_LIMIT if nodes is None else int(np.clip(as_number("nodes", nodes), 0, _NO_LIMIT))
        )
        seconds = np.inf if seconds is None else as_number("seconds", seconds)
        answers = Answers(
            margins=np.full(count, UNSOLVED, np.int32),
            line_margins=np.full(drawn.shape, UNSOLVED, np.int32),
            done=np.zeros(count, bool),
        )
        helping = nodes is None
        threads = max(1, self.threads if helping else min(self.threads, count))
        searches = new_searches(board, threads, age_of(self._table, self.nodes - self._forgotten))

        def work(thread: int, games: Array) -> None:
            solve_batch(
                task,
                games,
                drawn,
                lead,
                lines,
                clip=clip,
                nodes=limit,
                answers=answers,
                table=self._table,
                team=searches if helping else searches[thread : thread + 1],
                member=thread if helping else 0,
                line_cells=board.line_cells,
                cell_lines=board.cell_lines,
                sign=board.sign,
                extra_turn=board.extra_turn,
            )

        def share(thread: int) -> Array:
            own = np.arange(thread, count, threads)
            return np.concatenate([own, np.arange(count)[::-1]]) if helping else own

        work(0, np.arange(0))  # compile here, where Ctrl-C reaches and the clock is not yet running
        start = time.monotonic()
        # Compiled code is deaf to Ctrl-C and to the clock, so this thread listens for it.
        jobs = []
        try:
            for thread in range(threads):
                jobs.append(standing_threads().submit(work, thread, share(thread)))
            running = set(jobs)
            while running and (left := start + seconds - time.monotonic()) > 0:
                running = wait(running, min(left, _LISTEN_SECONDS), FIRST_COMPLETED).not_done
                if answers.done.all():
                    break
                if self.on_progress:
                    self.on_progress(self.nodes + int(searches["nodes"].sum()))
        finally:
            searches["stop"] = 1
            wait(jobs)
        for job in jobs:
            job.result()
        self.nodes += int(searches["nodes"].sum())
        self.seconds += time.monotonic() - start
        return answers


def _by_line(what: str, values: Array, positions: Positions) -> Array:
    """[N, L] a number for each line. One row stands for every game."""
    games, line_count = positions.drawn.shape
    rows = as_array(what, np.atleast_2d(values), None, line_count)
    return as_array(what, np.repeat(rows, games, 0) if len(rows) == 1 else rows, games, line_count)


def _in_order(preference: Array, positions: Positions) -> Array:
    """[N, L] the open lines, most preferred first, and then -1."""
    preference = np.where(positions.drawn, -np.inf, preference)
    order = np.argsort(-preference, axis=1, kind="stable")
    return np.where(np.take_along_axis(preference, order, 1) > -np.inf, order, -1)
