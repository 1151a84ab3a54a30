"""Any object with an `act` method, as a player in this process."""

from typing import Any, Protocol, runtime_checkable

import numpy as np

from doublecross.agents.player import Player, Seed
from doublecross.core.errors import InputError
from doublecross.core.types import Array
from doublecross.envs.board import Board
from doublecross.envs.notation import action_line
from doublecross.envs.observations import Observation, Observer, one_of_batch
from doublecross.envs.rules import WAIT, Games


@runtime_checkable
class Actor(Protocol):
    def act(self, observation: Observation) -> Any: ...


def observer_for(actor: Actor, board: Board, default: str = "flat") -> Observer:
    """An actor asks for a layout by its attribute `observation_layout`."""
    return Observer(board, getattr(actor, "observation_layout", default))


class ActingPlayer(Player):
    """Shows an actor one observation at a time. Its lines may be illegal: the caller judges."""

    def __init__(self, actor: Actor, board: Board, layout: str = "flat") -> None:
        super().__init__(board)
        if isinstance(actor, type):
            raise InputError(f"{actor.__name__} is a class. Give an instance of it.")
        self.name = type(actor).__name__
        self.actor = actor
        self.observer = observer_for(actor, board, layout)

    def choose(self, games: Games) -> Array:
        self.check(games)
        batch = self.observer(games)
        actions = (self.actor.act(one_of_batch(batch, game)) for game in range(len(games)))
        return np.array([action_line(self.board, action) for action in actions])

    @property
    def has_probabilities(self) -> bool:
        return hasattr(self.actor, "probabilities")

    def probabilities(self, games: Games) -> Array:
        if not (ask := getattr(self.actor, "probabilities", None)):
            return super().probabilities(games)
        self.check(games)
        batch = self.observer(games)
        return np.array([np.asarray(ask(one_of_batch(batch, k))) for k in range(len(games))])

    def attempt(self, games: Games) -> tuple[Array, dict[int, str]]:
        lines = self.choose(games)
        illegal = games.illegal(lines)
        faults = dict.fromkeys(np.flatnonzero(illegal).tolist(), "drew an illegal line")
        return np.where(illegal, WAIT, lines), faults

    def reseed(self, seed: Seed) -> None:
        super().reseed(seed)
        if hasattr(self.actor, "reseed"):
            self.actor.reseed(int(self.rng.integers(1 << 31)))
