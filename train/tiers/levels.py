"""Ten levels from one network, in even steps of strength.

Heat blurs the network's finer judgements first, so it loses the fight for control before it opens
the wrong chain or forgets to double-deal. `caution` and `greed` keep a hot network from giving
boxes away, as a person of that strength would not. Only the lowest levels have lapses.
"""

import itertools
from collections.abc import Iterable

import numpy as np

from doublecross.agents.names import LEVELS
from doublecross.train.tiers.calibrate import Candidate, Matches

_SETTINGS = ("temperature", "caution", "greed", "lapse")
# Waypoints from the strongest to the weakest. Matches decide where the levels fall between them.
_CLASSIC_PATH = np.array(
    [
        (0, 0, 0, 0),
        (1, 0, 0, 0),
        (1.5, 0, 0, 0),
        (2, 1, 0, 0),
        (2.5, 3, 0, 0),
        (3, 6, 0, 0),
        (3, 8, 6, 0),
        (3, 8, 12, 0),
        (4, 8, 24, 0),
        (8, 16, 80, 0.03),
        (8, 16, 80, 0.08),
        (8, 16, 80, 0.16),
        (8, 16, 80, 0.28),
    ]
)
# Where chains do not count, a safe line or a capture is no better than any other.
_VARIANT_PATH = np.array(
    [
        (heat, 0, 0, lapse)
        for heat, lapse in zip(np.arange(9) / 2, np.arange(9) ** 2 / 128, strict=True)
    ]
)
_ROUNDS = 2
_GAMES = 3  # times the usual number, since every level below a step moves with its error
_LEAST_STEP = 0.05  # in log odds, so that noise cannot reverse the order
_SUREST = 0.98


def choose_levels(hard: Candidate, matches: Matches) -> dict[str, Candidate]:
    """Measure the steps along the path, space the levels evenly by them, and do so again."""

    def sampled(values: Iterable[float]) -> Candidate:
        rounded = (round(float(value), 3) for value in values)
        return hard.sampled(**dict(zip(_SETTINGS, rounded, strict=True)))

    # Heat may leave nothing of a network with small logits. Later waypoints then only add skill.
    top, *rest = _CLASSIC_PATH if matches.board.classic else _VARIANT_PATH
    path = [top]
    for waypoint in rest:
        if matches.score(sampled(path[-1]), sampled(waypoint), times=_GAMES) > 0.5:
            path.append(waypoint)
    if len(path) == 1:
        path.append(np.array([0, 0, 0, 1]))
    waypoints = np.arange(len(path))

    def at(place: float) -> Candidate:
        return sampled(np.interp(place, waypoints, column) for column in np.transpose(path))

    places = waypoints.astype(float)
    for _ in range(_ROUNDS + 2 * (len(path) < len(rest) / 2)):
        pairs = itertools.pairwise(map(at, places))
        scores = np.clip([matches.score(*pair, times=_GAMES) for pair in pairs], 0.5, _SUREST)
        steps = np.maximum(np.log(scores / (1 - scores)), _LEAST_STEP)
        below_top = np.append(0, steps.cumsum())
        places = np.interp(np.linspace(0, below_top[-1], len(LEVELS)), below_top, places)
    return dict(zip(LEVELS, [*map(at, places[:0:-1]), hard], strict=True))
