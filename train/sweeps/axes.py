"""What varies in a sweep: a key, with its values or its range."""

import json
import math
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from doublecross.core.checks import shown
from doublecross.core.errors import InputError, argument
from doublecross.core.settings import parse_yaml, plain_path, typed

TOGETHER = "keys"  # the name of an axis whose values are mappings, each of which sets several keys
Vary = Iterable[str] | Mapping[str, Any]


@dataclass(frozen=True)
class Axis:
    key: str
    values: tuple[str, ...]  # as they stand in an override; of a range, its two ends
    is_range: bool = False
    stored_as: str = ""  # the key's spelling in a sweep that is being resumed

    @property
    def label(self) -> str:
        """What the sweep's folders and reports call the key."""
        return self.stored_as or self.key

    def overrides(self, value: str) -> dict[str, str]:
        """Return the keys that one of its values sets."""
        if self.key != TOGETHER:
            return {self.key: value}
        if not isinstance(keys := parse_yaml(value, shown(value)), dict):
            raise InputError(f"Write each value like {{algorithm: ppo}}, not {shown(value)}.")
        return {
            key: x if isinstance(x, str) and x.lower() != "none" else json.dumps(x)
            for key, x in keys.items()
        }

    def __str__(self) -> str:
        return f"{self.label}={('..' if self.is_range else ',').join(self.values)}"


def read_axes(vary: Vary) -> list[Axis]:
    """Read texts like `key=a,b`, `key=low..high` and `{k: a},{k: b}`, or a mapping to values."""
    if isinstance(vary, Mapping):
        vary = [f"{key}={_spelt(values)}" for key, values in vary.items()]
    axes: dict[str, Axis] = {}
    for axis in map(_read_axis, [vary] if isinstance(vary, str) else vary):
        if axis.key == "seed":
            raise InputError(
                f"Seeds are not a setting. Give their number with {argument('seeds')}."
            )
        if axes.setdefault(axis.key, axis) is not axis:
            raise InputError(f"{axis.key} varies twice. Give all its values together.")
    return list(axes.values())


def _spelt(values: Any) -> str:
    listed = values if isinstance(values, Iterable) and not isinstance(values, str) else [values]
    return ",".join(map(str, listed))


def _read_axis(text: str) -> Axis:
    path, _, listed = (f"{TOGETHER}={text}" if text.lstrip()[:1] == "{" else text).partition("=")
    key = ".".join(plain_path(path))
    values = tuple(filter(None, _split(listed)))
    if not (key and values):
        raise InputError(
            f"Write {argument('vary', 'ppo.clip=0.1,0.2')}, with no spaces, not {shown(text)}."
        )
    ends = tuple(end.strip() for end in listed.split(".."))
    if len(ends) != 2 or not all(not isinstance(typed(end), bool | str) for end in ends):
        return Axis(key, values)
    if not -math.inf < float(ends[0]) < float(ends[1]) < math.inf:
        raise InputError(f"The range of {key} must go from low to high, not {shown(listed)}.")
    return Axis(key, ends, is_range=True)


def _split(listed: str) -> Iterator[str]:
    """Split at the commas that are outside brackets and quotes, so that a value may be a list."""
    depth = start = 0
    for mark in re.finditer(r"""'[^']*'|"[^"]*"|[][{},]""", listed):
        depth += (mark[0] in "[{") - (mark[0] in "]}")
        if mark[0] == "," and not depth:
            yield listed[start : mark.start()].strip()
            start = mark.end()
    yield listed[start:].strip()
