"""A player that never gives up a win or a draw, on boards that are small enough."""

import numpy as np

from doublecross.agents.player import Player, Seed, random_lines
from doublecross.agents.solver import Solver, book
from doublecross.agents.solver.traps import ease
from doublecross.core.errors import InputError
from doublecross.core.machine import cores
from doublecross.core.types import Array
from doublecross.envs.board import Board
from doublecross.envs.choices import choices
from doublecross.envs.rules import Games, Positions

_MAX_SIDE = 4
_MAX_SHAPE_LINES = 31  # as many as 3x4 has. Only 4x4 has a book.
# Sizes, not time, decide how much it looks at, so that a seed repeats its games.
_COMPARED = {22: 40, 25: 6, 28: 3}  # up to this size, how many good lines to weigh
_CUNNING = 3  # a line with half the share of right replies is 2 ** this times as likely
_LEAST_EASE = 0.02


def check_solvable(board: Board) -> None:
    if not board.classic:
        raise InputError(
            f"perfect needs the classic rules, since {board} has no chain theory to solve it by. "
            "Try solver or expert."
        )
    small = max(board.rows, board.columns) <= _MAX_SIDE
    if not (
        small if board.rectangular or board.triangular else board.line_count <= _MAX_SHAPE_LINES
    ):
        raise InputError(
            f"perfect plays on boards up to 4x4, and shapes of up to {_MAX_SHAPE_LINES} lines, "
            f"since {board} is too large to solve. Try expert."
        )


class Perfect(Player):
    """Plays from the book, and then by the solver. It is exact whatever that costs."""

    games_at_once = 10

    def __init__(self, board: Board, seed: Seed = None) -> None:
        super().__init__(board, seed)
        check_solvable(self.board)
        self.solver = Solver(self.board, megabytes=128, threads=cores())

    def choose(self, games: Games) -> Array:
        self.check(games)
        _, booked = book.look_up(self.board, games.positions())
        allowed = choices(self.board, games.drawn, prune=True)
        lines = np.zeros(len(games), np.int64)
        for g, row in enumerate(booked):
            known = np.flatnonzero(row)
            lines[g] = (
                self.rng.choice(known) if len(known) else self._solve(games.select([g]), allowed[g])
            )
        return lines

    def second_choice(self, games: Games, allowed: Array) -> Array:
        results = self.solver.line_margins(games.positions(), allowed, clip=1)
        return random_lines(self.rng, results == results.max(1, keepdims=True))

    def _solve(self, game: Games, allowed: Array) -> int:
        candidates = self.rng.permutation(np.flatnonzero(allowed))
        if len(candidates) == 1:
            return int(candidates[0])
        size = self.solver.sizes(game.positions())[0]
        wanted = next((count for most, count in _COMPARED.items() if size <= most), 1)
        lines = self._good_lines(game.positions(), candidates, wanted)
        if len(lines) == 1:
            return int(lines[0])
        weights = (ease(self.solver, game, lines) + _LEAST_EASE) ** -_CUNNING
        return int(self.rng.choice(lines, p=weights / weights.sum()))

    def _good_lines(self, position: Positions, candidates: Array, wanted: int) -> Array:
        """The first `wanted` candidates that keep the result."""
        # A box behind on an even board, only a win is above 0. That spares one proof of a draw.
        drawn, lead = position
        behind = Positions(drawn, lead - (self.board.cell_count + 1) % 2)
        won = self.solver.margins(behind, clip=1)[0] > 0
        good = []
        for line in candidates:
            only = np.arange(self.board.line_count) == line
            if self.solver.line_margins(behind if won else position, only, clip=1).max() >= 0:
                good.append(line)
            if len(good) == wanted:
                break
        return np.array(good or candidates[:wanted])
