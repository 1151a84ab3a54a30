"""A mixture of players, which draws one of them for each game."""

import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from doublecross.agents.acting import Actor
from doublecross.agents.names import as_player
from doublecross.agents.player import Player, Seed
from doublecross.core.checks import as_number
from doublecross.core.errors import InputError
from doublecross.core.types import Array, PathLike
from doublecross.envs.board import Board, Rules, make_board
from doublecross.envs.rules import WAIT, Games

if TYPE_CHECKING:
    from doublecross.agents.network.custom import Networks

Member = PathLike | Player | Actor
Members = Mapping[Member, float] | Iterable[Member]
_REMEMBERED = 4096  # unfinished games


def weighed(members: Members) -> tuple[list[Member], Array]:
    """Return some players and their weights. Those of a list have 1 each."""
    if isinstance(members, str) or not isinstance(members, Iterable):
        raise InputError("Give the players as a list, or as a mapping from each to its weight.")
    listed = list(members)
    weights = members.values() if isinstance(members, Mapping) else [1] * len(listed)
    return listed, np.array([as_number("A weight", weight) for weight in weights], float)


class Mixture(Player):
    """A player that draws one of its members for each game, and plays all of that game as it does.

    Matches, environments and training tell it which game is which. If you call `choose` or `act`
    yourself, it knows a game by the lines that were drawn after its last move there.

    Args:
        members: A mapping from names or players to their weights, or a list of equal ones.
        board: By default, that of the first loaded member, and otherwise 5x5.
        seed: For the draw, and for the members' own randomness.
        network: The class of any custom networks among the members.
        **rules: `misere`, `extra_turn` and `start`, as for `make_board`.
    """

    def __init__(
        self,
        members: Members,
        board: str | Board | None = None,
        seed: Seed = None,
        *,
        network: "Networks" = None,
        **rules: Unpack[Rules],
    ) -> None:
        listed, weights = weighed(members)
        if not (len(weights) and weights.min() >= 0 and 0 < weights.sum() < np.inf):
            raise InputError("A mixture needs weights of 0 or more, and one that is above 0.")
        loaded = (who.board for who in listed if isinstance(who, Player))
        board = make_board(board or next(loaded, "5x5"), **rules)
        self.members: list[Player] = []
        self._loaded, shares = [], []
        for who, weight in zip(listed, weights / weights.sum(), strict=True):
            player = as_player(who, board, network=network)
            self._loaded += [player] * isinstance(who, str | os.PathLike)
            self.members += player.members if isinstance(player, Mixture) else [player]
            shares += list(weight * player.weights) if isinstance(player, Mixture) else [weight]
        self.weights: Array = np.array(shares)
        super().__init__(board)
        self.reseed(seed)
        self.name = f"mixture of {' and '.join(member.name for member in self.members)}"
        self.games_at_once = min(member.games_at_once for member in self.members)
        self.sources = {k: v for member in self.members for k, v in member.sources.items()}
        self.sources |= {"its weights": str(self.weights.round(6).tolist())}

    @property
    def rng(self) -> np.random.Generator:
        """The random numbers that it shares with its members."""
        return self._rng

    @rng.setter
    def rng(self, rng: np.random.Generator) -> None:
        self._rng = rng
        for member in self.members:
            member.rng = rng

    def reseed(self, seed: Seed) -> None:
        super().reseed(seed)
        for member in self.members:
            member.reseed(int(self.rng.integers(1 << 63)))
        self._held: Array | None = None
        self._moves: Array | None = None
        self._seen = np.zeros((0, self.board.line_count), np.float32), np.zeros(0, np.int64)

    def new_states(self, count: int) -> Array:
        return self.rng.choice(len(self.members), count, p=self.weights)

    def set_states(self, states: Array) -> None:
        self._held = states

    def follow(self, moves: Array) -> None:
        self._moves = moves

    def choose(self, games: Games) -> Array:
        return self._play(games, lambda member, theirs: (member.choose(theirs), {}))[0]

    def attempt(self, games: Games) -> tuple[Array, dict[int, str]]:
        return self._play(games, lambda member, theirs: member.attempt(theirs))

    def _play(self, games: Games, ask: Any) -> tuple[Array, dict[int, str]]:
        self.check(games)
        held, moves, self._held, self._moves = self._held, self._moves, None, None
        states = self._recognise(games) if held is None else held
        lines, faults = np.full(len(games), WAIT), dict[int, str]()
        for member in np.unique(states):
            (which,) = (states == member).nonzero()
            if moves is not None:
                self.members[member].follow(moves[which])
            lines[which], failed = ask(self.members[member], games.select(which))
            faults |= {int(which[game]): reason for game, reason in failed.items()}
        if held is None:
            after = games.drawn | (lines[:, None] == np.arange(self.board.line_count))
            drawn, earlier = self._seen
            self._seen = (
                np.vstack([drawn, after])[-_REMEMBERED:],
                np.append(earlier, states)[-_REMEMBERED:],
            )
        return lines, faults

    def _recognise(self, games: Games) -> Array:
        """Each game goes on from the fullest position, among those that it left, that fits it."""
        drawn, earlier = self._seen
        states = self.new_states(len(games))
        fits = np.where((games.drawn == 0) @ drawn.T, 0, drawn.sum(1))
        free = np.ones(len(drawn), bool)
        for game in np.argsort(fits.astype(bool).sum(1), kind="stable"):
            if (sizes := fits[game] * free).any():
                states[game], free[sizes.argmax()] = earlier[sizes.argmax()], False
        self._seen = drawn[free], earlier[free]
        return states

    def close(self) -> None:
        for player in self._loaded:
            player.close()
