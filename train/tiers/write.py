"""Exporting a run as three tiers, each with a card measured on games that did not choose it."""

import copy
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from torch import nn

from doublecross.agents.checkpoints import DamagedCheckpointWarning, checkpoints, weights_path
from doublecross.agents.names import TIERS
from doublecross.agents.network import Header, Weights, read_weights, write_weights
from doublecross.core.errors import InputError
from doublecross.core.files import NewerFormatError
from doublecross.core.types import PathLike
from doublecross.train.tiers.calibrate import Candidate, Examiner, choose_tiers
from doublecross.train.tiers.cards import make_cards, shortfalls
from doublecross.train.tiers.onnx import write_onnx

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
    out = Path(out).expanduser()
    suffixes = (".safetensors", ".onnx")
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
    cards = make_cards(chosen, reporting)
    headers = {}
    for tier, candidate in chosen.items():
        on_progress("Writing")
        card = {"tier": tier, "games": games, "seed": seed, **cards[tier]}
        changes = {"kind": "tier", "sampling": candidate.sampling, "card": card, "state": None}
        header = headers[tier] = candidate.header.model_copy(update=changes)
        write_weights(out / f"{tier}.safetensors", Weights(header, candidate.network.state_dict()))
        (out / f"{tier}.onnx").unlink(missing_ok=True)
        if onnx:
            write_onnx(out / f"{tier}.onnx", candidate.network, header)
    return Export(headers, shortfalls(cards, board.classic))


def _read(run: Path, network: nn.Module | None) -> list[Candidate]:
    if not run.exists():
        raise InputError(f"There is no run at {run}. Give the folder that `train` wrote.")
    paths = checkpoints(run) or [weights_path(run)]
    candidates = list[Candidate]()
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
