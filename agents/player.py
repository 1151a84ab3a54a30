"""What every player can do."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from doublecross.core.types import Array
from doublecross.envs.board import Board
from doublecross.envs.observations import decode
from doublecross.envs.rules import Games

Seed = int | np.random.SeedSequence | None


class Player(ABC):
    """Picks lines on one board. A subclass implements `choose`."""

    name = "player"
    games_at_once = 1000  # how many a tournament gives it together; fewer for a slow player

    def __init__(self, board: Board, seed: Seed = None) -> None:
        self.board = board
        self.rng = np.random.default_rng(seed)

    @abstractmethod
    def choose(self, games: Games) -> Array:
        """[N] int64, an open line for the mover of each unfinished game."""

    def attempt(self, games: Games) -> tuple[Array, dict[int, str]]:
        """Choose, and say for which games this player failed to, and why."""
        return self.choose(games), {}

    def act(self, observation: Any) -> Any:
        """Return a line for one observation, or an array of lines for a batch of them."""
        games, batched = decode(self.board, observation)
        lines = self.choose(games)
        return lines if batched else int(lines[0])

    def reseed(self, seed: Seed) -> None:
        """Start afresh: from here on, play depends on `seed` and the positions alone."""
        self.rng = np.random.default_rng(seed)

    def close(self) -> None:  # noqa: B027 (most players hold nothing)
        """Release what the player holds, such as a process."""

    def __repr__(self) -> str:
        return f"<Player {self.name} on {self.board}>"
