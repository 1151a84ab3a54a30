"""Users' own players. Each runs in a process of its own, so a crash or a hang costs one game.

`docs/tournaments.md` describes the protocol.
"""

import contextlib
import hashlib
import os
import re
import sys
from importlib.machinery import PathFinder
from pathlib import Path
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
AGENT = "agent.py"  # in an entry's folder
# -P keeps the user's folder off the path until our own modules are imported. The others show what
# it prints at once, and where it was if it dies of a signal.
_HOST = sys.executable, "-P", "-u", "-X", "faulthandler", "-m", "doublecross.agents.external.host"


class ProgramPlayer(Player):
    """Any program that speaks the protocol on its standard input and output."""

    games_at_once = 2

    def __init__(self, board: Board, target: str, seed: Seed, move_seconds: float) -> None:
        super().__init__(board, seed)
        self.move_seconds = as_number("move_seconds", move_seconds)
        self.target = target.strip()
        self._process: Process | None = None
        self._offers_probabilities = False
        try:
            self.command = self._command()
            self.sources = {path: _digest(path) for path in self._files()}
            self._started()
        except (OSError, ValueError, IndexError, PlayerFaultError) as error:
            self.close()
            self._cannot_start(error)

    def _cannot_start(self, error: Exception) -> None:
        raise InputError(f"Cannot start the player {self.target!r}: {error}.") from error

    def _command(self) -> list[str]:
        return split_command(self.target)

    def _files(self) -> list[str]:
        """The files that make this player what it is, as far as its command shows them."""
        return [word for word in self.command if os.path.isfile(word) and not word.endswith(".log")]

    def _started(self) -> Process:
        if self._process is None:
            self._process = Process(self.command, self.target)
            hello = {"protocol": PROTOCOL, "board": self.board.name, **self.board.rules}
            reply = self._process.ask(hello, START_SECONDS)
            if reply.startswith("error "):
                raise PlayerFaultError(reply.removeprefix("error "))
            if reply.lower() not in ("ready", "ready probabilities"):
                raise PlayerFaultError(f"answered {reply[:40]!r} instead of 'ready'")
            self._offers_probabilities = reply.lower() != "ready"
        return self._process

    def _reply(self, games: Games, game: int, allowed: Array, **more: bool) -> str:
        request = {
            "drawn": "".join(map(str, games.drawn[game])),
            "owners": games.owners[game].tolist(),
            "to_play": int(games.to_play[game]),
            "legal": np.flatnonzero(allowed).tolist(),
            "seed": int(self.rng.integers(1 << 31)),
        }
        return self._started().ask(request | more, self.move_seconds)

    def _ask(self, games: Games, game: int, allowed: Array) -> int:
        reply = self._reply(games, game, allowed)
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

    @property
    def has_probabilities(self) -> bool:
        return self._offers_probabilities

    def probabilities(self, games: Games) -> Array:
        if not self.has_probabilities:
            return super().probabilities(games)
        self.check(games)
        chances = np.zeros(games.drawn.shape)
        for game, allowed in enumerate(games.drawn == 0):
            try:
                reply = self._reply(games, game, allowed, probabilities=True)
                chances[game, allowed] = reply.split()
            except (PlayerFaultError, ValueError) as fault:
                raise PlayerFaultError(f"{self.name} gave no probabilities: {fault}.") from None
        return chances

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
        return [*_HOST, self.target]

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


class Entry(ProgramPlayer):
    """A folder whose `agent.py` has a class `Agent`, run from that folder.

    One that cannot start has an `error`, and forfeits every game.
    """

    error: str | None = None

    def _command(self) -> list[str]:
        folder = os.path.expanduser(self.target)
        if AGENT not in os.listdir(folder):
            raise FileNotFoundError(f"There is no {AGENT} in {self.target}")
        return [*_HOST, "agent.Agent", os.path.abspath(folder)]

    def _files(self) -> list[str]:
        files = Path(self.target).expanduser().glob("[!.]*")
        return [str(file) for file in files if file.is_file() and file.suffix != ".log"]

    def _cannot_start(self, error: Exception) -> None:
        self.error = f"{error}."

    def _started(self) -> Process:
        if self.error:
            raise PlayerFaultError("could not start")
        return super()._started()


def _digest(path: str) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
