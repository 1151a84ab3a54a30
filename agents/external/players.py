"""Users' own players. Each runs in a process of its own, so a crash or a hang costs one game.

`docs/tournaments.md` describes the protocol.
"""

import contextlib
import os
import shlex
import sys

import numpy as np

from doublecross.agents.external.process import PlayerFaultError, Process
from doublecross.agents.player import Player, Seed
from doublecross.core.errors import IllegalLineError, InputError
from doublecross.core.types import Array
from doublecross.envs.board import Board
from doublecross.envs.notation import line_number
from doublecross.envs.rules import WAIT, Games

PROTOCOL = 1
START_SECONDS = 60


class ProgramPlayer(Player):
    """Any program that speaks the protocol on its standard input and output."""

    games_at_once = 2

    def __init__(self, board: Board, target: str, seed: Seed, move_seconds: float) -> None:
        super().__init__(board, seed)
        self.move_seconds = move_seconds
        self._process: Process | None = None
        try:
            self.command = self._command(target.strip())
            self._started()
        except (OSError, ValueError, IndexError, PlayerFaultError) as error:
            self.close()
            raise InputError(f"Cannot start the player {target!r}: {error}.") from error

    def _command(self, target: str) -> list[str]:
        return shlex.split(target, posix=os.name != "nt")

    def _started(self) -> Process:
        if self._process is None:
            self._process = Process(self.command)
            hello = {"protocol": PROTOCOL, "board": self.board.name, **self.board.rules}
            if (reply := self._process.ask(hello, START_SECONDS)).lower() != "ready":
                raise PlayerFaultError(f"answered {reply[:40]!r} instead of 'ready'")
        return self._process

    def _ask(self, games: Games, game: int) -> int:
        request = {
            "drawn": "".join(map(str, games.drawn[game])),
            "owners": games.owners[game].tolist(),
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
        lines = np.full(len(games), WAIT)
        faults = {}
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
        return [sys.executable, "-P", "-m", "doublecross.agents.external.host", target]
