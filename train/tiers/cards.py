"""A tier's card: what it scores, and how it plays."""

import itertools
from typing import Any

import numpy as np

from doublecross.agents.names import LEVELS, TIERS
from doublecross.arena.field import ANCHOR
from doublecross.arena.match import wilson
from doublecross.arena.ratings import Ratings, results_of
from doublecross.train.tiers.calibrate import MEDIUM_HABITS, STEP, Candidate, Matches

BOTS = ("random", "careless", "greedy", "doublecross", "chainrule")
LEVEL_BOTS = ("careless", "greedy", "doublecross")


def make_cards(chosen: dict[str, Candidate], matches: Matches) -> dict[str, dict[str, Any]]:
    """Play the tiers, the levels and the bots, and sum it up for each tier and level."""
    names = [*reversed(TIERS), *BOTS, *LEVELS]
    pairs = [
        *itertools.combinations((*reversed(TIERS), *BOTS), 2),
        *zip(LEVELS, ("random", *LEVELS), strict=False),
        *itertools.product(LEVELS, LEVEL_BOTS),
        ("hard", LEVELS[-1]),  # the same player, which ties the two ladders together
    ]
    by_pair = {(a, b): matches.match(chosen.get(a, a), chosen.get(b, b)) for a, b in pairs}
    played = ((names.index(a), names.index(b), match) for (a, b), match in by_pair.items())
    ratings = Ratings(results_of(played), len(names))
    cards = {}
    for name, candidate in chosen.items():
        scores = {b: float(match.points.mean()) for (a, b), match in by_pair.items() if a == name}
        cards[name] = {
            "scores": {other: [s, *wilson(s, matches.games)] for other, s in scores.items()},
            "elo": np.round(ratings.gap(names.index(name), names.index(ANCHOR))).tolist(),
            "elo_zero": ANCHOR,
            **matches.habits(by_pair[name, "greedy"]),
            **matches.judgement(by_pair[name, "doublecross"]),
            "memorised": matches.memorised(candidate, scout=chosen["hard"]),
        }
    for tier in TIERS:
        gaps = {level: abs(cards[level]["elo"][0] - cards[tier]["elo"][0]) for level in LEVELS}
        cards[tier]["nearest_level"] = (
            LEVELS[-1] if tier == "hard" else min(gaps, key=gaps.__getitem__)
        )
    return cards


def shortfalls(cards: dict[str, dict[str, Any]], classic: bool) -> list[str]:
    """Say where the tiers are not what their names promise."""
    found = []
    for below, tier in itertools.pairwise(("random", *TIERS)):
        if (score := cards[tier]["scores"][below][0]) < STEP:
            found.append(f"{tier} scores only {score:.2f} against {below}; a step is {STEP}.")
    if classic:
        for habit, most in MEDIUM_HABITS.items():
            if (rate := cards["medium"][habit] or 0) > most:
                found.append(f"medium's {habit} is {rate:.0%}, above the limit of {most:.0%}.")
        if (deals := cards["hard"]["double_deals"]) is not None and deals < 0.5:
            found.append(f"hard does not keep control: it double-deals {deals:.0%} of the time.")
    return found


def level_shortfalls(cards: dict[str, dict[str, Any]]) -> list[str]:
    """Say which levels their cards do not show to be above the one below."""
    return [
        f"{level} has an Elo of {cards[level]['elo'][0]:z.0f}, and scores {score:.2f} against "
        f"{below}, which has {cards[below]['elo'][0]:z.0f}."
        for below, level in itertools.pairwise(LEVELS)
        if (score := cards[level]["scores"][below][0]) <= 0.5
        or cards[level]["elo"][0] <= cards[below]["elo"][0]
    ]
