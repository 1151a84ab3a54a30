"""Judging a match: habits that can be counted, and mistakes that the solver can prove."""

from collections import Counter

import numpy as np

from doublecross.agents.player import Player
from doublecross.agents.solver import UNSOLVED, Solver
from doublecross.analysis.review import judge
from doublecross.arena.match import Match, default_opening, make_openings
from doublecross.core.types import Array
from doublecross.envs.chains import line_facts, pruned_mask
from doublecross.envs.rules import WAIT, Games, Positions

JUDGING_NODES = 5000  # for each move of a tournament
PHASE_LINES = 5  # open lines to a phase
_DEAL_NODES = 2000  # for judging whether a double-deal was called for
_MOST_JUDGED = 2000  # of a match's moves of one kind, evenly spread


def _share(part: int, whole: int) -> float | None:
    return part / whole if whole else None


def _all_decisions(match: Match, side: int) -> tuple[Positions, Array]:
    found = list(match.decisions(side))
    if not found:
        return Games.new(match.board, 1).positions([]), np.zeros(0, int)
    positions = Positions.join([games.positions() for games, _ in found])
    return positions, np.concatenate([lines for _, lines in found])


def habits(match: Match, side: int, solver: Solver) -> dict[str, float | None]:
    """How often a side does each thing, of the times that it could.

    A double-deal is not a missed box, and counts as called for when it wins more boxes.
    """
    positions, lines = _all_decisions(match, side)
    facts = line_facts(match.board, positions.drawn)
    moves = np.arange(len(lines))
    on_offer = facts.closes.any(1)
    took = facts.closes[moves, lines] > 0
    dealt = (lines == facts.deal) & match.board.classic
    calm = ~on_offer & facts.safe.any(1)

    choice = np.flatnonzero((facts.deal >= 0) & match.board.classic)
    captures = facts.closes[choice].argmax(1)
    best, by_taking = judge(
        solver, positions.select(choice), captures, _DEAL_NODES, match.board.cell_count
    )
    should = choice[best > by_taking]
    return {
        "misses_box": _share(int((on_offer & ~took & ~dealt).sum()), int(on_offer.sum())),
        "needless_third_side": _share(
            int((calm & ~facts.safe[moves, lines]).sum()), int(calm.sum())
        ),
        "double_deals": _share(int(dealt[should].sum()), len(should)),
    }


def judgement(match: Match, side: int, solver: Solver) -> dict[str, float | None]:
    """How often a side errs where nothing is on offer, of the times that the solver can tell.

    With no safe line left, it can open the wrong piece. Before that, it can lose a won fight.
    """
    positions, lines = _all_decisions(match, side)
    facts = line_facts(match.board, positions.drawn)
    choosing = ~facts.closes.any(1) & (pruned_mask(match.board, positions.drawn).sum(1) > 1)
    choosing &= match.board.classic

    def judged(rows: Array, clip: int) -> tuple[Array, Array]:
        rows = np.flatnonzero(rows)
        rows = rows[solver.within_reach(positions.select(rows), _DEAL_NODES)]
        rows = rows[:: max(1, len(rows) // _MOST_JUDGED)]
        return judge(solver, positions.select(rows), lines[rows], _DEAL_NODES, clip)

    best, made = judged(choosing & ~facts.safe.any(1), match.board.cell_count)
    before, after = judged(choosing & facts.safe.any(1), 1)
    return {
        "opens_wrong_piece": _share(int((made < best).sum()), int((best != UNSOLVED).sum())),
        "loses_control": _share(int((after[before > 0] <= 0).sum()), int((before > 0).sum())),
    }


def mistakes(
    match: Match, side: int, solver: Solver, nodes: int
) -> tuple[Counter[int], Counter[int]]:
    """Count the lines that gave up a win or a draw, and those that could have.

    Both are keyed by the phase: its fewest open lines. Only what fits `nodes` is judged.
    """
    positions, lines = _all_decisions(match, side)
    before, after = judge(solver, positions, lines, nodes)
    phases = positions.open_lines // PHASE_LINES * PHASE_LINES
    return Counter(phases[after < before].tolist()), Counter(phases[before >= 0].tolist())


def positions_from_play(
    player: Player, open_lines: int, count: int, rng: np.random.Generator
) -> Games:
    """Return games with so many lines open, played by one player from random safe openings."""
    board = player.board
    length = min(max(board.move_count - open_lines, 0), default_opening(board))
    games = Games.after(board, make_openings(board, count, length, rng))
    while (going := games.positions().open_lines > open_lines).any():
        lines = np.full(count, WAIT)
        lines[going] = player.choose(games.select(going))
        games.draw(lines, may_wait=True)
    return games


def thrown_away(player: Player, games: Games, solver: Solver, nodes: int) -> Array:
    """For each of the games that the mover has won, whether this player gives up the win.

    Games that do not fit `nodes` are left out.
    """
    before, after = judge(solver, games.positions(), player.choose(games), nodes)
    return np.asarray(after[before > 0] <= 0)
