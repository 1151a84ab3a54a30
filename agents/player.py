"""What every player can do."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from types import MappingProxyType
from typing import Any

import numpy as np

from doublecross.core.checks import shown
from doublecross.core.errors import InputError
from doublecross.core.types import Array
from doublecross.envs.board import Board, make_board
from doublecross.envs.observations import decode
from doublecross.envs.rules import Games

# How the reasons for a forfeit begin.
ILLEGAL, UNREADABLE = "drew the illegal line", "gave an unreadable reply"
Seed = int | np.random.SeedSequence | None


def generator(seed: Seed) -> np.random.Generator:
    """Return the random numbers of a seed."""
    try:
        return np.random.default_rng(seed)
    except (TypeError, ValueError):
        raise InputError(f"A seed is a whole number from 0, not {shown(seed)}.") from None


def random_lines(rng: np.random.Generator, mask: Array) -> Array:
    """[N] one of the marked lines of each game, all equally likely."""
    return weighted_lines(rng, mask, np.int16)


def weighted_lines(rng: np.random.Generator, weights: Array, sums: Any = np.float64) -> Array:
    """[N] a line of each game, drawn in proportion to its weight."""
    so_far = np.cumsum(weights, 1, sums)
    return np.asarray((so_far > (rng.random(len(weights)) * so_far[:, -1])[:, None]).argmax(1))


def evenly(mask: Array) -> Array:
    """[N, L] the chances that `random_lines` gives each line."""
    return np.asarray(mask / mask.sum(1, keepdims=True))


class Player(ABC):
    """Picks lines on one board. A subclass implements `choose`, and may add `probabilities`."""

    name = "player"
    games_at_once = 1000  # how many a tournament gives it together; fewer for a slow player
    # A digest of each thing that it was loaded from, by which a tournament knows it again.
    sources: Mapping[str, str] = MappingProxyType({})
    # Whether its choice may depend on its seat or on who has which box, and not only on the lead.
    sees_owners = True
    starting_seconds = 0.0  # that it has spent on starting a process, which is no thinking

    def __init_subclass__(cls, **options: Any) -> None:
        """Overriding `choose` resets `probabilities` and `sees_owners`."""
        super().__init_subclass__(**options)
        if "choose" in vars(cls):
            for name in {"probabilities", "sees_owners"} - vars(cls).keys():
                setattr(cls, name, getattr(Player, name))

    def __init__(self, board: Board, seed: Seed = None) -> None:
        self.board = make_board(board)
        self.rng = generator(seed)

    @abstractmethod
    def choose(self, games: Games) -> Array:
        """[N] int64, an open line for the mover of each unfinished game."""

    def probabilities(self, games: Games) -> Array:
        """[N, L] how likely `choose` is to pick each line in each unfinished game."""
        raise InputError(f"{self.name} does not say how likely its moves are. Sample its choose.")

    @property
    def has_probabilities(self) -> bool:
        """Whether this player can answer `probabilities`."""
        return type(self).probabilities is not Player.probabilities

    def second_choice(self, games: Games, allowed: Array) -> Array:
        """[N] a line within `allowed` [N, L], for games where the first choice lay outside it."""
        return random_lines(self.rng, allowed)

    def check_board(self, board: Board) -> None:
        """Refuse a game that is not this player's."""
        if not self.board.plays_like(board):
            raise InputError(
                f"{self.name} was loaded for {self.board}, and cannot play on {board}. "
                "Load it with that board and its rules."
            )

    def check(self, games: Games) -> None:
        """Refuse games in which this player has no line to choose."""
        if not isinstance(games, Games):
            raise InputError(
                f"choose takes a batch such as position.games, not {shown(games)}. "
                "For an observation, use act."
            )
        self.check_board(games.board)
        if games.over.any():
            raise InputError(f"Game {games.over.argmax()} is over, so there is no line to choose.")

    def attempt(self, games: Games) -> tuple[Array, dict[int, str]]:
        """Choose, and say for which games this player failed to, and why."""
        return self.choose(games), {}

    def follow(self, moves: Array) -> None:  # noqa: B027 (most players need only the position)
        """Hear, before `attempt`, the lines that led to its games: [N, M], with -1 for none."""

    def new_states(self, count: int) -> Array:
        """[count] its state for each new game. The caller stores that, and passes it back."""
        return np.zeros(count, np.int64)

    def set_states(self, states: Array) -> None:  # noqa: B027 (most players have none)
        """Hear, before `choose` or `attempt`, its states [N] for those games."""

    def act(self, observation: Any) -> Any:
        """Return a line within the action mask of one observation, or an array for a batch."""
        games, allowed, batched = decode(self.board, observation)
        lines = games.legal_lines(self.choose(games)).copy()
        barred = np.flatnonzero(allowed[np.arange(len(games)), lines] == 0)
        if len(barred):
            lines[barred] = self.second_choice(games.select(barred), allowed[barred])
        return lines if batched else int(lines[0])

    def reseed(self, seed: Seed) -> None:
        """Start afresh: from here on, play depends on `seed` and the positions alone."""
        self.rng = generator(seed)

    def close(self) -> None:  # noqa: B027 (most players hold nothing)
        """Release what the player holds, such as a process."""

    def __repr__(self) -> str:
        return f"<Player {self.name} on {self.board}>"
