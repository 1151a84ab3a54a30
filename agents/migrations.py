"""Bringing up to date the names of players in stored configs and tournaments."""

import re
from typing import Any

_SOLVERS_LINES = re.compile(r"(?i)^(\s*solver\s*:(?:.*,)?\s*)lines(?=\s*=)")


def current_names(names: Any) -> Any:
    """Respell a name, or a list of them. The solver's option `exact_from` was called `lines`."""
    if isinstance(names, list | tuple):
        return [current_names(name) for name in names]
    return _SOLVERS_LINES.sub(r"\1exact_from", names) if isinstance(names, str) else names
