"""What a room needs done in the background: the computer's turns, the coach, and the tally."""

import asyncio
import logging
from collections.abc import Callable, Coroutine
from typing import Any

from doublecross.core.errors import InputError
from doublecross.play.client import Client
from doublecross.play.computer import Computer
from doublecross.play.game_store import GameStore
from doublecross.play.results import Results
from doublecross.play.room import Room, Seat


class ComputerTurns:
    """`on_changed` is told which room has changed, and `on_counted` whose results have."""

    def __init__(
        self,
        computer: Computer,
        results: Results,
        store: GameStore,
        pace: float,
        on_changed: Callable[[Room], None],
        on_counted: Callable[[str], None],
    ) -> None:
        self.computer = computer
        self.results = results
        self.store = store
        self.pace = pace
        self.on_changed = on_changed
        self.on_counted = on_counted
        self._thinking: set[Room] = set()
        self._tasks: set[asyncio.Task[None]] = set()

    def attend(self, room: Room) -> None:
        """After any change: tell the room, keep its game, and let the computer take its turn."""
        self.on_changed(room)
        if room.opponent:
            self.store.keep(room)
        if _computer_to_play(room) and room not in self._thinking:
            self._thinking.add(room)
            self._spawn(room, self._computers_turn(room))

    def move(self, room: Room, seat: Seat, line: int | str) -> None:
        room.move(seat, line)
        self.attend(room)
        if room.over and room.opponent and not room.watcher:
            winner = None if room.winner is None else room.seats[room.winner]
            outcome = "draws" if winner is None else "losses" if winner.computer else "wins"
            result = room.opponent, str(room.board), outcome, room.undone or room.hinted
            self._spawn(room, self._count(room.people[0].person, result))

    async def _count(self, person: str, result: tuple[str, str, str, bool]) -> None:
        await asyncio.to_thread(lambda: self.results.of(person).add(*result))
        self.on_counted(person)

    async def _computers_turn(self, room: Room) -> None:
        try:
            while seat := _computer_to_play(room):
                position = room.position  # an undo replaces it
                thinking = self.computer.choose(seat.name, position)
                line, _ = await asyncio.gather(thinking, asyncio.sleep(self.pace))
                if room.position is position and _computer_to_play(room):
                    self.move(room, seat, line)
        finally:
            self._thinking.discard(room)

    def coach(self, client: Client, room: Room, seat: Seat, request: str) -> None:
        """Answer a `hint` or a `review`."""
        if not room.opponent:
            raise InputError("There is no coach in games between people.")
        if request == "hint" and room.mover is not seat:
            raise InputError("A hint is for your own turn.")
        if request == "review" and not (room.position.over and seat in room.seats):
            raise InputError("The review comes after a game of your own.")
        if client.coaching:
            raise InputError("The coach is still thinking.")
        client.coaching = True
        asked_of = room.position
        position = asked_of.copy()
        number = room.seats.index(seat)
        about = {"type": request, "round": room.round, "move": len(position.moves)}

        async def answer() -> None:
            try:
                coach = self.computer.hint if request == "hint" else self.computer.review
                line, text = await coach(position, number)
                undone = request == "hint" and room.position is not asked_of
                if client.room is room and not undone:
                    if request == "hint" and len(room.position.moves) == about["move"]:
                        room.hinted = True
                        self.attend(room)
                    client.send(about | {"line": line, "text": text})
            finally:
                client.coaching = False

        self._spawn(room, answer())

    def _spawn(self, room: Room, work: Coroutine[Any, Any, None]) -> None:
        """Run work in the background. If it fails, the room hears of it instead of waiting."""

        def finished(task: asyncio.Task[None]) -> None:
            self._tasks.discard(task)
            if not task.cancelled() and (error := task.exception()):
                logging.getLogger(__name__).error("Room %s: %s", room.code, error)
                problem = "The server had a problem. See its terminal."
                for send in filter(None, (seat.send for seat in room.people)):
                    send({"type": "error", "message": problem})

        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(finished)


def _computer_to_play(room: Room) -> Seat | None:
    seat = room.mover
    return seat if seat and seat.computer and not room.paused else None
