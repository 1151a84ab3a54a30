"""One way to name a player: `NAME`, `NAME:key=value,...`, a path, or a user's own code."""

import os
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from doublecross.agents import bots
from doublecross.agents.acting import ActingPlayer, Actor
from doublecross.agents.checkpoints import weights_path
from doublecross.agents.external.entry import Entry
from doublecross.agents.external.players import ProgramPlayer, PythonPlayer
from doublecross.agents.perfect import Perfect
from doublecross.agents.player import Player, Seed
from doublecross.agents.solver.search import MAX_STRINGS
from doublecross.core.checks import shown
from doublecross.core.errors import InputError, one_of, suggest
from doublecross.core.settings import refuse_if_grouped, split_options
from doublecross.core.threads import importing
from doublecross.core.types import PathLike
from doublecross.envs.board import Board, Rules, make_board

if TYPE_CHECKING:
    from doublecross.agents.network.custom import Networks

BOTS: dict[str, type[Player]] = {
    "random": bots.RandomBot,
    "careless": bots.CarelessBot,
    "greedy": bots.GreedyBot,
    "doublecross": bots.DoublecrossBot,
    "chainrule": bots.ChainruleBot,
    "solver": bots.SolverBot,
}
TIERS = ("easy", "medium", "hard")
LEVELS = tuple(f"level{number}" for number in range(1, 11))
NAMES = (*BOTS, *TIERS, "master", "expert", *LEVELS)  # those that play on every board
_SCRIPTS = BOTS | {"perfect": Perfect}
_ALL_NAMES = (*NAMES, "perfect")
SHIPPED = Path(__file__).parent / "tiers"
_SMALL_BOARDS = ("2x2", "2x3", "3x2", "3x3")  # their tiers learnt from a best response
_OUTSIDERS = {"python": PythonPlayer, "program": ProgramPlayer, "entry": Entry}
MASTER = "hard", 64  # its network, and its visits
_FOR_NETWORKS = ("visits", "temperature", "greed", "lapse", "variety", "caution")
_OPTIONS = dict.fromkeys(_SCRIPTS, ()) | {
    "chainrule": ("horizon",),
    "solver": ("nodes", "exact_from"),
    "expert": ("nodes", "seconds", "network"),
}
_WHOLE = ("horizon", "nodes", "exact_from", "visits")
_RANGES = {
    "visits": (0, 4096),
    "temperature": (0, 1000),
    "greed": (0, 1000),
    "lapse": (0, 1),
    "variety": (0, 1000),
    "caution": (0, 1000),
    "horizon": (0, bots.MAX_HORIZON),
    "nodes": (1, 1e15),
    "exact_from": (0, MAX_STRINGS),
    "seconds": (0.001, 86_400),
}


class RulesWarning(UserWarning):
    """A network is playing under rules that it was not trained for."""


def runs_code(name: str) -> bool:
    """Whether loading this name would run the user's code. A file may not ask for that."""
    kind, colon, _ = name.partition(":")
    return bool(colon) and kind.strip().lower() in _OUTSIDERS


def is_entry(name: str) -> bool:
    return name.lower().startswith("entry:")


def _is_path(text: str) -> bool:
    return os.path.exists(os.path.expanduser(text))


def split_name(name: PathLike) -> tuple[str, dict[str, str]]:
    """Return a name's head, in lower case if it is one of ours, and its options."""
    text = str(name).strip()
    head, options = (text, {}) if _is_path(text) else split_options(text)
    if isinstance(name, str) and head.lower() in _ALL_NAMES:
        head = head.lower()
    elif not isinstance(name, str) and head in _ALL_NAMES:
        head = f"./{head}"
    return head, {key.lower(): value for key, value in options.items()}


def _numbers(name: str, options: dict[str, str]) -> dict[str, float]:
    numbers = {}
    for key, text in options.items():
        try:
            numbers[key] = float(text)
        except ValueError:
            numbers[key] = -1
        if key in _WHOLE:
            refuse_if_grouped(text)
        least, most = _RANGES[key]
        if not least <= numbers[key] <= most:
            raise InputError(f"In {name!r}, {key} must be a number from {least:g} to {most:g}.")
        if key == "visits" and numbers[key] % 1:
            raise InputError(f"In {name!r}, visits must be a whole number.")
    return numbers


def shipped_tier(tier: str, board: Board) -> Path:
    """Return the shipped file for this board's rules."""
    folder = "-".join(board.rule_changes or ["classic"]) + "-3x3" * (board.name in _SMALL_BOARDS)
    return SHIPPED / folder / f"{tier}.safetensors"


