"""What an analysis finds.

A chance is an expected score, from 0 to 1, with a draw as a half. Each chance and each margin says
whether it is exact, or else an estimate.
"""

from dataclasses import dataclass, field
from typing import Any

from doublecross.envs.board import Board
from doublecross.envs.notation import line_number


@dataclass(frozen=True)
class Opinion:
    """What a network thinks of a position, for its mover. Lines go by their names."""

    value: float  # from -1 for a loss to 1 for a win
    policy: dict[str, float]  # each open line's probability at temperature 1
    margins: dict[str, int]  # the exact final margin after each, or none if that is not cheap

    def in_words(self) -> str:
        exact = f"; best margin {max(self.margins.values()):+}" if self.margins else ""
        return f"value {self.value:+z.2f}{exact}"

    def marks(self, board: Board) -> dict[str, Any]:
        """Return the keywords with which `drawing` shows it."""
        return {
            "labels": {line_number(board, x): f"{y:+}" for x, y in self.margins.items()},
            "policy": {line_number(board, x): y for x, y in self.policy.items()},
            "note": self.in_words(),
        }


@dataclass(frozen=True)
class LineAnalysis:
    """One line, for the player who would draw it."""

    line: int
    chance: float
    exact: bool
    margin: float  # at the end of the game
    margin_exact: bool
    continuation: list[int]  # the likeliest lines, from this one on


@dataclass(frozen=True)
class PositionAnalysis:
    """A position, for its mover."""

    to_play: int
    chance: float
    exact: bool
    lines: list[LineAnalysis]  # the best first
    player: Opinion | None = None  # if one was asked
    picture: str | None = field(default=None, repr=False, compare=False)  # of that, as SVG

    def _repr_svg_(self) -> str | None:
        return self.picture


@dataclass(frozen=True)
class MoveAnalysis:
    """One move. The chance and the margin are the first player's, after it."""

    move: int  # counting from 1
    line: int
    player: int
    chance: float
    exact: bool
    margin: float
    margin_exact: bool
    best: int  # the line itself, unless a better one was found
    cost: float  # the chance that its player gave up
    cost_exact: bool
    boxes_lost: int | None  # of its player's margin, where that is known exactly

    @property
    def costly(self) -> bool:
        """Whether the move gave up enough to be marked."""
        return self.best != self.line or (self.cost_exact and self.cost > 0)


@dataclass(frozen=True)
class GameAnalysis:
    """A game. The chance is the first player's, before the first move."""

    players: tuple[str, str]
    chance: float
    exact: bool
    moves: list[MoveAnalysis]
    costliest: list[int]  # the numbers of the first few of `costly_moves`
    decided: int | None  # the move after which the result stayed clear; 0 is the start
    decided_exact: bool
    winner: int | None  # by that result
    player: list[Opinion] | None = None  # if one was asked: of the position before each move

    @property
    def exact_from(self) -> int:
        """The first move from which the result before and after every move is exact."""
        return 1 + max((move.move for move in self.moves if not move.cost_exact), default=0)

    @property
    def margins_from(self) -> int:
        """The first move from which the boxes that every move lost are exact."""
        return 1 + max((move.move for move in self.moves if move.boxes_lost is None), default=0)

    @property
    def suspect(self) -> int | None:
        """The loser's last move before the proofs begin, if the game was lost by then."""
        if self.winner is None or not self.decided or self.decided_exact:
            return None
        own = [move.move for move in self.moves[: self.decided] if move.player != self.winner]
        return own[-1] if own and self.moves[self.decided - 1].exact else None

    @property
    def costly_moves(self) -> list[int]:
        """The numbers of all the moves that cost something: the one that decided the game first.

        Then come the others by their cost. Of two that cost the same chance, the later had more
        say in the result.
        """

        def rank(move: MoveAnalysis) -> tuple[bool, float, int]:
            decided = move.move == suspect or (move.move == self.decided and move.cost > 0)
            return decided, move.cost, move.move if move.cost else move.boxes_lost or 0

        suspect = self.suspect
        ranked = sorted(self.moves, key=rank, reverse=True)
        return [move.move for move in ranked if move.costly or move.move == suspect]
