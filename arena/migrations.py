"""Brings the files of an earlier release's tournament up to date."""

import re
from pathlib import Path
from typing import Any

from doublecross.agents.migrations import current_names
from doublecross.agents.names import is_entry
from doublecross.core.files import read_bytes


def current_header(header: dict[str, Any], version: int) -> dict[str, Any]:
    config = header["config"] | {"players": current_names(header["config"]["players"])}
    names = [current_names(name.strip()) for name in header["entrants"]]
    sources = header.get("sources") or [{}] * len(names)  # release 0.1.0 kept none
    # Before version 3, an entry's sources were its top files, by their whole paths.
    sources = [
        {Path(file).name if version < 3 and is_entry(name) else file: x for file, x in own.items()}
        for name, own in zip(names, sources, strict=False)
    ]
    return {"config": config, "entrants": names, "sources": sources}


def stored_opening(games: Path) -> int:
    """Before records had `opening`, a tournament stated it only in the results beside its games."""
    results = games.with_name("results.json")
    if games.name != "games.jsonl" or not results.is_file():
        return 0
    found = re.search(rb'"opening": ([0-9]{1,4})', read_bytes(results, 1 << 28))
    return int(found[1]) if found else 0
