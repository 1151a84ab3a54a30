"""The scripted players. Each rates the open lines, and draws one of the best at random."""

from typing import NamedTuple

import numpy as np

from doublecross.agents.player import Player, Seed, evenly, random_lines
from doublecross.agents.solver import UNSOLVED, Solver
from doublecross.agents.solver.endgame import LEDGER_ROWS, estimate
from doublecross.agents.solver.skeleton import build, cut, gain, length_of
from doublecross.core.jit import inline, kernel, lean, part, wide
from doublecross.core.types import Array
from doublecross.envs.board import Board
from doublecross.envs.chains import (
    Strings,
    closes,
    count_sides,
    find_offer,
    free_captures,
    is_safe,
    line_facts,
    new_strings,
    pruned_mask,
)
from doublecross.envs.rules import Games, Positions

GREEDY = -1  # in place of a horizon: no thought for control at all
MAX_HORIZON = 10
WORST = -(1 << 24)
_PROSPECT = 1024  # a box of the final margin outweighs any number given now
_CARELESSNESS = 0.2


class Notes(NamedTuple):
    """A bot's working room."""

    ratings: Array  # [L]
    free: Array  # [L]
    skeletons: Array  # [horizon + 3, L], one for each step of looking ahead
    ledger: Array


@inline
def _safe_strings(skeleton: Array, count: int) -> int:
    safe = 0
    for string in skeleton[:count]:
        safe += length_of(string) == 0
    return safe


@lean
def _look_ahead(notes: Notes, depth: int, count: int, low: int, high: int) -> int:
    """The mover's margin if both sides use up the safe lines as well as they can."""
    here, after = notes.skeletons[depth], notes.skeletons[depth + 1]
    if not _safe_strings(here, count):
        return estimate(notes.ledger, here, count)
    for which in range(count):
        if low < high and not length_of(here[which]):
            left = cut(here, count, which, after).strings
            low = max(low, -_look_ahead(notes, depth + 1, left, -high, -low))
    return low


@part
def _foresee(notes: Notes, depth: int, count: int) -> int:
    return _look_ahead(notes, wide(depth), count, wide(WORST), wide(-WORST))


@lean
def _rate_by_boxes(s: Strings, drawn: Array, notes: Notes, misere: bool) -> int:
    """Rate captures over safe lines over the rest, and return the best rating."""
    count_sides(s, drawn)
    best = WORST
    for line in range(len(drawn)):
        rating = -closes(s, line) if misere else 2 * closes(s, line) + is_safe(s, line)
        notes.ratings[line] = WORST if drawn[line] else rating
        best = max(best, notes.ratings[line])
    return best


@part
def _rate_offer(s: Strings, drawn: Array, notes: Notes, horizon: int) -> None:
    """Capture in the order that keeps a double-deal, then deal if control is worth its price."""
    offer = find_offer(s, drawn)
    if free_captures(s, drawn, offer, notes.free):
        for line in range(len(drawn)):
            notes.ratings[line] = notes.free[line]
        return
    count = build(s, s.rest, notes.skeletons[0])
    if _safe_strings(notes.skeletons[0], count) > horizon:
        return
    if _foresee(notes, 0, count) < -offer.price:
        notes.ratings[offer.deal] = -WORST


@part
def _rate_strings(s: Strings, drawn: Array, notes: Notes, horizon: int) -> None:
    """Rate the lines of a quiet position by what their strings would give away."""
    here, after = notes.skeletons[0], notes.skeletons[1]
    count = build(s, drawn, here)
    if _safe_strings(here, count) > max(horizon, 0):
        return
    for line in range(len(drawn)):
        notes.ratings[line] = WORST
    for which in range(count):
        left, boxes, price = cut(here, count, which, after)
        rating = -boxes  # among equal prospects, give the least
        if horizon != GREEDY:
            rating -= _PROSPECT * gain(boxes, price, _foresee(notes, 1, left))
        notes.ratings[s.middle[which]] = rating
    if horizon == GREEDY:  # it knows no better place to open a chain than any other
        for line, which in enumerate(s.string_of):
            if which >= 0:
                notes.ratings[line] = notes.ratings[s.middle[which]]


@inline
def _pick(ratings: Array, luck: float) -> int:
    """One of the best-rated lines, by a `luck` from 0 up to 1."""
    best = WORST
    ties = 0
    for rating in ratings:
        best = max(best, rating)
    for rating in ratings:
        ties += rating == best
    skip = int(luck * ties)
    for line, rating in enumerate(ratings):
        skip -= rating == best
        if skip < 0:
            return line
    return -1


