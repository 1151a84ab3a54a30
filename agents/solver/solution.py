"""Solving one position: `solve`, and the result that it works out on demand."""

import functools
from collections.abc import Callable
from typing import Unpack

import numpy as np

from doublecross.agents.solver.batch import Solver
from doublecross.agents.solver.budget import Budget
from doublecross.agents.solver.margins import UNSOLVED
from doublecross.agents.solver.table import UNBOUNDED, check_megabytes
from doublecross.core.errors import DoublecrossError
from doublecross.core.machine import cores
from doublecross.core.tables import html_table
from doublecross.core.types import Array
from doublecross.envs.board import Board, Rules
from doublecross.envs.notation import Moves, line_name
from doublecross.envs.position import Position
from doublecross.envs.rules import Positions, as_positions

# A position of so many strings, or open lines, fits a megabyte. Each more doubles the need.
_STRINGS_IN_A_MEGABYTE = 24
_LINES_IN_A_MEGABYTE = 16
_DISPLAY_SECONDS = 2


class NotSolvedError(DoublecrossError):
    """The search met its limit before it knew the answer."""


class Solution:
    """What perfect play makes of one position. Each part is worked out when first asked for.

    The limits cover all of them together; past a limit they raise `NotSolvedError`.
    """

    def __init__(
        self,
        position: Position,
        solver: Solver,
        nodes: int | None = None,
        seconds: float | None = None,
    ) -> None:
        self.position = position
        self.solver = solver
        self._positions = as_positions(solver.board, position.games.positions())
        self._budget = Budget(solver, nodes, seconds)

    @functools.cached_property
    def outcome(self) -> int:
        """1 if the mover wins, 0 for a draw and -1 for a loss."""
        return int(self._ask(self.solver.margins, clip=1))

    @functools.cached_property
    def margin(self) -> int:
        """The mover's final margin, counting the boxes already taken."""
        return int(self._ask(self.solver.margins))

    @functools.cached_property
    def values(self) -> dict[int, int]:
        """The mover's final margin after each open line."""
        lines = self.position.legal
        return dict(zip(lines, self._ask(self.solver.line_margins, lines).tolist(), strict=True))

    @functools.cached_property
    def best(self) -> list[int]:
        """Every line that achieves the margin."""
        # A lead shifted by the margin turns "is this line as good?" into "does it avoid losing?"
        drawn, lead = self._positions
        level = Positions(drawn, lead - self.position.board.sign * self.margin)
        lines = self.position.legal
        results = self._ask(self.solver.line_margins, lines, level, clip=1)
        return [line for line, result in zip(lines, results, strict=True) if result == 0]

    @property
    def bounds(self) -> tuple[int, int]:
        """The least and the most that the margin can be, by what is proven so far."""
        least, most = self.solver.bounds(self._positions)[0]
        return int(least), int(most)

    def _repr_html_(self) -> str:
        """Every line's value. Showing a result must not hang, so this searches only briefly."""
        values = vars(self).get("values")
        try:
            values = values or Solution(self.position, self.solver, None, _DISPLAY_SECONDS).values
        except NotSolvedError:
            return html_table([], "This takes longer to solve. Ask for its outcome or its values.")
        board = self.position.board
        ranked = sorted(values, key=lambda line: -values[line])
        rows = [{"line": k, "name": line_name(board, k), "margin": values[k]} for k in ranked]
        return html_table(rows, "The mover's final margin after each line, with perfect play")

    def _ask(
        self,
        question: Callable[..., Array],
        lines: list[int] | None = None,
        positions: Positions | None = None,
        clip: int = UNBOUNDED,
    ) -> Array:
        answer = self._budget.ask(question, positions or self._positions, clip=clip)
        answer = answer if lines is None else answer[lines]
        if np.any(answer == UNSOLVED):
            raise NotSolvedError(
                f"Not solved: {len(self.position.legal)} open lines are too many after "
                f"{self.solver.nodes:,} nodes. Raise the limit, or ask about a later position."
            )
        return np.asarray(answer)


def solve(
    moves: Moves | Position = (),
    board: str | Board = "5x5",
    *,
    nodes: int | None = None,
    seconds: float | None = None,
    megabytes: float = 256,
    threads: int = 0,
    **rules: Unpack[Rules],
) -> Solution:
    """Return the solution of a position. The search runs when a result is first asked for.

    Args:
        moves: The lines drawn so far, or a `Position`.
        board: The board, or its name.
        nodes: A limit on the work. Past it, the solution raises `NotSolvedError`.
        seconds: A limit on the time, with the same effect.
        megabytes: The most that the table may take. A small position gets a small one, which is
            faster.
        threads: By default a large position gets every core. Under a limit on nodes only one works.
        **rules: `misere`, `extra_turn` and `start`, as for `make_board`.

    Raises:
        IllegalLineError: One of the moves cannot be drawn.
    """
    position = moves.copy() if isinstance(moves, Position) else Position(board, moves, **rules)
    check_megabytes(megabytes)
    solver = Solver(position.board, megabytes=min(megabytes, 1), threads=threads)
    size = int(solver.sizes(position.games.positions())[0])
    fits = _STRINGS_IN_A_MEGABYTE if position.board.classic else _LINES_IN_A_MEGABYTE
    solver.megabytes = min(megabytes, 1 << max(0, size - fits))
    solver.threads = solver.threads or (cores() if size > fits else 1)
    solver.forget()
    return Solution(position, solver, nodes, seconds)
