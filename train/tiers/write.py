"""Exporting tiers and levels, each with a card measured on games that did not choose it."""

import copy
import itertools
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any, Unpack

from torch import nn

from doublecross.agents.checkpoints import checkpoints, weights_path
from doublecross.agents.names import LEVELS, TIERS, shipped_tier
from doublecross.agents.network.custom import Networks
from doublecross.agents.network.weights import Header, Weights, read_weights, readable
from doublecross.agents.sampling import VARIETY
from doublecross.arena.match import games_on
from doublecross.core.errors import InputError, argument
from doublecross.core.files import Content, write_together
from doublecross.core.lock import refuse_to_replace
from doublecross.core.types import PathLike
from doublecross.envs.board import Board, Rules, make_board
from doublecross.train.config.loading import load_config
from doublecross.train.run.card import card_for
from doublecross.train.run.migrations import earlier_record
from doublecross.train.tiers import web as for_web
from doublecross.train.tiers.calibrate import Candidate, Matches, choose_tiers
from doublecross.train.tiers.cards import level_shortfalls, make_cards, shortfalls
from doublecross.train.tiers.levels import choose_levels
from doublecross.train.tiers.onnx import to_graph, with_header
from doublecross.train.tiers.vectors import VECTORS, make_vectors

_CHOOSING, _REPORTING = range(2)  # separate streams of seeds
_NAMES = (*reversed(TIERS), *LEVELS)  # hard first, so that it keeps the weights that others share
_FEWEST_GAMES = 50  # by default
_ORIGIN = ("learns_from", "trained_against", "not_repeatable")
_SUFFIXES = (".safetensors", ".onnx")
# A tier's header, as either kind of file holds it, or the start of the test vectors.
_EXPORTED = re.compile(rb'kind\\?": ?\\?"tier|^{"version": [0-9]+, "vectors"')


@dataclass(frozen=True)
class Export:
    """What `export` wrote: each file's header with its card, and any tier's shortfalls."""

    tiers: dict[str, Header]
    shortfalls: list[str]  # in words; empty if the run supplied three proper tiers
    levels: dict[str, Header] = field(default_factory=dict)
    level_shortfalls: list[str] = field(default_factory=list)  # empty if the ten levels rise
    kept: list[str] = field(default_factory=list)  # your own files, in the way of our page


def is_shipped(run: PathLike) -> bool:
    """Whether this is a shipped tier's name. A folder of that name comes first."""
    return str(run).strip().lower() in _NAMES and not Path(run).exists()


def export(
    run: PathLike,
    out: PathLike,
    *,
    games: int | None = None,
    seed: int = 0,
    force: bool = False,
    onnx: bool = True,
    web: bool = False,
    share: bool = False,
    variety: float | None = None,
    network: Networks = None,
    on_progress: Callable[[str], None] = lambda stage: None,
    board: str | Board | None = None,
    **rules: Unpack[Rules],
) -> Export:
    """Write three tiers and ten levels, each with a card of its measured strength and habits.

    Args:
        run: A run's folder or a checkpoint. A shipped tier's name gives all the shipped ones, as
            they are.
        out: The folder to write into.
        games: How many games each figure on a card rests on. By default 1000, or fewer beyond 5x5.
        seed: For the games that choose the tiers, and for the other games that measure them.
        force: Whether to replace what an earlier export wrote. No other file is ever replaced.
        onnx: Whether to write an ONNX file beside each tier.
        web: Whether to add the JavaScript module and its page.
        share: Whether to store each network once, and let the other files name that one.
        variety: For a run, the temperature of its tiers' openings, in place of 2.25.
        network: The class of the run's network, if it is a custom one.
        on_progress: Gets the name of each stage.
        board: With a shipped tier's name, the board whose tiers are wanted.
        **rules: With a shipped tier's name, the rules whose tiers are wanted.

    Raises:
        InputError: There is no such run, or a file exists and `force` is false.
    """
    out = Path(out).expanduser()
    if not (games is None or 10 <= games <= 100_000) or seed < 0:
        raise InputError(f"Give 10 to 100,000 games and a seed from 0, not {games} and {seed}.")
    if variety is not None and (is_shipped(run) or not 0 <= variety <= 1000):
        raise InputError("The variety is a number from 0 to 1000, and goes with a run of your own.")
    kept = for_web.users_own(out) if web else []
    for_the_web = for_web.module() | ({} if kept else for_web.page()) if web else {}
    paths = _replaceable(out, onnx)
    refuse_to_replace([*paths, *(out / name for name in for_the_web)], force)

    if is_shipped(run):
        chosen = _shipped(make_board(board or "5x5", **rules))
    elif board or rules:
        raise InputError(
            "A run has its own board. A board and rules go with a shipped tier's name."
        )
    else:
        candidates = _read(Path(run).expanduser(), network)
        if web and not candidates[-1].header.shape:
            raise InputError(
                "The JavaScript player runs only our own network, on the graph. Leave out "
                f"{argument('web', True)}."
            )
        out.mkdir(parents=True, exist_ok=True)
        variety = VARIETY if variety is None else variety
        chosen = _measured(candidates, games, seed, variety, on_progress)

    on_progress("Writing")
    files: dict[Path, Content | None] = dict.fromkeys(paths)
    contents = _tier_files(_listing_levels(chosen) if web else chosen, onnx, share)
    contents |= {VECTORS: make_vectors(chosen)}
    contents |= for_the_web
    write_together(files | {out / name: content for name, content in contents.items()})
    tiers, levels = ({name: chosen[name].header for name in names} for names in (TIERS, LEVELS))
    cards = {name: header.card or {} for name, header in (tiers | levels).items()}
    found = shortfalls(cards, tiers["hard"].variant.classic)
    return Export(tiers, found, levels, level_shortfalls(cards), kept)


