"""Exporting a run as three tiers, each with a card measured on games that did not choose it."""

import copy
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from torch import nn

from doublecross.agents.checkpoints import checkpoints, weights_path
from doublecross.agents.names import TIERS
from doublecross.agents.network import Header, Weights, readable
from doublecross.core.errors import InputError
from doublecross.core.files import write_together
from doublecross.core.types import PathLike
from doublecross.train.tiers.calibrate import Candidate, Examiner, choose_tiers
from doublecross.train.tiers.cards import make_cards, shortfalls
from doublecross.train.tiers.onnx import to_onnx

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
    files: dict[Path, bytes | None] = {}
    for tier, candidate in chosen.items():
        on_progress("Writing")
        card = {"tier": tier, "games": games, "seed": seed, **cards[tier]}
        changes = {"kind": "tier", "sampling": candidate.sampling, "card": card, "state": None}
        header = headers[tier] = candidate.header.model_copy(update=changes)
        weights = Weights(header, candidate.network.state_dict())
        files[out / f"{tier}.safetensors"] = weights.to_bytes()
        files[out / f"{tier}.onnx"] = to_onnx(candidate.network, header) if onnx else None
    write_together(files)
    return Export(headers, shortfalls(cards, board.classic))


def _read(run: Path, network: nn.Module | None) -> list[Candidate]:
    if not run.exists():
        raise InputError(f"There is no run at {run}. Give the folder that `train` wrote.")
    candidates = []
    for path, weights in readable(checkpoints(run) or [weights_path(run)]):
        # Training may have left the user's network on a GPU. The ONNX example is on the CPU.
        filled = weights.fill(copy.deepcopy(network), path).cpu().eval()
        candidates.append(Candidate(weights.header, filled, weights.header.sampling))
    return candidates
