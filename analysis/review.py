"""Judging moves with the solver."""

from dataclasses import dataclass

import numpy as np

from doublecross.agents.solver import UNSOLVED, Solver
from doublecross.agents.solver.budget import Budget
from doublecross.analysis.proofs import prove_from_the_end
from doublecross.analysis.words import result_in_words
from doublecross.core.types import Array
from doublecross.envs.notation import line_name
from doublecross.envs.position import Position
from doublecross.envs.rules import Positions


def judge(
    solver: Solver, positions: Positions, lines: Array, nodes: int, clip: int = 1
) -> tuple[Array, Array]:
    """Return the mover's margin before and after one line in each of N positions.

    Args:
        solver: One for the positions' board.
        positions: As `Games.positions` returns them.
        lines: [N] the lines to judge.
        nodes: The limit for each position. Past it, both margins are `UNSOLVED`.
        clip: Margins are told apart up to this many boxes. At 1 they say only who wins.
    """
    before, after = np.full((2, len(lines)), UNSOLVED)
    near = np.flatnonzero(solver.within_reach(positions, nodes))
    positions = positions.select(near)
    played = lines[near, None] == np.arange(solver.board.line_count)
    before[near] = solver.margins(positions, clip=clip, nodes=nodes)
    played &= before[near, None] != UNSOLVED
    after[near] = solver.line_margins(positions, played, clip=clip, nodes=nodes).max(1)
    return np.where(after == UNSOLVED, UNSOLVED, before), after


@dataclass(frozen=True)
class Verdict:
    """One move of a game, with the mover's margin under perfect play before and after it."""

    move: int  # counting from 1
    seat: int
    line: int
    before: int
    after: int

    @property
    def threw_away(self) -> bool:
        """Whether the move turned a win or a draw into something less."""
        return bool(np.sign(self.after) < np.sign(self.before))


def review_game(
    position: Position, solver: Solver, nodes: int | None = None, seconds: float | None = None
) -> list[Verdict]:
    """Return a verdict on each move of a game that can be solved, working from the last move back.

    Args:
        position: The game.
        solver: One for its board.
        nodes: A limit on the work, for all the moves together.
        seconds: A limit on the time, for all the moves together.
    """
    history = position.history()
    margins = prove_from_the_end(history, Budget(solver, nodes, seconds))
    verdicts = []
    for move in np.flatnonzero(margins[:-1] != UNSOLVED).tolist():
        seat = int(history.to_play[move])
        before, after = (margins[move : move + 2] * (1 - 2 * seat)).tolist()
        verdicts.append(Verdict(move + 1, seat, position.moves[move], before, after))
    return verdicts


def last_word(position: Position, seat: int, verdicts: list[Verdict]) -> tuple[int | None, str]:
    """Tell a player of their finished game: the line that cost them most, if any, and why."""
    costly = [v for v in verdicts if v.seat == seat and v.after < v.before]
    fatal = [v for v in costly if v.threw_away] if position.winner != seat else []
    if fatal:
        return fatal[-1].line, _turned(position, fatal[-1])

    first = verdicts[0].move if verdicts else len(position.moves) + 1
    if position.winner == seat:
        result = "You won."
    elif first == 1:
        result = "Against perfect play, no better result was possible from your seat."
    else:
        result = f"The result was settled before move {first}, too early for the coach to solve."
    since = f" from move {first} on" * (first > 1)
    if not costly:
        return None, result + f" No move of yours{since} made the result worse." * bool(verdicts)
    worst = max(costly, key=lambda v: v.before - v.after)
    count = f"{len(costly)} of your moves{since} made the result worse."
    return worst.line, f"{result} {count} {_turned(position, worst)}"


def _turned(position: Position, verdict: Verdict) -> str:
    before, after = map(result_in_words, (verdict.before, verdict.after))
    line = line_name(position.board, verdict.line)
    return f"Move {verdict.move}, {line}, turned {before} into {after}, with perfect play."
