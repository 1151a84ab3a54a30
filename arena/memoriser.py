"""The attack on a player that repeats itself: remember some wins, and play them again."""

import numpy as np

from doublecross.agents.bots import DoublecrossBot
from doublecross.agents.player import Player, Seed
from doublecross.arena.match import play_match
from doublecross.core.types import Array
from doublecross.envs.board import Board
from doublecross.envs.rules import Games

KNOWN_WINS = 5
_SCOUTING_GAMES = 60


class Memoriser(DoublecrossBot):
    """Repeats its games and their mirror images, from any position in them. Else, `doublecross`."""

    def __init__(self, board: Board, games: Array, seed: Seed = None) -> None:
        super().__init__(board, seed)
        self._known: dict[bytes, int] = {}
        for symmetry in board.symmetries:
            if (board.start_drawn[symmetry] == board.start_drawn).all():
                for moves in symmetry[games]:
                    drawn = board.start_drawn.copy()
                    for line in moves:
                        self._known.setdefault(drawn.tobytes(), line)
                        drawn[line] = 1

    def choose(self, games: Games) -> Array:
        lines = super().choose(games)
        return np.array(
            [self._known.get(d.tobytes(), n) for d, n in zip(games.drawn, lines, strict=True)]
        )


def memorised(target: Player, scout: Player, games: int, seed: Seed = None) -> float:
    """What a memoriser scores in its better seat, with wins that `scout` has had from that seat."""
    scouted = play_match(scout, target, _SCOUTING_GAMES)
    scores = []
    for seat in (0, 1):
        wins = scouted.moves[seat::2][scouted.points[seat::2] == 1][:KNOWN_WINS]
        attacker = Memoriser(target.board, wins[:, : target.board.move_count], seed)
        scores.append(play_match(attacker, target, 2 * games).points[seat::2].mean())
    return float(max(scores))
