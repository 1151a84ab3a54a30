"""Users' own players. Each runs in a process of its own, so a crash or a hang costs one game.

`docs/tournaments.md` describes the protocol.
"""

import contextlib
import json
import os
import queue
import shlex
import subprocess
import sys
import threading
import weakref
from collections import deque
from typing import IO, Any

import numpy as np
import psutil

from doublecross.agents.player import Player, Seed
from doublecross.envs.board import Board
from doublecross.envs.errors import DoublecrossError, IllegalLineError, InputError
from doublecross.envs.jit import Array
from doublecross.envs.notation import line_number
from doublecross.envs.rules import WAIT, Games

PROTOCOL = 1
START_SECONDS = 60
_MAX_REPLY = 1000


class PlayerFaultError(DoublecrossError):
    """A user's player crashed, hung or drew an illegal line."""


class _Process:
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


class ProgramPlayer(Player):
    """Any program that speaks the protocol on its standard input and output."""

    games_at_once = 2

    def __init__(self, board: Board, target: str, seed: Seed, move_seconds: float) -> None:
        super().__init__(board, seed)
        self.move_seconds = move_seconds
        self._process: _Process | None = None
        try:
            self.command = self._command(target.strip())
            self._started()
        except (OSError, ValueError, IndexError, PlayerFaultError) as error:
            self.close()
            raise InputError(f"Cannot start the player {target!r}: {error}.") from error

    def _command(self, target: str) -> list[str]:
        return shlex.split(target, posix=os.name != "nt")

    def _started(self) -> _Process:
        if self._process is None:
            self._process = _Process(self.command)
            hello = {"protocol": PROTOCOL, "board": self.board.name, **self.board.rules}
            if (reply := self._process.ask(hello, START_SECONDS)).lower() != "ready":
                raise PlayerFaultError(f"answered {reply[:40]!r} instead of 'ready'")
        return self._process

    def _ask(self, games: Games, game: int) -> int:
        request = {
            "drawn": "".join(map(str, games.drawn[game])),
            "owners": (games.boxes[game, 0] + 2 * games.boxes[game, 1] - 1).tolist(),
            "to_play": int(games.to_play[game]),
            "legal": np.flatnonzero(games.drawn[game] == 0).tolist(),
            "seed": int(self.rng.integers(1 << 31)),
        }
        reply = self._started().ask(request, self.move_seconds)
        with contextlib.suppress(IllegalLineError):
            if not games.drawn[game, line := line_number(self.board, reply)]:
                return line
        raise PlayerFaultError(f"drew the illegal line {reply[:40]!r}")

    def attempt(self, games: Games) -> tuple[Array, dict[int, str]]:
        lines, faults = np.full(len(games), WAIT), {}
        for game in range(len(games)):
            try:
                lines[game] = self._ask(games, game)
            except (PlayerFaultError, OSError) as fault:
                faults[game] = str(fault)
                self.close()  # the next game gets a fresh process
        return lines, faults

    def choose(self, games: Games) -> Array:
        lines, faults = self.attempt(games)
        if faults:
            raise PlayerFaultError(f"{self.name} {next(iter(faults.values()))}.")
        return lines

    def close(self) -> None:
        if self._process:
            self._process.stop()
            self._process = None


class PythonPlayer(ProgramPlayer):
    """A class with an `act(observation)` method, named like `module.Class`."""

    def _command(self, target: str) -> list[str]:
        # -P keeps the user's folder off the path until our own modules are imported.
        return [sys.executable, "-P", "-m", "doublecross.agents.host", target]
