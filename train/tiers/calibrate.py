"""Choosing three tiers from a run's checkpoints, by how they play."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from torch import nn

from doublecross.agents.names import load
from doublecross.agents.network.player import NetworkPlayer
from doublecross.agents.network.weights import Header
from doublecross.agents.player import Player
from doublecross.agents.sampling import Q_SCALE, Sampling
from doublecross.agents.solver import Solver
from doublecross.arena.habits import habits, judgement, positions_from_play, thrown_away
from doublecross.arena.match import Match, play_match
from doublecross.arena.memoriser import memorised
from doublecross.envs.board import Board

STEP = 0.7  # what each tier should score against the one below
# The most that medium may do of each. Where chains do not count, it is chosen by strength alone.
MEDIUM_HABITS = {"misses_box": 0.01, "needless_third_side": 0.02, "double_deals": 0.2}
ATTACK_SHARE = 5  # the memoriser plays one game in so many, from each seat
_AMPLE = 0.85  # a step this wide is wide enough
_FINALISTS = 4
_MEDIUM_TRIALS = 8
_JUDGED_OPEN = 0.55  # of the lines: about where the fight for control ends
_JUDGING_NODES = 20_000
_KEPT_WEIGHT = 3  # a game has several such positions, so a mistake in 100 costs about 0.03 of score
_GREEDS = (0, 1, 2, 4, 8, 16)
_HEATS = (1, 2, 3, 5)
_LAPSES = (0.05, 0.1, 0.15, 0.2, 0.3, 0.45)


@dataclass(frozen=True, eq=False)
class Candidate:
    """A checkpoint and a way to sample from it."""

    header: Header
    network: nn.Module
    sampling: Sampling

    def sampled(self, **settings: float) -> "Candidate":
        """Change its sampling. The settings suit the logits of a policy that plays its best."""
        plays = self.header.config.get("plays")
        if plays == "q_values":
            settings = {key: x if key == "lapse" else x * Q_SCALE for key, x in settings.items()}
        if plays == "sampling" and "temperature" in settings:
            settings["temperature"] += 1
        return replace(self, sampling=self.sampling.model_copy(update=settings))


class Matches:
    """Plays candidates and bots against each other, every match on a new seed of one stream."""

    def __init__(self, board: Board, games: int, seed: list[int], tick: Callable[[], None]) -> None:
        self.board = board
        self.games = games
        self.tick = tick
        self._seeds = np.random.SeedSequence(seed)
        self._solver = Solver(board, megabytes=16)

    def _player(self, who: Candidate | str) -> Player:
        (seed,) = self._seeds.spawn(1)
        if isinstance(who, str):
            return load(who, self.board, seed)
        return NetworkPlayer(self.board, who.network, who.sampling, seed)

    def match(
        self, a: Candidate | str, b: Candidate | str, times: int = 1, openings: Any = None
    ) -> Match:
        self.tick()
        return play_match(self._player(a), self._player(b), times * self.games, openings)

    def score(self, a: Candidate | str, b: Candidate | str, times: int = 1) -> float:
        return float(self.match(a, b, times).points.mean())

    def step_between(self, below: str, candidate: Candidate, above: Candidate) -> float:
        """The narrower of a candidate's two steps."""
        return min(self.score(candidate, below), self.score(above, candidate), _AMPLE)

    def memorised(self, target: Candidate, scout: Candidate) -> float:
        self.tick()
        (seed,) = self._seeds.spawn(1)
        players = self._player(target), self._player(scout.sampled(temperature=1))
        return memorised(*players, max(1, self.games // ATTACK_SHARE), seed)

    def against_rival(self, a: Candidate, b: Candidate) -> float:
        """Score one checkpoint against another. Without openings, they would repeat two games."""
        openings = np.random.default_rng(self._seeds.spawn(1)[0])
        return float(self.match(a, b, 2, openings).points.mean())

    def wins_kept(self, candidates: list[Candidate]) -> list[float]:
        """The share of the same won positions, from their own loose play, that each keeps won."""
        self.tick()
        rng = np.random.default_rng(self._seeds.spawn(1)[0])
        open_lines = max(1, round(_JUDGED_OPEN * self.board.move_count))
        loose = self._player(candidates[0].sampled(temperature=1))
        games = positions_from_play(loose, open_lines, 5 * self.games, rng)
        thrown = (
            thrown_away(self._player(c), games, self._solver, _JUDGING_NODES) for c in candidates
        )
        return [1 - float(lost.sum()) / max(1, len(lost)) for lost in thrown]

    def habits(self, match: Match) -> dict[str, float | None]:
        return habits(match, 0, self._solver)

    def judgement(self, match: Match) -> dict[str, float | None]:
        return judgement(match, 0, self._solver)


def choose_tiers(
    checkpoints: list[Candidate], matches: Matches, variety: float
) -> dict[str, Candidate]:
    """Return easy, medium and hard: the best that these checkpoints can supply."""
    # Against `greedy` the weak ones differ, and against the latest the strong ones. The held-out
    # bots have no say, so that scores against them stay fair.
    latest = checkpoints[-1]
    strength = {
        c: matches.score(c, "greedy") + matches.against_rival(c, latest) for c in checkpoints
    }
    ranked = sorted(checkpoints, key=strength.__getitem__)
    # Matches cannot see the gaps that rounds against a best response have closed.
    closed_gaps = latest.header.config.get("best_response", {}).get("rounds")
    finalists = list(dict.fromkeys([latest, *ranked[-_FINALISTS:]]))
    hard = (latest if closed_gaps else _champion(finalists, matches)).sampled(variety=variety)
    medium = _medium(hard, [c.sampled(variety=variety) for c in ranked], matches)

    careless = [medium.sampled(lapse=lapse) for lapse in _LAPSES]
    fits = [matches.step_between("random", candidate, medium) for candidate in careless]
    equals = [candidate for candidate, fit in zip(careless, fits, strict=True) if fit == max(fits)]
    return {"easy": equals[len(equals) // 2], "medium": medium, "hard": hard}


def _champion(finalists: list[Candidate], matches: Matches) -> Candidate:
    """Return the best by a round robin and by solved positions."""
    kept = matches.wins_kept(finalists)
    points = {
        c: _KEPT_WEIGHT * (len(finalists) - 1) * share
        for c, share in zip(finalists, kept, strict=True)
    }
    for a, b in itertools.combinations(finalists, 2):
        score = matches.against_rival(a, b)
        points[a] += score
        points[b] += 1 - score
    return max(finalists, key=points.__getitem__)


def _medium(hard: Candidate, ranked: list[Candidate], matches: Matches) -> Candidate:
    """Prefer hard's own weights if they make a full step, since one file then plays every tier."""

    def fits(trials: list[tuple[Candidate, float]]) -> dict[Candidate, float]:
        return {c: matches.step_between("careless", c, hard) - excess for c, excess in trials}

    if matches.board.classic:
        own = [_as_medium(hard, matches)]
    else:
        own = [(hard.sampled(temperature=heat), 0) for heat in _HEATS]
        # On a small board, logits can be so far apart that heat hardly weakens a network.
        own += [(hard.sampled(temperature=2, lapse=lapse), 0) for lapse in _LAPSES[:4]]
    fit = fits(own)
    if all(fit[c] < STEP or excess for c, excess in own):
        spread = np.unique(np.linspace(0, len(ranked) - 1, _MEDIUM_TRIALS).round().astype(int))
        fit |= fits([_as_medium(ranked[k], matches) for k in spread[::-1]])
    # `max` keeps the first of equals: so medium is as strong as its place allows.
    return max(fit, key=fit.__getitem__)


def _as_medium(checkpoint: Candidate, matches: Matches) -> tuple[Candidate, float]:
    """Return the checkpoint with the least greed that gives medium's habits, and any excess."""
    if not matches.board.classic:
        return checkpoint, 0
    for greed in _GREEDS:
        candidate = checkpoint.sampled(greed=greed)
        rates = matches.habits(matches.match(candidate, "greedy"))
        # Aim well inside the limits, so that they hold on other games too.
        excess = sum(max(0, (rates[key] or 0) - most / 2) for key, most in MEDIUM_HABITS.items())
        if not excess:
            break
    return candidate, excess
