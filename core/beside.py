"""Three ways to call an object's methods: in turn, in a thread, or in a forked process."""

import contextlib
import os
import pickle
import signal
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from multiprocessing import Pipe
from typing import Any, NoReturn

CAN_FORK = sys.platform == "linux"  # Windows has no fork, and on macOS it is unsafe
# It takes a method's name and its arguments, and returns what waits for the result.
Start = Callable[..., Callable[[], Any]]


def in_turn(subject: object) -> Start:
    def start(method: str, *arguments: Any) -> Callable[[], Any]:
        result = getattr(subject, method)(*arguments)
        return lambda: result

    return start


@contextlib.contextmanager
def in_a_thread(subject: object) -> Iterator[Start]:
    with ThreadPoolExecutor(1) as thread:
        yield lambda method, *arguments: thread.submit(getattr(subject, method), *arguments).result


@contextlib.contextmanager
def in_a_fork(subject: object, within: contextlib.AbstractContextManager[Any]) -> Iterator[Start]:
    """The calls go to a copy of `subject`, which need not take turns at the interpreter with us."""
    ours, theirs = Pipe()
    # The copy takes none of the locks that our other threads may hold, which this warns of.
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        pid = os.fork()
    (theirs if pid else ours).close()
    if not pid:
        _serve(subject, theirs, within)

    def start(*call: Any) -> Callable[[], Any]:
        with contextlib.suppress(OSError):  # `wait` says so
            ours.send(call)
        return wait

    def wait() -> Any:
        try:
            result = ours.recv()
        except (EOFError, OSError):
            raise ChildProcessError("A helper process has died. Was the memory full?") from None
        if isinstance(result, Exception):
            raise result
        return result

    try:
        yield start
    finally:
        ours.close()
        os.kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)


def _serve(subject: object, pipe: Any, within: contextlib.AbstractContextManager[Any]) -> NoReturn:
    """The parent decides when to stop. If it is killed, the pipe's end says so."""
    try:
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.SIG_IGN)
        with within:
            while True:
                method, *arguments = pipe.recv()
                try:
                    result = getattr(subject, method)(*arguments)
                except Exception as error:
                    error.add_note(traceback.format_exc())
                    result = error
                pipe.send_bytes(pickle.dumps(result, 5))  # `send` would lend out a tensor's memory
    finally:
        os._exit(0)
