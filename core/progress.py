"""Progress as lines of text, for a log or a notebook, where there is no terminal for a bar."""

import time
from collections.abc import Callable


def throttled(show: Callable[[str], None], seconds: float) -> Callable[[str], None]:
    """Return what passes a line on to `show`, unless the last was under so many seconds ago."""
    shown = time.monotonic()

    def offer(line: str) -> None:
        nonlocal shown
        if time.monotonic() - shown > seconds:
            shown = time.monotonic()
            show(line)

    return offer
