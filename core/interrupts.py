"""Stopping in good order on Ctrl-C, and on the SIGTERM that job schedulers send."""

import contextlib
import signal
import threading
import time
from collections.abc import Callable, Iterator
from typing import NoReturn

_ECHO_SECONDS = 0.5  # torchrun repeats the terminal's signal


class Terminated(SystemExit):
    """The process was sent SIGTERM."""

    def __init__(self) -> None:
        super().__init__(128 + signal.SIGTERM)


def stop_for(number: int, *_: object) -> NoReturn:
    """Raise what a signal stands for, so that every `finally` on the way out runs."""
    raise Terminated if number == signal.SIGTERM else KeyboardInterrupt


@contextlib.contextmanager
def handling(handler: Callable[[int, object], None], *numbers: int) -> Iterator[None]:
    """Handle signals for a while. Only the main thread can; elsewhere this does nothing."""
    with contextlib.ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            for number in numbers:
                stack.callback(signal.signal, number, signal.signal(number, handler))
        yield


class Request:
    """A request to stop, held until the work can."""

    def __init__(self) -> None:
        self.signal = 0  # none yet
        self._since = 0.0

    def note(self, number: int, _: object) -> None:
        if not self.signal:
            self.signal = number
            self._since = time.monotonic()
        elif number == signal.SIGINT and time.monotonic() - self._since > _ECHO_SECONDS:
            raise KeyboardInterrupt


@contextlib.contextmanager
def held_back() -> Iterator[Request]:
    """Put off Ctrl-C and SIGTERM until the block ends. A second Ctrl-C stops it at once."""
    request = Request()
    with handling(request.note, signal.SIGINT, signal.SIGTERM):
        yield request
    if request.signal:
        stop_for(request.signal)