@kernel
def _play(
    drawn: Array, luck: Array, horizon: int, misere: bool, line_cells: Array, cell_lines: Array
) -> tuple[Array, Array]:
    """Return a line for each game [N], and the ratings that it was picked by [N, L]."""
    s = new_strings(line_cells, cell_lines)
    line_count = len(line_cells)
    notes = Notes(
        ratings=np.zeros(line_count, np.int32),
        free=np.zeros(line_count, np.int8),
        skeletons=np.zeros((horizon + 3, line_count), np.int64),
        ledger=np.zeros((LEDGER_ROWS, line_count + 1), np.int64),
    )
    lines = np.empty(len(drawn), np.int64)
    ratings = np.empty(drawn.shape, np.int32)
    for game in range(len(drawn)):
        row = drawn[game]
        best = _rate_by_boxes(s, row, notes, misere)
        can_capture = best > 1
        must_give = best == 0
        if can_capture and horizon != GREEDY:
            _rate_offer(s, row, notes, horizon)
        elif not misere and (must_give or horizon > 0):
            _rate_strings(s, row, notes, horizon)
        lines[game] = _pick(notes.ratings, luck[game])
        for line, rating in enumerate(notes.ratings):
            ratings[game, line] = rating
    return lines, ratings


class RandomBot(Player):
    """Draws any open line."""

    sees_owners = False

    def choose(self, games: Games) -> Array:
        self.check(games)
        return random_lines(self.rng, games.drawn == 0)

    def probabilities(self, games: Games) -> Array:
        self.check(games)
        return evenly(games.drawn == 0)


class GreedyBot(Player):
    """Takes every box, avoids third sides and opens the smallest piece. Misère: avoids boxes."""

    horizon = GREEDY  # with this many safe lines left, it starts to look ahead
    sees_owners = False

    def choose(self, games: Games) -> Array:
        self.check(games)
        return self._rate(games, self.rng.random(len(games)))[0]

    def probabilities(self, games: Games) -> Array:
        self.check(games)
        _, ratings = self._rate(games, np.zeros(len(games)))
        return evenly(ratings == ratings.max(1, keepdims=True))

    def _rate(self, games: Games, luck: Array) -> tuple[Array, Array]:
        board = self.board
        horizon = self.horizon if board.classic else GREEDY
        return _play(games.drawn, luck, horizon, board.misere, board.line_cells, board.cell_lines)

    def second_choice(self, games: Games, allowed: Array) -> Array:
        facts = line_facts(self.board, games.drawn)
        ratings = -facts.closes if self.board.misere else 2 * facts.closes + facts.safe
        ratings = np.where(allowed, ratings, -np.inf)
        return random_lines(self.rng, ratings == ratings.max(1, keepdims=True))


class CarelessBot(GreedyBot):
    """Greedy, but one line in five is drawn without looking."""

    sees_owners = False

    def choose(self, games: Games) -> Array:
        self.check(games)
        lapses = self.rng.random(len(games)) < _CARELESSNESS
        return np.where(lapses, random_lines(self.rng, games.drawn == 0), super().choose(games))

    def probabilities(self, games: Games) -> Array:
        looking = super().probabilities(games)
        return (1 - _CARELESSNESS) * looking + _CARELESSNESS * evenly(games.drawn == 0)


class DoublecrossBot(GreedyBot):
    """Also keeps control by double-dealing, when what is left is worth the price."""

    horizon = 0


class ChainruleBot(GreedyBot):
    """Also fights for control in the last safe moves, with sacrifices if need be."""

    def __init__(self, board: Board, seed: Seed = None, horizon: int = 3) -> None:
        super().__init__(board, seed)
        self.horizon = horizon


class SolverBot(ChainruleBot):
    """Plays exactly whenever a position fits its budget of nodes, and as `chainrule` otherwise.

    Given `exact_from`, it is instead exact from that many open lines, whatever the cost.
    """

    games_at_once = 10

    def __init__(
        self, board: Board, seed: Seed = None, nodes: int = 60_000, exact_from: int | None = None
    ) -> None:
        super().__init__(board, seed)
        self.nodes = nodes
        self.exact_from = exact_from
        self.solver = Solver(board)

    def reseed(self, seed: Seed) -> None:
        super().reseed(seed)
        if self.exact_from is None:
            self.solver.forget()

    def choose(self, games: Games) -> Array:
        lines = super().choose(games)
        positions = games.positions()
        ready, nodes = self._solvable(positions)
        luck = self.rng.random(games.drawn.shape)[ready]
        if ready.any():
            positions = positions.select(ready)
            # Among equally good lines, the scripted choice and then a random one.
            preference = np.where(pruned_mask(self.board, positions.drawn), luck, -np.inf)
            preference[np.arange(len(luck)), lines[ready]] = 1
            _, best = self.solver.best_lines(positions, preference, nodes=nodes)
            lines[ready] = np.where(best >= 0, best, lines[ready])
        return lines

    def second_choice(self, games: Games, allowed: Array) -> Array:
        lines = super().second_choice(games, allowed)
        positions = games.positions()
        ready, nodes = self._solvable(positions)
        margins = self.solver.line_margins(positions, allowed & ready[:, None], nodes=nodes)
        return np.where(margins.max(1) == UNSOLVED, lines, margins.argmax(1))

    def _solvable(self, positions: Positions) -> tuple[Array, int | None]:
        """Return which positions to solve, and the limit on nodes for each."""
        if self.exact_from is None:
            return self.solver.within_reach(positions, self.nodes), self.nodes
        return positions.open_lines <= self.exact_from, None
