"""Who is in a tournament, and under what names."""

import contextlib
import itertools
import os
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from doublecross.agents.acting import Actor
from doublecross.agents.checkpoints import checkpoints
from doublecross.agents.external.entry import AGENT, Entry, is_clutter
from doublecross.agents.names import (
    NAMES,
    as_player,
    is_entry,
    runs_code,
    split_name,
    trained_board,
)
from doublecross.agents.player import Player
from doublecross.arena.config import MAX_PLAYERS, TournamentConfig
from doublecross.arena.series import checkpoint_players
from doublecross.core.checks import as_whole, shown
from doublecross.core.errors import InputError
from doublecross.core.shell import printable
from doublecross.core.types import PathLike
from doublecross.envs.board import Board, Rules, make_board

if TYPE_CHECKING:
    from doublecross.agents.network.custom import Networks

Contender = PathLike | Player | Actor
_ENTRY = "entry:"
Contenders = Iterable[Contender] | Mapping[str, Contender]


def enlist(players: Contenders) -> list[tuple[str, str | Player | Actor]]:
    """Return each player with its name: the one that a mapping gives, or else its own."""
    listed = list(players.values() if isinstance(players, Mapping) else _listed(players))
    for who in listed:
        if not isinstance(who, str | os.PathLike | Player | Actor):
            raise InputError(
                f"A player is a name, a path, a Player or an object with act, not {shown(who)}."
            )
    sources = [split_name(who)[0] if isinstance(who, os.PathLike) else who for who in listed]
    names = list(players if isinstance(players, Mapping) else map(_own_name, sources))
    return list(zip(names, sources, strict=True))


@contextlib.contextmanager
def entered(
    who: Contender,
    board: str | Board | None,
    seed: int,
    network: "Networks",
    **rules: Unpack[Rules],
) -> Iterator[Player]:
    """Make one player ready to be judged, by default on its own board. A name's is closed after."""
    ((_, source),) = enlist([who])
    own = trained_board(source) if isinstance(source, str) else getattr(source, "board", None)
    board = make_board(board or own or "5x5", **rules)
    player = as_player(source, board, network=network)
    with contextlib.closing(player) if isinstance(source, str) else contextlib.nullcontext():
        if isinstance(player, Entry) and player.error:
            raise InputError(f"{player.name} cannot start. {player.error}")
        player.reseed(as_whole("seed", seed))
        yield player


def entries_in(folder: PathLike) -> list[str]:
    """Name a player for each sub-folder, or for the folder itself if it holds an `agent.py`."""
    path = Path(folder).expanduser()
    if not path.is_dir():
        raise InputError(
            f"There is no folder {folder}. It should hold NAME/{AGENT} for each entry."
        )
    inner = sorted(x for x in path.iterdir() if not is_clutter(x.name) or (x / AGENT).is_file())
    if any(each.name.lower() == AGENT for each in inner):
        inner = [path]
    if not (found := [each for each in inner if each.is_dir()]):
        raise InputError(f"{folder} has no entries. It should hold NAME/{AGENT} for each.")
    for each in inner:
        if each.suffix.lower() in (".zip", ".py") and not {each, each.with_suffix("")} & {*found}:
            warnings.warn(printable(f"{each} is left out: an entry is a folder."), stacklevel=2)
    # A player's name is stripped, and a slash keeps the spaces that end a folder's.
    return [f"{_ENTRY}{each}" + "/" * each.name[-1:].isspace() for each in found]


def _listed(players: Any) -> Iterable[Any]:
    if isinstance(players, str) or not isinstance(players, Iterable):
        raise InputError("Give the players as a list, such as ['hard', 'greedy'], or by name.")
    return players


def _own_name(who: str | Player | Actor) -> str:
    if isinstance(who, str):
        return who
    named = isinstance(who, Player) and who.name != Player.name
    return who.name if named else type(who).__name__  # type: ignore[union-attr]


def find_entrants(
    config: TournamentConfig, sources: Sequence[str | Player | Actor]
) -> tuple[dict[str, str | Player | Actor], int]:
    """Return who plays under each shown name, and how many the first player stands for."""
    entrants: dict[str, str | Player | Actor] = {}
    challengers = 0
    for name, source in zip(config.players, sources, strict=True):
        for label, who in _entries(name, source, config.checkpoints):
            spellings = itertools.chain([label], (f"{label} #{k}" for k in itertools.count(2)))
            unused = next(spelling for spelling in spellings if spelling not in entrants)
            entrants[unused] = who
        challengers = challengers or len(entrants)
    if not 2 <= len(entrants) <= MAX_PLAYERS:
        raise InputError(f"A tournament takes 2 to {MAX_PLAYERS} players, not {len(entrants)}.")
    if config.gauntlet and challengers == len(entrants):
        raise InputError("A gauntlet needs opponents after the first player. Name one or more.")
    return entrants, challengers


def _entries(
    name: str, source: str | Player | Actor, every_checkpoint: bool
) -> Sequence[tuple[str, str | Player | Actor]]:
    if not isinstance(source, str):
        return [(name, source)]
    if name == source and is_entry(source):
        return [(printable(Path(source[len(_ENTRY) :]).resolve().name), source)]
    head = split_name(source)[0]
    found = [] if runs_code(source) or head in NAMES else checkpoints(Path(head).expanduser())
    if not found:
        return [(name, source)]
    options = source.strip().removeprefix(head)
    if not every_checkpoint:
        return [(name, f"{found[-1]}{options}")]
    return [(f"{name}@{steps}", player) for steps, player in checkpoint_players(source).items()]


def short_names(names: Sequence[str]) -> dict[str, str]:
    """Return each name for a table: of a path, the shortest ending that no other name has."""
    endings = {name: _endings(name) for name in names}
    short = {}
    for name, own in endings.items():
        taken = {ending for other in names if other != name for ending in endings[other]}
        free = (end for end in own if end not in taken and not _passes_for_ours(end))
        short[name] = next(free, name)
    return short


def _endings(name: str) -> list[str]:
    """The name after each of its slashes, the shortest first, and then all of it."""
    is_path = not (runs_code(name) or _passes_for_ours(name))
    slashes = re.finditer(r"[/\\](?=[^/\\:@ ])", name) if is_path else ()
    return [name, *(name[slash.end() :] for slash in slashes)][::-1]


def _passes_for_ours(name: str) -> bool:
    return re.split(":| #", name)[0].strip().lower() in NAMES
