"""Users' own players. Each runs in a process of its own, so a crash or a hang costs one game.

`docs/tournaments.md` describes the protocol.
"""

import contextlib
import hashlib
import os
import re
import sys
from importlib.machinery import PathFinder
from typing import Any

import numpy as np

from doublecross.agents.external.process import PlayerFaultError, Process
from doublecross.agents.player import Player, Seed
from doublecross.core.checks import as_number
from doublecross.core.errors import IllegalLineError, InputError
from doublecross.core.settings import split_options
from doublecross.core.shell import split_command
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
        self.move_seconds = as_number("move_seconds", move_seconds)
        self.target = target.strip()
        self._process: Process | None = None
        try:
            self.command = self._command()
            self.sources = {path: _digest(path) for path in self._files()}
            self._started()
        except (OSError, ValueError, IndexError, PlayerFaultError) as error:
            self.close()
            raise InputError(f"Cannot start the player {target!r}: {error}.") from error

    def _command(self) -> list[str]:
        return split_command(self.target)

    def _files(self) -> list[str]:
        """The files that make this player what it is, as far as its command shows them."""
        return [word for word in self.command if os.path.isfile(word) and not word.endswith(".log")]

    def _started(self) -> Process:
        if self._process is None:
            self._process = Process(self.command, self.target)
            hello = {"protocol": PROTOCOL, "board": self.board.name, **self.board.rules}
            if (reply := self._process.ask(hello, START_SECONDS)).lower() != "ready":
                raise PlayerFaultError(f"answered {reply[:40]!r} instead of 'ready'")
        return self._process

    def _ask(self, games: Games, game: int, allowed: Array) -> int:
        request = {
            "drawn": "".join(map(str, games.drawn[game])),
            "owners": games.owners[game].tolist(),
            "to_play": int(games.to_play[game]),
            "legal": np.flatnonzero(allowed).tolist(),
            "seed": int(self.rng.integers(1 << 31)),
        }
        reply = self._started().ask(request, self.move_seconds)
        with contextlib.suppress(IllegalLineError):
            if allowed[line := line_number(self.board, reply)]:
                return line
        raise PlayerFaultError(f"drew the illegal line {reply[:40]!r}")

    def _ask_all(self, games: Games, allowed: Array) -> tuple[Array, dict[int, str]]:
        lines = np.full(len(games), WAIT)
        faults = {}
        for game in range(len(games)):
            try:
                lines[game] = self._ask(games, game, allowed[game])
            except (PlayerFaultError, OSError) as fault:
                faults[game] = str(fault)
                self.close()  # the next game gets a fresh process
        return lines, faults

    def attempt(self, games: Games) -> tuple[Array, dict[int, str]]:
        self.check(games)
        return self._ask_all(games, 1 - games.drawn)

    def choose(self, games: Games) -> Array:
        self.check(games)
        return self.second_choice(games, 1 - games.drawn)

    def second_choice(self, games: Games, allowed: Array) -> Array:
        lines, faults = self._ask_all(games, allowed)
        if faults:
            raise PlayerFaultError(f"{self.name} {next(iter(faults.values()))}.")
        return lines

    def close(self) -> None:
        if self._process:
            self._process.stop()
            self._process = None


class PythonPlayer(ProgramPlayer):
    """A class with an `act(observation)` method, named like `module.Class:key=value,...`."""

    def _command(self) -> list[str]:
        # -P keeps the user's folder off the path until our own modules are imported. The others
        # show what it prints at once, and where it was if it dies of a signal.
        python = [sys.executable, "-P", "-u", "-X", "faulthandler"]
        return [*python, "-m", "doublecross.agents.external.host", self.target]

    def _files(self) -> list[str]:
        """Those that the options name, and the module's, found without running it."""
        name, options = split_options(self.target)
        folders: Any = [os.getcwd(), *sys.path]
        files = [value for value in options.values() if os.path.isfile(value)]
        for part in re.split("[.:]", name):
            if not (folders and (spec := PathFinder.find_spec(part, folders))):
                break
            files += [spec.origin] if spec.origin else []
            folders = list(spec.submodule_search_locations or ())
        return files


def _digest(path: str) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
