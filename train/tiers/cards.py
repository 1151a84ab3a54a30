"""A tier's card: what it scores, and how it plays."""

import itertools
from typing import Any

import numpy as np

from doublecross.agents.names import TIERS
from doublecross.arena.match import wilson
from doublecross.arena.ratings import rate, results_of
from doublecross.train.tiers.calibrate import MEDIUM_HABITS, STEP, Candidate, Examiner

BOTS = ("random", "careless", "greedy", "doublecross", "chainrule")


def make_cards(chosen: dict[str, Candidate], examiner: Examiner) -> dict[str, dict[str, Any]]:
    """Play a round robin of the tiers and the bots, and sum it up for each tier."""
    names = [*reversed(TIERS), *BOTS]
    pairs = list(itertools.combinations(range(len(names)), 2))
    field = [chosen.get(name, name) for name in names]
    matches = {(a, b): examiner.match(field[a], field[b]) for a, b in pairs}
    ratings = rate(results_of((a, b, match) for (a, b), match in matches.items()), len(names))
    cards = {}
    for a, tier in enumerate(names[: len(TIERS)]):
        scores = {names[b]: float(matches[a, b].points.mean()) for b in range(a + 1, len(names))}
        cards[tier] = {
            "scores": {name: [s, *wilson(s, examiner.games)] for name, s in scores.items()},
            "elo": np.round(ratings.gap(a, names.index("random"))).tolist(),
            **examiner.habits(matches[a, names.index("greedy")]),
        }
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
