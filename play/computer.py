"""The computer's thinking, done in threads so that it never holds up another game."""

import asyncio
import collections
import functools
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from doublecross.agents.names import BOTS, LEVELS, TIERS, load, runs_code, split_name
from doublecross.agents.player import Player
from doublecross.agents.solver import Solver
from doublecross.analysis import analyse
from doublecross.analysis.coach import advise
from doublecross.analysis.hints import hint_in_words
from doublecross.analysis.review import last_word, review_game
from doublecross.core.errors import InputError
from doublecross.envs.position import Position

T = TypeVar("T")
_HINT_SECONDS = 0.5
_REVIEW_SECONDS = 3
_SLOW_THREADS = 4


class _Idle:
    """Players that search, kept between moves for their trees and tables. Those are large."""

    def __init__(self, load: Callable[..., Player]) -> None:
        self._load = load
        self._lock = threading.Lock()
        self._players = collections.deque[tuple[Player, list[int]]](maxlen=_SLOW_THREADS)

    def choose(self, name: str, position: Position) -> int:
        player = self._take(name, position) or self._load(name, position.board)
        line = int(player.choose(position.games)[0])
        with self._lock:
            self._players.append((player, position.moves))
        return line

    def _take(self, name: str, position: Position) -> Player | None:
        """The player that last moved in this game, or else another of its name and board."""
        with self._lock:
            fitting = [
                (player, moves)
                for player, moves in self._players
                if player.name == name and player.board is position.board
            ]
            if not fitting:
                return None
            same_game = (kept for kept in fitting if position.moves[: len(kept[1])] == kept[1])
            self._players.remove(kept := next(same_game, fitting[0]))
            return kept[0]


class Computer:
    """Plays as any of `opponents`: the only names that a page can ask for."""

    def __init__(self, extras: Sequence[str] = (), networks: Sequence[str] = ()) -> None:
        self._load = functools.partial(load, network=list(networks))
        for name in extras:
            if runs_code(name):
                raise InputError(f"{name} can enter tournaments only. Name a checkpoint or a tier.")
            self._load(name)
        ours = *TIERS, "master", "expert", *BOTS, "perfect", *LEVELS
        self.opponents = list(dict.fromkeys([*ours, *extras]))
        self._searchers = _Idle(self._load)
        # Quick players do not queue behind those that search.
        self._quick = ThreadPoolExecutor(2)
        self._slow = ThreadPoolExecutor(_SLOW_THREADS)

    def warm_up(self) -> None:
        """Compile and import in the background, before anyone is waiting for a move."""
        for name in ("chainrule", "hard", "expert:nodes=64"):
            self._slow.submit(self._choose, name, Position("3x5"))
        self._quick.submit(advise, Position("1x3", range(6)))

    def _choose(self, name: str, position: Position) -> int:
        return int(self._load(name, position.board).choose(position.games)[0])

    async def _run(self, slow: bool, work: Callable[..., T], *arguments: object) -> T:
        pool = self._slow if slow else self._quick
        return await asyncio.get_running_loop().run_in_executor(pool, work, *arguments)

    async def choose(self, name: str, position: Position) -> int:
        head, options = split_name(name)
        slow = head in ("master", "expert", "solver", "perfect") or "visits" in options
        choose = self._searchers.choose if slow else self._choose
        return await self._run(slow, choose, name, position.copy())

    async def hint(self, position: Position, seat: int) -> tuple[int | None, str]:
        """Return a good line for the mover, and why."""
        return await self._run(True, _hint, position)

    async def review(self, position: Position, seat: int) -> tuple[int | None, str]:
        """Return the line that cost `seat` most in a finished game, if any, and a sentence."""
        return await self._run(True, _review, position, seat)

    def close(self) -> None:
        for pool in (self._quick, self._slow):
            pool.shutdown(wait=False, cancel_futures=True)


def _hint(position: Position) -> tuple[int | None, str]:
    found = analyse(position, _HINT_SECONDS)
    return found.lines[0].line, hint_in_words(position, found)


def _review(position: Position, seat: int) -> tuple[int | None, str]:
    verdicts = review_game(position, Solver(position.board), seconds=_REVIEW_SECONDS)
    return last_word(position, seat, verdicts)
