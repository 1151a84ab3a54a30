"""A child process that cannot hang us, however it behaves."""

import contextlib
import json
import queue
import subprocess
import threading
import weakref
from collections import deque
from typing import IO, Any

import psutil

from doublecross.core.errors import DoublecrossError

_MAX_REPLY = 1000


class PlayerFaultError(DoublecrossError):
    """A user's player crashed, hung or drew an illegal line."""


class Process:
    """A child that answers each line of input with one line of output."""

    def __init__(self, command: list[str]) -> None:
        pipe = subprocess.PIPE
        self._child = child = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=pipe, encoding="utf-8", errors="replace"
        )
        self._requests: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        self._replies: queue.SimpleQueue[str] = queue.SimpleQueue()
        self._complaints: deque[str] = deque(maxlen=1)
        # Either pipe can block for ever, so each direction has a thread of its own.
        talk = (child.stdin, child.stdout, self._requests, self._replies)
        threading.Thread(target=_converse, args=talk, daemon=True).start()
        listen = (child.stderr, self._complaints)
        self._listener = threading.Thread(target=_listen, args=listen, daemon=True)
        self._listener.start()
        self.stop = weakref.finalize(self, _stop, child, self._requests)

    def ask(self, message: dict[str, Any], seconds: float) -> str:
        self._requests.put(json.dumps(message))
        try:
            reply = self._replies.get(timeout=seconds)
        except queue.Empty:
            raise PlayerFaultError(f"gave no answer within {seconds:g} s") from None
        if not reply:
            self._listener.join(1)
            raise PlayerFaultError(": ".join(["crashed", *self._complaints]))
        return reply.strip()


def _converse(
    stdin: IO[str],
    stdout: IO[str],
    requests: queue.SimpleQueue[str | None],
    replies: queue.SimpleQueue[str],
) -> None:
    with contextlib.suppress(OSError), stdin, stdout:
        for request in iter(requests.get, None):
            print(request, file=stdin, flush=True)
            replies.put(stdout.readline(_MAX_REPLY))
    replies.put("")


def _listen(stderr: IO[str], complaints: deque[str]) -> None:
    with stderr:
        while line := stderr.readline(_MAX_REPLY):
            if line.strip():
                complaints.append(line.strip())


def _stop(child: subprocess.Popen[str], requests: queue.SimpleQueue[str | None]) -> None:
    requests.put(None)
    with contextlib.suppress(psutil.Error):
        for descendant in psutil.Process(child.pid).children(recursive=True):
            descendant.kill()
    child.kill()
    child.wait()
