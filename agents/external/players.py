"""Users' own players. Each runs in a process of its own, so a crash or a hang costs one game.

`docs/tournaments.md` describes the protocol.
"""

import contextlib
import json
import os
import sys
import time
from collections.abc import Iterator
from typing import Any

import numpy as np

from doublecross.agents.external.process import PlayerFaultError, Process
from doublecross.agents.player import ILLEGAL, Player, Seed
from doublecross.core.checks import as_number
from doublecross.core.errors import IllegalLineError, InputError
from doublecross.core.files import digest
from doublecross.core.settings import split_options
from doublecross.core.shell import split_command
from doublecross.core.types import Array
from doublecross.envs.board import Board
from doublecross.envs.notation import action_line
from doublecross.envs.rules import WAIT, Games

PROTOCOL = 1
START_SECONDS = 60
_SLOWER = 3  # a start may take this many times as long as before
# -P keeps the user's folder off the path until our own modules are imported. The others show what
# it prints at once, and where it was if it dies of a signal.
HOST = sys.executable, "-P", "-u", "-X", "faulthandler", "-m", "doublecross.agents.external.host"


class ProgramPlayer(Player):
    """Any program that speaks the protocol on its standard input and output."""

    games_at_once = 2
    _one_reply_each = False  # whether even a reply that is no line leaves it in step with us

    def __init__(self, board: Board, target: str, seed: Seed, move_seconds: float) -> None:
        super().__init__(board, seed)
        self.move_seconds = as_number("move_seconds", move_seconds)
        self.target = target.strip()
        self._process: Process | None = None
        self._offers_probabilities = False
        try:
            self.command = self._command()
            self.sources = self._sources()
            self._started()
        except (OSError, ValueError, IndexError, PlayerFaultError) as error:
            self.close()
            self._cannot_start(error)

    def _cannot_start(self, error: Exception) -> None:
        raise InputError(f"Cannot start the player {self.target!r}: {error}.") from error

    def _command(self) -> list[str]:
        return split_command(self.target)

    def _sources(self) -> dict[str, str]:
        """The files that make this player what it is, as far as its command shows them."""
        files = (word for word in self.command if os.path.isfile(word))
        return {file: digest(file) for file in files if not file.endswith(".log")}

    @contextlib.contextmanager
    def _off_the_clock(self) -> Iterator[None]:
        start = time.perf_counter()
        try:
            yield
        finally:
            self.starting_seconds += time.perf_counter() - start

    def _started(self) -> Process:
        if self._process is None:
            with self._off_the_clock():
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
        return self._ask(self._started(), request | more)

    def _ask(self, process: Process, request: dict[str, Any]) -> str:
        return process.ask(request, self.move_seconds)

    def _ask_all(self, games: Games, allowed: Array) -> tuple[Array, dict[int, str]]:
        lines = np.full(len(games), WAIT)
        faults = {}
        for game in range(len(games)):
            in_step = False
            try:
                reply = self._reply(games, game, allowed[game])
                in_step = self._one_reply_each
                if in_step and reply.startswith("error "):
                    raise PlayerFaultError(reply.removeprefix("error "))
                line = action_line(self.board, reply)
                in_step = True
                if line == self.board.line_count or not allowed[game, line]:
                    raise IllegalLineError
                lines[game] = line
            except IllegalLineError:
                faults[game] = f"{ILLEGAL} {reply[:40]!r}"
            except (PlayerFaultError, OSError) as fault:
                faults[game] = str(fault)
            if not in_step:
                with self._off_the_clock():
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

    _one_reply_each = True
    _warm: Process | None = None  # the process that has made a move
    _warming_seconds: float | None = None  # the longest that such a first move has taken

    def _ask(self, process: Process, request: dict[str, Any]) -> str:
        """A first move may load or compile, so it counts as starting.

        Later processes get about what the first needed, or a hang would cost a minute in each game.
        """
        if process is self._warm:
            return super()._ask(process, request)
        grace = START_SECONDS if self._warming_seconds is None else _SLOWER * self._warming_seconds
        start, self._warming_seconds = time.perf_counter(), self._warming_seconds or 0
        with self._off_the_clock():
            reply = process.ask(request, self.move_seconds + min(round(grace, 1), START_SECONDS))
        self._warming_seconds = max(self._warming_seconds, time.perf_counter() - start)
        self._warm = process
        return reply

    def _command(self) -> list[str]:
        return [*HOST, self.target]

    def _sources(self) -> dict[str, str]:
        """The files that the options name, and those that it has read in starting."""
        named = filter(os.path.isfile, split_options(self.target)[1].values())
        read = json.loads(self._started().ask({"sources": True}, START_SECONDS))
        return {file: digest(file) for file in (*named, *read)}
