"""Who is connected, which room they are in, and what each of their messages does."""

import asyncio
import logging
import secrets
import time
from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from typing import Any

from doublecross.agents.perfect import check_solvable
from doublecross.core.errors import DoublecrossError, InputError
from doublecross.envs.board import Board, make_board
from doublecross.envs.render import geometry
from doublecross.play.computer import Computer
from doublecross.play.messages import Join, Meet, Move, Request, Solo, parse
from doublecross.play.results import Results
from doublecross.play.room import Room, Seat, Send

MAX_ROOMS = 500
MAX_SIDE = 12  # a page has no room for more
PEOPLES_BOARD = "4x4"
_CODE_LETTERS = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"  # none that is read as another


@dataclass(eq=False)
class Client:
    """One open page."""

    send: Send
    room: Room | None = None
    seat: Seat | None = None
    coaching: bool = False  # whether the coach is working on a request of theirs


class Lobby:
    """`pace` is the least time between the computer's lines, so that the eye can follow a chain."""

    def __init__(
        self,
        computer: Computer,
        results: Results,
        clock: Callable[[], float] = time.monotonic,
        pace: float = 0.35,
    ) -> None:
        self.computer = computer
        self.results = results
        self.clock = clock
        self.pace = pace
        self.rooms: dict[str, Room] = {}
        self.clients: set[Client] = set()
        self._waiting: tuple[Client, str] | None = None
        self._tasks: set[asyncio.Task[None]] = set()

    def connect(self, send: Send) -> Client:
        self.clients.add(client := Client(send))
        send({"type": "welcome", "opponents": self.computer.opponents})
        send({"type": "results", "rows": self.results.rows})
        return client

    def disconnect(self, client: Client) -> None:
        self.clients.discard(client)
        self._stop_waiting(client)
        if client.room and client.seat:
            client.seat.send = None
            client.seat.away_since = self.clock()
            client.room.broadcast()

    def receive(self, client: Client, text: str | None) -> None:
        try:
            if client.room and client.room.check_clocks():
                client.room.broadcast()
            match parse(text):
                case Solo() as solo:
                    self._solo(client, solo)
                case Meet() as meet:
                    self._meet(client, meet)
                case Join() as join:
                    self._join(client, join)
                case Request(type="leave"):
                    self._leave(client)
                case Move() | Request() as message:
                    self._in_room(client, message)
        except DoublecrossError as error:
            client.send({"type": "error", "message": str(error)})

    def tick(self) -> None:
        """Enforce the clocks, and free idle rooms."""
        for room in list(self.rooms.values()):
            if room.check_clocks():
                room.broadcast()
            if room.idle:
                del self.rooms[room.code]
                for client in self.clients:
                    if client.room is room:
                        self._unseat(client, "The room was idle, and has been closed.")

    def _new_room(self, board: Board) -> Room:
        if len(self.rooms) >= MAX_ROOMS:
            raise InputError(f"All {MAX_ROOMS} rooms are in use. Try again in a little while.")
        while (code := "".join(secrets.choice(_CODE_LETTERS) for _ in range(6))) in self.rooms:
            pass
        self.rooms[code] = Room(code, board, self.clock)
        return self.rooms[code]

    def _seat(self, client: Client, room: Room, seat: Seat) -> None:
        if seat not in room.seats:
            room.sit(seat)
        if client.seat is not seat:
            self._leave(client)
        client.room = room
        client.seat = seat
        seat.send = client.send
        seat.away_since = None
        board = geometry(room.board) | {"name": str(room.board)}
        client.send({"type": "seated", "code": room.code, "token": seat.token, "board": board})

    def _unseat(self, client: Client, why: str) -> None:
        client.room = client.seat = None
        client.send({"type": "closed", "message": why})

    def _stop_waiting(self, client: Client) -> None:
        if self._waiting and self._waiting[0] is client:
            self._waiting = None

    def _leave(self, client: Client) -> None:
        self._stop_waiting(client)
        if (room := client.room) and client.seat:
            room.leave(client.seat)
            client.room = client.seat = None
            room.broadcast()
            if room.idle:
                self.rooms.pop(room.code, None)

    def _solo(self, client: Client, solo: Solo) -> None:
        if solo.opponent not in self.computer.opponents:
            raise InputError(f"Choose an opponent from: {', '.join(self.computer.opponents)}.")
        board = make_board(
            solo.board, misere=solo.misere, extra_turn=solo.extra_turn, start=solo.start
        )
        if max(board.rows, board.columns) > MAX_SIDE:
            raise InputError(f"In the browser, a board has at most {MAX_SIDE} boxes a side.")
        if solo.opponent == "perfect":
            check_solvable(board)
        room = self._new_room(board)
        self._seat(client, room, Seat(solo.shown_name("You")))
        room.sit(Seat(solo.opponent, computer=True))
        room.broadcast()

    def _meet(self, client: Client, meet: Meet) -> None:
        if meet.type == "find" and (not self._waiting or self._waiting[0] is client):
            self._leave(client)
            self._waiting = client, meet.shown_name("Player 1")
            client.send({"type": "alone"})
            return
        room = self._new_room(make_board(PEOPLES_BOARD))
        if meet.type == "find" and self._waiting:
            self._seat(self._waiting[0], room, Seat(self._waiting[1]))
        self._seat(client, room, Seat(meet.shown_name(f"Player {len(room.seats) + 1}")))
        room.broadcast()

    def _join(self, client: Client, join: Join) -> None:
        room = self.rooms.get("".join(join.code.split()).upper())
        if room is None:
            client.send({"type": "closed", "message": "There is no room with that code."})
            return
        room.check_clocks()
        token = join.token.encode()
        held = (s for s in room.seats if secrets.compare_digest(s.token.encode(), token))
        seat = client.seat if client.room is room else next(held, None)
        if seat and seat.left:
            client.send(
                {"type": "closed", "message": "You were away for too long: that game is over."}
            )
            return
        # A second tab of one browser knows the token too, and means to be the other player.
        if (
            seat
            and seat.send
            and not (join.take_over or seat is client.seat or len(room.seats) == 2)
        ):
            seat = None
        for other in self.clients:
            if seat and other.seat is seat and other is not client:
                self._unseat(other, "You have opened this game somewhere else.")
        self._seat(client, room, seat or Seat(join.shown_name("Player 2")))
        room.broadcast()

    def _in_room(self, client: Client, message: Move | Request) -> None:
        room = client.room
        seat = client.seat
        if not (room and seat):
            raise InputError("You are not in a game.")
        if isinstance(message, Move):
            room.move(seat, message.line)
        elif message.type == "rematch":
            room.ask_rematch(seat)
        elif message.type == "record":
            client.send({"type": "record", "text": room.record().to_json()})
            return
        else:
            self._ask_coach(client, room, seat, message.type)
            return
        self._after_move(room)
        if room.mover and room.mover.computer:
            self._spawn(room, self._computers_turn(room))

    def _after_move(self, room: Room) -> None:
        room.broadcast()
        if room.opponent and room.position.over:
            winner = None if room.winner is None else room.seats[room.winner]
            outcome = "draws" if winner is None else "losses" if winner.computer else "wins"
            self._spawn(room, self._count_result(room.opponent, room.board, outcome))

    async def _count_result(self, opponent: str, board: Board, outcome: str) -> None:
        await asyncio.to_thread(self.results.add, opponent, str(board), outcome)
        for client in self.clients:
            client.send({"type": "results", "rows": self.results.rows})

    async def _computers_turn(self, room: Room) -> None:
        while (seat := room.mover) and seat.computer:
            thinking = self.computer.choose(seat.name, room.position)
            line, _ = await asyncio.gather(thinking, asyncio.sleep(self.pace))
            if room.mover is seat:  # unless the person has left meanwhile
                room.move(seat, line)
                self._after_move(room)

    def _ask_coach(self, client: Client, room: Room, seat: Seat, request: str) -> None:
        if not room.opponent:
            raise InputError("There is no coach in games between people.")
        if request == "hint" and room.mover is not seat:
            raise InputError("A hint is for your own turn.")
        if request == "review" and not room.position.over:
            raise InputError("The review comes after the game.")
        if client.coaching:
            raise InputError("The coach is still thinking.")
        client.coaching = True
        position = room.position.copy()
        number = room.seats.index(seat)
        about = {"type": request, "round": room.round, "move": len(position.moves)}

        async def answer() -> None:
            try:
                coach = self.computer.hint if request == "hint" else self.computer.review
                line, text = await coach(position, number)
                if client.room is room:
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
                for send in filter(None, (seat.send for seat in room.seats)):
                    send(
                        {"type": "error", "message": "The server had a problem. See its terminal."}
                    )

        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(finished)
