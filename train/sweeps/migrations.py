"""Resuming a sweep of version 1, when the defaults and some keys' spellings were others."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from doublecross.train.config.migrations import current_key
from doublecross.train.sweeps.axes import Axis


def current_axes(axes: Sequence[Axis], stored: Sequence[str]) -> list[Axis]:
    """The sweep's folders and its players keep the spelling of each key that is `stored`."""
    labels = {current_key(key): key for key, _, _ in (text.partition("=") for text in stored)}
    return [replace(axis, stored_as=labels.get(axis.key, "")) for axis in axes]


def stored_config(sweep: Path, setting: str) -> Path | None:
    """The config of a setting's first seed or, for a new setting, of another's."""
    runs = sweep / "runs"
    found = [*(runs / setting).glob("seed-*/config.yaml")] or runs.glob("*/seed-*/config.yaml")
    return min(found, key=lambda path: (len(path.parent.name), path.parent.name), default=None)