def network_path(source: str, board: Board) -> Path:
    """Return the file or run folder that a tier's name or a path stands for."""
    return shipped_tier(source, board) if source in TIERS + LEVELS else Path(source).expanduser()


def trained_board(name: PathLike) -> Board | None:
    """Return the board that a path's network was trained on; None for any other player."""
    head, _ = split_name(name)
    if runs_code(str(name)) or head in _ALL_NAMES or not _is_path(head):
        return None
    with importing:
        from doublecross.agents.network import weights

    return weights.latest_header(Path(head).expanduser()).variant


def load(
    name: PathLike,
    board: str | Board | None = None,
    seed: Seed = None,
    *,
    network: "Networks" = None,
    move_seconds: float = 10,
    **rules: Unpack[Rules],
) -> Player:
    """Return the named player.

    Args:
        name: A bot, a tier, a level, `master`, `expert`, a path or your own code, with any options
            after a colon.
        board: By default, the one that a file was trained on, and otherwise 5x5.
        seed: For the player's own randomness.
        network: For the file of a custom network: its class, that class's name, or a module to take
            the weights.
        move_seconds: The time that your own player has for a move.
        **rules: `misere`, `extra_turn` and `start`, as for `make_board`.

    Raises:
        InputError: The name or an option is unknown, or the file is damaged or too new.
    """
    if not isinstance(name, str | os.PathLike):
        raise InputError(f"A player is named by a text or a path, not by {shown(name)}.")
    board = make_board(board or trained_board(name) or "5x5", **rules)
    if isinstance(name, str) and runs_code(name):
        kind, _, target = name.partition(":")
        player: Player = _OUTSIDERS[kind.strip().lower()](board, target, seed, move_seconds)
    else:
        head, options = split_name(name)
        if head not in _ALL_NAMES and not _is_path(head):
            stray = head.lower() in ("true", "false")
            advice = "A flag takes no value: leave it out." if stray else suggest(head, _ALL_NAMES)
            raise InputError(f"{head!r} is neither a player nor a path. {advice}")
        allowed = _OPTIONS.get(head, _FOR_NETWORKS)
        for key in options:
            if not allowed:
                raise InputError(f"{head} takes no options, so leave out {key!r}.")
            one_of(f"option of {head}", key, allowed)
        source = options.pop("network", "hard") if head == "expert" else head
        numbers = _numbers(str(name), options)
        if head == "master":
            source, numbers = MASTER[0], {"visits": MASTER[1], **numbers}
        if head in _SCRIPTS:
            player = _SCRIPTS[head](
                board, seed, **{key: int(value) for key, value in numbers.items()}
            )
        else:
            player = _load_network(head == "expert", source, board, seed, network, numbers)
    player.name = str(name).strip()
    return player


def as_player(
    who: PathLike | Player | Actor, board: Board, layout: str = "flat", **options: Any
) -> Player:
    """Return a player for a name, a player, or any object with `act`. `options` are for `load`."""
    if isinstance(who, Player):
        who.check_board(board)
        return who
    if isinstance(who, Actor):
        return ActingPlayer(who, board, layout)
    return load(who, board, **options)


def _load_network(
    expert: bool,
    source: str,
    board: Board,
    seed: Seed,
    network: "Networks",
    options: dict[str, float],
) -> Player:
    with importing:  # torch takes seconds, and the bots and the solver do without it
        from doublecross.agents.network import player as players
        from doublecross.agents.network import weights as files
        from doublecross.agents.search.expert import Expert
        from doublecross.agents.search.player import SearchPlayer

    path = network_path(source, board)
    weights = files.read_weights(weights_path(path))
    trained = weights.header.variant
    if (trained.misere, trained.extra_turn) != (board.misere, board.extra_turn):
        message = f"{source} was trained for {trained}, so it may play badly on {board}."
        warnings.warn(message, RulesWarning, stacklevel=3)
    network = weights.fill(network, path, board).eval()
    visits = int(options.pop("visits", 0))
    player: Player
    if expert:
        player = Expert(board, network, seed, options.get("nodes"), options.get("seconds"))
    else:
        sampling = weights.header.sampling.model_copy(update=options)
        player = (
            SearchPlayer(board, network, sampling, visits, seed)
            if visits
            else players.NetworkPlayer(board, network, sampling, seed)
        )
    player.sources = {source: weights.digest()}
    return player
