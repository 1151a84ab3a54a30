"""Any object with an `act` method, as a player in this process."""

from typing import Any, Protocol, runtime_checkable

import numpy as np

from doublecross.agents.player import Player, Seed
from doublecross.core.types import Array
from doublecross.envs.notation import action_line
from doublecross.envs.observations import Observation, Observer
from doublecross.envs.rules import Games


@runtime_checkable
class Actor(Protocol):
    def act(self, observation: Observation) -> Any: ...


class ActingPlayer(Player):
    """Shows an actor one observation at a time. Its lines may be illegal: the caller judges."""

    def __init__(self, actor: Actor, observer: Observer) -> None:
        super().__init__(observer.board)
        self.name = type(actor).__name__
        self.actor = actor
        self.observer = observer

    def choose(self, games: Games) -> Array:
        self.check(games)
        batch = self.observer(games)
        views = ({key: rows[game] for key, rows in batch.items()} for game in range(len(games)))
        return np.array([action_line(self.board, self.actor.act(view)) for view in views])

    def reseed(self, seed: Seed) -> None:
        super().reseed(seed)
        if hasattr(self.actor, "reseed"):
            self.actor.reseed(int(self.rng.integers(1 << 31)))
