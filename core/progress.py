"""Showing how far long work has come."""

import time
from collections.abc import Callable

Progress = Callable[[str, float, int], None]  # it gets what is counted, how many are done and due


def throttled(show: Callable[[str], None], seconds: float) -> Callable[[str], None]:
    """Return what passes a line on to `show`, unless the last was under so many seconds ago."""
    shown = time.monotonic()

    def offer(line: str) -> None:
        nonlocal shown
        if time.monotonic() - shown > seconds:
            shown = time.monotonic()
            show(line)

    return offer
