"""Exporting a run as three tiers, each with a card measured on games that did not choose it."""

import copy
import itertools
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from torch import nn

from doublecross.agents.names import TIERS
from doublecross.agents.weights import (
    Header,
    Weights,
    checkpoints,
    read_weights,
    weights_path,
    write_weights,
)
from doublecross.arena.match import wilson
from doublecross.arena.ratings import rate, results_of
from doublecross.envs.errors import InputError
from doublecross.envs.files import NewerFormatError, PathLike
from doublecross.train.calibrate import MEDIUM_HABITS, STEP, Candidate, Examiner, choose_tiers
from doublecross.train.folder import DamagedCheckpointWarning
from doublecross.train.onnx_export import write_onnx

BOTS = ("random", "careless", "greedy", "doublecross", "chainrule")
_CHOOSING, _REPORTING = range(2)  # separate streams of seeds


@dataclass(frozen=True)
class Export:
    tiers: dict[str, Header]
    shortfalls: list[str]  # in words; empty if the run supplied three proper tiers


def export(
    run: PathLike,
    out: PathLike,
    *,
    games: int = 1000,
    seed: int = 0,
    force: bool = False,
    onnx: bool = True,
    network: nn.Module | None = None,
    on_progress: Callable[[str], None] = lambda stage: None,
) -> Export:
    """Write easy, medium and hard into `out`. Each figure on a card rests on `games` games."""
    out, suffixes = Path(out).expanduser(), (".safetensors", ".onnx")
    if not 10 <= games <= 100_000 or seed < 0:
        raise InputError(f"Give 10 to 100,000 games and a seed from 0, not {games} and {seed}.")
    taken = [path for t in TIERS for s in suffixes if (path := out / f"{t}{s}").exists()]
    if taken and not force:
        raise InputError(f"{taken[0]} exists. Choose another folder, or replace it with --force.")
    candidates = _read(Path(run).expanduser(), network)
    board = candidates[-1].header.variant
    out.mkdir(parents=True, exist_ok=True)

    choosing = Examiner(board, games // 5, [seed, _CHOOSING], lambda: on_progress("Choosing"))
    reporting = Examiner(board, games, [seed, _REPORTING], lambda: on_progress("Measuring"))
    chosen = choose_tiers(candidates, choosing)
    cards, headers = _cards(chosen, reporting), {}
    for tier, candidate in chosen.items():
        on_progress("Writing")
        card = {"tier": tier, "games": games, "seed": seed, **cards[tier]}
        changes = {"kind": "tier", "sampling": candidate.sampling, "card": card, "state": None}
        header = headers[tier] = candidate.header.model_copy(update=changes)
        write_weights(out / f"{tier}.safetensors", Weights(header, candidate.network.state_dict()))
        (out / f"{tier}.onnx").unlink(missing_ok=True)
        if onnx:
            write_onnx(out / f"{tier}.onnx", candidate.network, header)
    return Export(headers, _shortfalls(cards, board.classic))


def _read(run: Path, network: nn.Module | None) -> list[Candidate]:
    if not run.exists():
        raise InputError(f"There is no run at {run}. Give the folder that `train` wrote.")
    paths, candidates = checkpoints(run) or [weights_path(run)], list[Candidate]()
    for path in paths:
        try:
            weights = read_weights(path)
        except InputError as error:
            if isinstance(error, NewerFormatError) or (path == paths[-1] and not candidates):
                raise
            warnings.warn(f"Skipped: {error}", DamagedCheckpointWarning, stacklevel=3)
            continue
        filled = weights.fill(copy.deepcopy(network), path).eval()
        candidates.append(Candidate(weights.header, filled, weights.header.sampling))
    return candidates


def _cards(chosen: dict[str, Candidate], examiner: Examiner) -> dict[str, dict[str, Any]]:
    """Play a round robin of the tiers and the bots, and sum it up for each tier."""
    names = [*reversed(TIERS), *BOTS]
    pairs = list(itertools.combinations(range(len(names)), 2))
    field = [chosen.get(name, name) for name in names]
    matches = {(a, b): examiner.match(field[a], field[b]) for a, b in pairs}
    ratings = rate(results_of((a, b, match) for (a, b), match in matches.items()), len(names))
    zero = ratings.players[names.index("random")].elo
    cards = {}
    for a, tier in enumerate(names[: len(TIERS)]):
        scores = {names[b]: float(matches[a, b].points.mean()) for b in range(a + 1, len(names))}
        cards[tier] = {
            "scores": {name: [s, *wilson(s, examiner.games)] for name, s in scores.items()},
            "elo": np.subtract(ratings.players[a], zero).round().tolist(),
            **examiner.habits(matches[a, names.index("greedy")]),
        }
    return cards


def _shortfalls(cards: dict[str, dict[str, Any]], classic: bool) -> list[str]:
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
