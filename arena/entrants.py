"""Who is in a tournament, and under what names."""

import itertools
import re
from collections.abc import Sequence
from pathlib import Path

from doublecross.agents.checkpoints import checkpoint_steps, checkpoints
from doublecross.agents.names import NAMES, runs_code, split_name
from doublecross.arena.config import MAX_PLAYERS, TournamentConfig
from doublecross.core.errors import InputError


def find_entrants(config: TournamentConfig) -> tuple[dict[str, str], int]:
    """Return what to load under each shown name, and how many the first player stands for."""
    entrants: dict[str, str] = {}
    challengers = 0
    for name in config.players:
        for shown, source in _entries(name, config.checkpoints):
            spellings = itertools.chain([shown], (f"{shown} #{k}" for k in itertools.count(2)))
            unused = next(spelling for spelling in spellings if spelling not in entrants)
            entrants[unused] = source
        challengers = challengers or len(entrants)
    if not 2 <= len(entrants) <= MAX_PLAYERS:
        raise InputError(f"A tournament takes 2 to {MAX_PLAYERS} players, not {len(entrants)}.")
    if config.gauntlet and challengers == len(entrants):
        raise InputError("A gauntlet needs opponents after the first player. Name one or more.")
    return entrants, challengers


def _entries(name: str, every_checkpoint: bool) -> list[tuple[str, str]]:
    head = split_name(name)[0]
    found = [] if runs_code(name) or head in NAMES else checkpoints(Path(head).expanduser())
    if not found:
        return [(name, name)]
    options = name.strip().removeprefix(head)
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
