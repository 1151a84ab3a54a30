"""Whether a player moves as its stated probabilities say. An exact figure rests on that."""

import numpy as np
from scipy.special import rel_entr

from doublecross.agents.player import Player, random_lines
from doublecross.core.checks import as_array
from doublecross.core.errors import InputError
from doublecross.core.types import Array
from doublecross.envs.rules import WAIT, Games

_PROBES = 40  # games
_SURPRISE = 11  # the log of the odds against a false alarm: about 30,000 to 1
_ROUNDING = 1e-6


def contradicts(observed: Array, expected: Array | float) -> bool:
    """Whether independent values from 0 to 1 are too far from their mean, by Chernoff's bound."""
    mean, due = np.mean(observed), np.clip(np.mean(expected), _ROUNDING, 1 - _ROUNDING)
    return bool(len(observed) * (rel_entr(mean, due) + rel_entr(1 - mean, 1 - due)) > _SURPRISE)


def stated_chances(player: Player, games: Games) -> Array:
    """[N, L] its probabilities, checked."""
    what = f"The probabilities of {player.name}"
    chances = as_array(what, player.probabilities(games), *games.drawn.shape)
    totals = np.where(games.drawn, 0, chances).sum(1)
    if not (chances.min() >= 0 and np.abs(totals - 1).max() < 1e-3):
        raise InputError(f"{what} must be 0 or more, and add up to 1 over the open lines.")
    return np.asarray(np.where(games.drawn, 0, chances) / totals[:, None])


def _probes(player: Player, seed: int) -> list[Games]:
    """The positions of some random games, a batch for each move."""
    rng = np.random.default_rng(seed)
    games, stages = Games.new(player.board, _PROBES), []
    while not games.over.any():
        stages.append(games.select(np.arange(_PROBES)))
        games.draw(random_lines(rng, games.drawn == 0))
    return stages


def ever_varies(player: Player, seed: int) -> bool:
    """Whether it makes two different moves when it is asked twice, along some random games."""
    return any((player.attempt(x)[0] != player.attempt(x)[0]).any() for x in _probes(player, seed))


def moves_as_stated(player: Player, seed: int) -> bool:
    """Ask for two moves in many positions.

    Neither may be one that it rules out. The chance of the first, and whether the two are the same,
    both have the sum of the squared probabilities as their mean.
    """
    stages = _probes(player, seed)
    chances = np.concatenate([stated_chances(player, games) for games in stages])
    first, second = (np.concatenate([player.attempt(x)[0] for x in stages]) for _ in range(2))
    chosen = np.take_along_axis(chances, np.stack([first, second], 1), 1).clip(max=1)
    due = (chances**2).sum(1)
    possible = chosen.all() and WAIT not in (*first, *second)
    return bool(possible) and not any(contradicts(x, due) for x in (chosen[:, 0], first == second))
