"""A child process that cannot hang us, however it behaves."""

import contextlib
import json
import os
import queue
import signal
import subprocess
import sys
import threading
import weakref
from collections import deque
from typing import IO, Any

from doublecross.agents.external import guard
from doublecross.core.errors import DoublecrossError
from doublecross.core.shell import AS_A_CHILD, UTF_8, printable

_SHELL_SIGNALS = 128  # a shell reports a child's death by signal N as this status plus N
_MAX_REPLY = 1 << 20  # characters


class PlayerFaultError(DoublecrossError):
    """A user's player crashed, hung or drew an illegal line."""


class Process:
    """A child that answers each line of input with one line of output."""

    def __init__(self, command: list[str], label: str) -> None:
        """Start the child. What it writes to standard error is passed on, after `label`."""
        pipe = subprocess.PIPE
        self._child = child = subprocess.Popen(
            command,
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            encoding="utf-8",
            errors="replace",
            env={"PYTHONHASHSEED": "0", **os.environ, **UTF_8},  # so that a set's order repeats
            **AS_A_CHILD,
        )
        watch = [sys.executable, "-P", guard.__file__, str(child.pid)]
        watcher = subprocess.Popen(watch, stdin=pipe, **AS_A_CHILD)
        self._requests: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        self._replies: queue.SimpleQueue[str] = queue.SimpleQueue()
        self._complaints: deque[str] = deque(maxlen=1)
        # Either pipe can block for ever, so each direction has a thread of its own.
        talk = (child.stdin, child.stdout, self._requests, self._replies)
        threading.Thread(target=_converse, args=talk, daemon=True).start()
        listen = (child.stderr, printable(label), self._complaints)
        self._listener = threading.Thread(target=_listen, args=listen, daemon=True)
        self._listener.start()
        self.stop = weakref.finalize(self, _stop, child, watcher, self._requests, self._listener)

    def ask(self, message: dict[str, Any], seconds: float) -> str:
        self._requests.put(json.dumps(message))
        try:
            reply = self._replies.get(timeout=seconds)
        except queue.Empty:
            raise PlayerFaultError(f"gave no answer within {seconds:g} s") from None
        if not reply:
            raise PlayerFaultError(self._how_it_ended())
        return printable(reply).strip()

    def _how_it_ended(self) -> str:
        try:
            status = self._child.wait(1)
        except subprocess.TimeoutExpired:
            return "closed its input or output"
        self._listener.join(1)
        number = -status if status < 0 else status - _SHELL_SIGNALS
        if number in set(signal.Signals):
            return f"crashed: killed by {signal.Signals(number).name} ({signal.strsignal(number)})"
        if status == 1 and self._complaints:  # an uncaught exception, which the last line names
            return f"crashed: {self._complaints[0]}"
        return f"crashed with exit status {status}" if status else "ended without an answer"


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


def _listen(stderr: IO[str], label: str, complaints: deque[str]) -> None:
    with stderr:
        while line := stderr.readline(_MAX_REPLY):
            if (line := printable(line)).strip():
                complaints.append(line.strip())
            with contextlib.suppress(OSError, ValueError):  # keep draining, even if ours is closed
                sys.stderr.write(f"[{label}] {line.rstrip()}\n")


def _stop(
    child: subprocess.Popen[str],
    watcher: subprocess.Popen[bytes],
    requests: queue.SimpleQueue[str | None],
    listener: threading.Thread,
) -> None:
    requests.put(None)
    guard.kill_family(child.pid)
    with watcher:
        watcher.kill()
    child.wait()
    if listener is not threading.current_thread():
        listener.join(1)  # for its last words