def _replaceable(out: Path, onnx: bool) -> list[Path]:
    """Return the tiers and vectors of an earlier export. Refuse a user's file in their way."""
    names = [VECTORS, *(name + suffix for name in _NAMES for suffix in _SUFFIXES)]
    there = [out / name for name in names if (out / name).exists()]
    ours = [path for path in there if path.is_file() and _EXPORTED.search(path.read_bytes())]
    for path in there:
        if path not in ours and (onnx or path.suffix != ".onnx"):
            raise InputError(
                f"{path} was not written by an export. Move it, or use another folder."
            )
    return ours


def _shipped(board: Board) -> dict[str, Candidate]:
    networks: dict[int, nn.Module] = {}
    chosen = {}
    for name in _NAMES:
        weights = read_weights(path := shipped_tier(name, board))
        if (steps := weights.header.steps) not in networks:
            networks[steps] = weights.fill(None, path).eval()
        chosen[name] = Candidate(weights.header, networks[steps], weights.header.sampling)
    return chosen


def _read(run: Path, network: Networks) -> list[Candidate]:
    if not run.exists():
        raise InputError(
            f"There is no run at {run}. Give the folder that `train` wrote, or hard for our tiers."
        )
    candidates = []
    for path, weights in readable(checkpoints(run) or [weights_path(run)]):
        # Training may have left the user's network on a GPU. The ONNX example is on the CPU.
        filled = weights.fill(copy.deepcopy(network), path).cpu().eval()
        candidates.append(Candidate(weights.header, filled, weights.header.sampling))
    return candidates


def _measured(
    candidates: list[Candidate],
    games: int | None,
    seed: int,
    variety: float,
    on_progress: Callable[[str], None],
) -> dict[str, Candidate]:
    """Choose the tiers and the levels, and put a card in the header of each."""
    board = candidates[-1].header.variant
    games = games or max(_FEWEST_GAMES, games_on(board, 1000))

    def counting(stage: str) -> Callable[[], None]:
        numbers = itertools.count(1)
        return lambda: on_progress(f"{stage}: match {next(numbers)}")

    choosing = Matches(board, games // 5, [seed, _CHOOSING], counting("Choosing"))
    reporting = Matches(board, games, [seed, _REPORTING], counting("Measuring"))
    chosen = choose_tiers(candidates, choosing, variety)
    chosen |= choose_levels(chosen["hard"], choosing)
    cards = make_cards(chosen, reporting)
    origin = _origin(candidates[-1].header) | {"library_version": version("doublecross")}
    for name, candidate in chosen.items():
        card = {"tier": name, "games": games, "seed": seed, **cards[name], **origin}
        changes = {"kind": "tier", "sampling": candidate.sampling, "card": card, "state": None}
        chosen[name] = replace(candidate, header=candidate.header.model_copy(update=changes))
    return chosen


def _origin(header: Header) -> dict[str, Any]:
    """What a checkpoint's card says of its run. Those of earlier releases have only a config."""
    if header.card:
        return {key: x for key, x in header.card.items() if key in _ORIGIN}
    if "board" not in header.config:
        return {"learns_from": "It was trained elsewhere."}
    config = load_config(header.config)
    return card_for(config, config.algorithm, earlier_record(header.config))


def _listing_levels(chosen: dict[str, Candidate]) -> dict[str, Candidate]:
    """Put on hard's card the sampling of all that share its network, so that it can play as any."""
    hard = chosen["hard"]
    levels = {n: c.sampling.model_dump() for n, c in chosen.items() if c.network is hard.network}
    header = hard.header.model_copy(update={"card": (hard.header.card or {}) | {"levels": levels}})
    return chosen | {"hard": replace(hard, header=header)}


def _tier_files(chosen: dict[str, Candidate], onnx: bool, share: bool) -> dict[str, Content]:
    files: dict[str, Content] = {}
    homes: dict[nn.Module, str] = {}  # the first file with each network
    graphs: dict[nn.Module, bytes] = {}
    for name in _NAMES:
        header, network = chosen[name].header, chosen[name].network
        weights = Weights(header, network.state_dict())
        file = f"{name}.safetensors"
        home = homes.setdefault(network, file)
        files[file] = (weights.sharing(home) if share and home != file else weights).to_bytes()
        if onnx:
            if network not in graphs:
                graphs[network] = to_graph(network, header)
            files[f"{name}.onnx"] = with_header(graphs[network], header)
    return files
