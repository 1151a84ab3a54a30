"""Three ways to call the methods of some objects: in turn, in a thread, or in forked processes."""

import contextlib
import os
import pickle
import signal
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from multiprocessing import Pipe
from typing import Any, NoReturn

CAN_FORK = sys.platform == "linux"  # Windows has no fork, and on macOS it is unsafe
# It takes a method's name and its arguments, and returns what waits for each object's result.
Start = Callable[..., Callable[[], list[Any]]]
Within = Callable[[], contextlib.AbstractContextManager[Any]]


def _call(subjects: Sequence[object], method: str, *arguments: Any) -> list[Any]:
    return [getattr(subject, method)(*arguments) for subject in subjects]


def in_turn(subjects: Sequence[object]) -> Start:
    return lambda *call: _call(subjects, *call).copy


@contextlib.contextmanager
def in_a_thread(subjects: Sequence[object]) -> Iterator[Start]:
    with ThreadPoolExecutor(1) as thread:
        yield lambda *call: thread.submit(_call, subjects, *call).result


@contextlib.contextmanager
def in_forks(subjects: Sequence[object], count: int, within: Within) -> Iterator[Start]:
    """The calls go to copies of the subjects, which need not take turns at the interpreter."""
    edges = pairwise(len(subjects) * k // count for k in range(count + 1))
    with contextlib.ExitStack() as stack:
        forks = [stack.enter_context(_in_a_fork(subjects[a:b], within)) for a, b in edges]

        def start(*call: Any) -> Callable[[], list[Any]]:
            waits = [fork(*call) for fork in forks]
            return lambda: [result for wait in waits for result in wait()]

        yield start


@contextlib.contextmanager
def _in_a_fork(subjects: Sequence[object], within: Within) -> Iterator[Start]:
    ours, theirs = Pipe()
    # The copy takes none of the locks that our other threads may hold, which this warns of.
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        pid = os.fork()
    (theirs if pid else ours).close()
    if not pid:
        _serve(subjects, theirs, within)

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


def _serve(subjects: Sequence[object], pipe: Any, within: Within) -> NoReturn:
    """The parent decides when to stop. If it is killed, the pipe's end says so."""
    try:
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.SIG_IGN)
        with within():
            while True:
                call = pipe.recv()
                try:
                    result: Any = _call(subjects, *call)
                except Exception as error:
                    error.add_note(traceback.format_exc())
                    result = error
                pipe.send_bytes(pickle.dumps(result, 5))  # `send` would lend out a tensor's memory
    finally:
        os._exit(0)
