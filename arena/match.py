"""A batch of games between two players, each opening played from both seats."""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np

from doublecross.agents.player import Player, random_lines
from doublecross.core.checks import as_integers, shown
from doublecross.core.errors import IllegalLineError, InputError
from doublecross.core.types import Array
from doublecross.envs.board import Board
from doublecross.envs.chains import line_facts
from doublecross.envs.rules import WAIT, Games

Z95 = 1.959964
_USUAL_LINES = 60


def default_opening(board: Board) -> int:
    """A tenth of the lines, to an even number: enough to vary games, too few to decide them."""
    return 2 * round(board.move_count / 20)


def games_on(board: Board, usual: float) -> int:
    """An even number of games that take about as long as the `usual` number do on 5x5."""
    return 2 * math.ceil(usual * min(1, _USUAL_LINES / board.line_count) ** 2 / 2)


def make_openings(board: Board, count: int, length: int, rng: np.random.Generator) -> Array:
    """[count, length] random safe lines. Where they run out, the rest are `WAIT`."""
    games = Games.new(board, count)
    openings = np.full((count, length), WAIT)
    for move in range(length):
        safe = line_facts(board, games.drawn).safe
        openings[:, move] = np.where(safe.any(1), random_lines(rng, safe), WAIT)
        games.draw(openings[:, move].copy(), may_wait=True)
    return openings


def usual_openings(board: Board, games: int, rng: np.random.Generator) -> Array:
    """An opening of the default length for each two of so many games."""
    return make_openings(board, (games + 1) // 2, default_opening(board), rng)


@dataclass
class Match:
    """N games between players `a` and `b`. In even games `a` has seat 0."""

    board: Board
    moves: Array  # [N, L] with `WAIT` where no line was drawn
    opening: int  # the columns of `moves` that the players did not choose
    margins: Array  # [N] for `a`. A forfeit loses by every box.
    seconds: list[float]  # that `a` and `b` spent choosing
    choices: list[int]  # that `a` and `b` made
    forfeits: dict[int, str] = field(default_factory=dict)  # reasons, by game

    @property
    def seats(self) -> Array:
        """[N] the seat of `a`."""
        return np.arange(len(self.margins)) % 2

    @property
    def points(self) -> Array:
        """[N] for `a`: 1, a half or 0."""
        return np.asarray((np.sign(self.margins) + 1) / 2)

    def adds_up(self) -> bool:
        """Whether the moves are legal, and give these margins."""
        try:
            games = Games.after(self.board, self.moves)
        except IllegalLineError:
            return False
        by_play = games.margin * (1 - 2 * self.seats) == self.margins
        by_forfeit = np.abs(self.margins) == self.board.cell_count
        forfeited = np.flatnonzero(~games.over).tolist() == sorted(self.forfeits)
        return forfeited and bool(np.where(games.over, by_play, by_forfeit).all())

    def decisions(self, side: int) -> Iterator[tuple[Games, Array]]:
        """Replay the match, yielding the games where `a` (0) or `b` (1) moved, and the lines."""
        games = Games.new(self.board, len(self.moves))
        for move, column in enumerate(self.moves.T):
            lines = column.astype(np.int64)
            moved = np.flatnonzero((lines != WAIT) & (games.to_play == self.seats ^ side))
            if move >= self.opening and len(moved):
                yield games.select(moved), lines[moved]
            games.draw(lines, may_wait=True)


def _shared_board(a: Player, b: Player) -> Board:
    for player in (a, b):
        if not isinstance(player, Player):
            raise InputError(f"A match takes players, as load() returns them, not {shown(player)}.")
    if a.board is not b.board:
        raise InputError(
            f"{a.name} was loaded for {a.board}, and {b.name} for {b.board}. "
            "Load both with one board and its rules."
        )
    return a.board


def play_match(
    a: Player,
    b: Player,
    count: int,
    openings: Array | np.random.Generator | None = None,
    on_move: Callable[[], object] = lambda: None,
) -> Match:
    """Play many games between two players at once, with seats alternating.

    Args:
        a: The player that starts the even games, and from whose view the match is scored.
        b: The other player.
        count: How many games to play.
        openings: The lines to draw first. Games 2k and 2k + 1 share row k. A random generator gives
            the usual openings, without which two networks would repeat two games.
        on_move: It is called before each move of the batch, and may raise an error to stop.

    Raises:
        InputError: The players are for different boards or rules.
    """
    board = _shared_board(a, b)
    games = Games.new(board, count)
    count = len(games)
    if isinstance(openings, np.random.Generator):
        openings = usual_openings(board, count, openings)
    if openings is not None:
        openings = as_integers("openings", openings, board.line_count, None, None)
        if 2 * len(openings) < count:
            raise InputError(f"{count} games need {(count + 1) // 2} openings, one for each two.")
    opening = 0 if openings is None else openings.shape[1]
    moves = np.full((count, opening + board.line_count), WAIT, np.int16)
    margins = np.zeros(count, np.int64)
    match = Match(board, moves, opening, margins, seconds=[0.0, 0.0], choices=[0, 0])
    seats = match.seats
    playing = np.ones(count, bool)
    states = a.new_states(count), b.new_states(count)
    if openings is not None:
        moves[:, :opening] = np.repeat(openings, 2, axis=0)[:count]

    for move in range(moves.shape[1]):
        on_move()
        playing &= ~games.over
        for side, player in enumerate((a, b) if move >= opening else ()):
            turn = np.flatnonzero(playing & (games.to_play == seats ^ side))
            if not len(turn):
                continue
            theirs = games.select(turn)
            player.follow(moves[turn, :move])
            player.set_states(states[side][turn])
            start = time.perf_counter() - player.starting_seconds
            lines, faults = player.attempt(theirs)
            match.seconds[side] += time.perf_counter() - player.starting_seconds - start
            moves[turn, move] = theirs.legal_lines(lines, may_wait=bool(faults))
            match.choices[side] += len(turn)
            for index, reason in faults.items():
                game = int(turn[index])
                playing[game] = False
                match.forfeits[game] = reason
                match.margins[game] = board.cell_count if side else -board.cell_count
        games.draw(moves[:, move].astype(np.int64), may_wait=True)
    match.margins[games.over] = (games.margin * (1 - 2 * seats))[games.over]
    return match


def wilson(score: float, games: float) -> tuple[float, float]:
    """The 95% Wilson interval of a score. Draws only make it cautious."""
    pull = Z95**2 / games
    centre = (score + pull / 2) / (1 + pull)
    half = math.sqrt(pull * score * (1 - score) + pull**2 / 4) / (1 + pull)
    return max(0, centre - half), min(1, centre + half)
