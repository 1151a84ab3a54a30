"""Brings the header of an earlier release's journal up to date."""

from pathlib import Path
from typing import Any

from doublecross.agents.migrations import current_names
from doublecross.agents.names import is_entry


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
