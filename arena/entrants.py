"""Who is in a tournament, and under what names."""

import itertools
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from doublecross.agents.acting import Actor
from doublecross.agents.checkpoints import checkpoint_steps, checkpoints
from doublecross.agents.names import NAMES, runs_code, split_name
from doublecross.agents.player import Player
from doublecross.arena.config import MAX_PLAYERS, TournamentConfig
from doublecross.core.checks import shown
from doublecross.core.errors import InputError
from doublecross.core.types import PathLike

Contender = PathLike | Player | Actor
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
    head = split_name(source)[0]
    found = [] if runs_code(source) or head in NAMES else checkpoints(Path(head).expanduser())
    if not found:
        return [(name, source)]
    options = source.strip().removeprefix(head)
    if not every_checkpoint:
        return [(name, f"{found[-1]}{options}")]
    from doublecross.agents.network import readable  # this loads torch

    return [(f"{name}@{checkpoint_steps(path)}", f"{path}{options}") for path, _ in readable(found)]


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
