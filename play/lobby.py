"""Who is connected, which room they are in, and what each of their messages does."""

import collections
import hashlib
import logging
import time
from collections.abc import Callable

from doublecross.agents.perfect import check_solvable
from doublecross.core.errors import DoublecrossError, InputError
from doublecross.envs.board import Board, make_board
from doublecross.envs.render.drawing import geometry
from doublecross.play import messages
from doublecross.play.client import Client
from doublecross.play.codes import is_code, new_code, typed_code
from doublecross.play.computer import Computer
from doublecross.play.computer_turns import ComputerTurns
from doublecross.play.game_list import games_of
from doublecross.play.game_store import GameStore
from doublecross.play.phases import Phase
from doublecross.play.results import Results
from doublecross.play.room import Room, Seat, Send
from doublecross.play.state import broadcast

MAX_ROOMS = 500
STRANGERS_BOARD = "4x4"
PAIRING_SECONDS = 15  # that a stranger has to turn up, before the other is paired anew
_CLOSED_REMEMBERED = 10_000
_REPLACED = "You were away and had drawn no line, so someone else with the link took your seat."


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
        self.store = GameStore(results.folder("games"))
        self.rooms: dict[str, Room] = {}
        self.clients: set[Client] = set()
        self._turns = ComputerTurns(
            computer, results, self.store, pace, self._announce, self._tell_results
        )
        self._stale: set[str] = set()  # the people whose list of games may have changed
        self._waiting: dict[Client, messages.Find] = {}
        self._closed = collections.deque[str](maxlen=_CLOSED_REMEMBERED)

    def connect(self, send: Send) -> Client:
        self.clients.add(client := Client(send))
        send({"type": "welcome", "opponents": self.computer.opponents})
        send({"type": "results", "rows": self.results.rows})
        return client

    def disconnect(self, client: Client) -> None:
        self.clients.discard(client)
        self._step_out(client)

    def _step_out(self, client: Client) -> None:
        """Go away from a game, and keep the seat."""
        self._waiting.pop(client, None)
        if (room := client.room) and (seat := client.seat):
            client.room = client.seat = seat.send = None
            room.miss(seat, self.clock())
            if room.opponent:
                self._free(room)  # its game is in the store
            else:
                self._announce(room)

    def receive(self, client: Client, text: str | None) -> None:
        try:
            if client.room and client.room.check_clocks():
                self._announce(client.room)
            if client.hear(self.clock()):
                self._welcome_back(client)
            match message := messages.parse(text):
                case messages.Hello():
                    self._greet(client, message)
                case _ if not client.person:
                    raise InputError("Say hello first.")
                case messages.Solo() | messages.Watch():
                    self._with_computer(client, message)
                case messages.Create():
                    self._create(client, message)
                case messages.Find():
                    self._find(client, message)
                case messages.Join():
                    self._join(client, message)
                case messages.Signal(type="leave"):
                    self._leave(client)
                case messages.Remove():
                    self._remove(client, message.code)
                case messages.Signal(type="menu"):
                    if client.seat:
                        client.seat.wants_rematch = False
                    self._step_out(client)
                case messages.Signal(type="games"):
                    self._tell_games(client)
                case messages.Move() | messages.Rename() | messages.Request():
                    self._in_room(client, message)
        except DoublecrossError as error:
            client.send({"type": "error", "message": str(error)})

    def tick(self) -> None:
        """Listen for silence, enforce the clocks, free idle rooms, and refresh the menus."""
        for client in self.clients:
            if client.sound(self.clock()) and client.room and client.seat:
                client.room.miss(client.seat, client.heard)
                self._announce(client.room)
        for room in list(self.rooms.values()):
            if room.check_clocks():
                self._announce(room)
            if room.idle:
                self._free(room)
            elif room.paired:
                self._pair_anew_if_stranded(room)
        stale, self._stale = self._stale, set()
        for client in self.clients:
            if client.at_menu and client.person in stale:
                self._tell_games(client)

    # People

    def _greet(self, client: Client, hello: messages.Hello) -> None:
        if client.person:
            raise InputError("Say hello once, before anything else.")
        client.person = hashlib.sha256(hello.person.encode()).hexdigest()[:32]
        self._tell_results(client.person)

    def _tell_results(self, person: str) -> None:
        try:
            results = self.results.of(person)
        except InputError as error:
            logging.getLogger(__name__).error("%s", error)
            return
        own = {"rows": results.rows, "helped": results.helped, "suggestion": results.suggestion}
        for client in self.clients:
            if client.person == person:
                client.send({"type": "results", "personal": True, **own})

    def _welcome_back(self, client: Client) -> None:
        if client.room and client.seat:
            client.room.arrive(client.seat)
            self._announce(client.room)
        elif client in self._waiting:
            self._find(client, self._waiting[client])

    def _announce(self, room: Room) -> None:
        broadcast(room)
        self._stale.update(seat.person for seat in (*room.people, *room.unseated))

    def _tell_games(self, client: Client) -> None:
        stored = self.store.games.items()
        kept = {code: x.played for code, x in stored if x.person == client.person and not x.over}
        games = games_of(client.person, self.rooms.values(), kept, self._restore)
        client.at_menu = True
        client.send({"type": "games", "games": games})

    def _restore(self, code: str) -> Room:
        return self.store.restore(code, self.clock, self.computer.opponents)

    # Rooms

    def _make_space(self) -> None:
        if len(self.rooms) >= MAX_ROOMS:
            unattended = [room for room in self.rooms.values() if room.unattended]
            if not unattended:
                raise InputError(f"All {MAX_ROOMS} rooms are in use. Try again in a little while.")
            self._free(min(unattended, key=lambda room: room.changed))

    def _new_room(self, board: Board) -> Room:
        self._make_space()
        code = ""
        while not code or code in self.rooms or code in self.store.games:
            code = new_code()
        self.rooms[code] = Room(code, board, self.clock)
        return self.rooms[code]

    def _free(self, room: Room) -> None:
        room.close()
        self._stale.update(seat.person for seat in room.people)
        self.rooms.pop(room.code, None)
        self._closed.append(room.code)
        for client in self.clients:
            if client.room is room:
                self._unseat(client, "The room was idle, and has been closed.")

    def _seat(self, client: Client, room: Room, seat: Seat) -> None:
        if seat not in room.people:
            room.sit(seat)
        if client.seat is not seat:
            self._step_out(client)
        client.at_menu = False
        client.room = room
        client.seat = seat
        seat.send = client.send
        seat.person = client.person
        room.arrive(seat)
        board = geometry(room.board) | {"name": str(room.board)}
        about = {"code": room.code, "board": board, "rules": room.board.rules}
        client.send({"type": "seated", **about})
        self._turns.attend(room)

    def _unseat(self, client: Client, why: str) -> None:
        client.room = client.seat = None
        client.send({"type": "closed", "message": why})

    def _leave(self, client: Client) -> None:
        self._waiting.pop(client, None)
        if (room := client.room) and (seat := client.seat):
            client.room = client.seat = None
            self._give_up(room, seat)

    def _remove(self, client: Client, code: str) -> None:
        client.send({"type": "removed", "code": code})
        if client.room and client.room.code == code:
            self._leave(client)
        elif (room := self._room_of(code)) and (seat := _own_seat(client, room)) and not seat.left:
            room.check_clocks()
            self._unseat_holder(seat, "You have left this game in another tab.")
            self._give_up(room, seat)

    def _give_up(self, room: Room, seat: Seat) -> None:
        room.leave(seat)
        self.store.drop(room.code)
        self._announce(room)
        if room.idle:
            self._free(room)
        elif room.paired:
            self._pair_anew_if_stranded(room)

    def _unseat_holder(self, seat: Seat, why: str) -> None:
        for client in self.clients:
            if client.seat is seat:
                self._unseat(client, why)

    def _room_of(self, code: str) -> Room | None:
        kept = code in self.store.games
        return self.rooms.get(code) or (self._restore(code) if kept else None)

    # Ways into a game

    def _create(self, client: Client, wish: messages.Create) -> None:
        room = client.room
        double_tap = room and room.phase is Phase.WAITING and room.board is wish.variant
        if not double_tap:
            self._seat(client, self._new_room(wish.variant), Seat(wish.shown_name("Player 1")))

    def _with_computer(self, client: Client, wish: messages.Solo | messages.Watch) -> None:
        board = wish.variant
        names = [wish.opponent] if isinstance(wish, messages.Solo) else wish.players
        for name in names:
            if name not in self.computer.opponents:
                raise InputError(f"Choose an opponent from: {', '.join(self.computer.opponents)}.")
            if name == "perfect":
                check_solvable(board)
        room = self._new_room(board)
        if isinstance(wish, messages.Solo):
            room.sit(seat := Seat(wish.shown_name("You")))
        else:
            room.watcher = seat = Seat("")
        for name in names:
            room.sit(Seat(name, computer=True))
        self._seat(client, room, seat)

    def _find(self, client: Client, find: messages.Find, news: str = "") -> None:
        # They may be paired already, and have asked twice, or have lost the answer.
        for room in self.rooms.values():
            seat = _own_seat(client, room) if room.paired and room.underway else None
            if seat and not (seat.here and room.has_moved(seat)):
                self._join(client, messages.Join(type="join", code=room.code))
                return
        others = (x for x in self._waiting if not (x.silent or x.person == client.person))
        if client.silent or (host := next(others, None)) is None:
            self._step_out(client)
            self._waiting[client] = find
            client.send({"type": "alone", "message": news})
            return
        room = self._new_room(make_board(STRANGERS_BOARD))
        room.paired = True
        seats = Seat(self._waiting[host].shown_name("Player 1")), Seat(find.shown_name("Player 2"))
        for seat in seats:
            room.sit(seat)
        for seated, seat in zip((host, client), seats, strict=True):
            self._seat(seated, room, seat)
        for tab in list(self._waiting):
            if tab.person in (host.person, client.person):
                del self._waiting[tab]
                self._unseat(tab, "Your game has started in another tab.")

    def _pair_anew_if_stranded(self, room: Room) -> None:
        """A stranger has no link to share, so nobody else could take the other seat."""
        late = room.phase is Phase.GATHERING and self.clock() - room.changed > PAIRING_SECONDS
        if not (room.phase is Phase.WAITING or (late and room.round == 1)):
            return
        news = f"The other player {'did not turn up' if late else 'has left'}."
        seated = [(x, x.seat) for x in self.clients if x.room is room and x.seat]
        for client, _ in seated:
            client.room = client.seat = None
        self._free(room)
        for client, seat in seated:
            name = "" if seat.name in ("Player 1", "Player 2") else seat.name
            self._find(client, messages.Find(type="find", name=name), news)

    def _join(self, client: Client, join: messages.Join) -> None:
        room = self._room_of(code := typed_code(join.code))
        if room and room.check_clocks():
            self._announce(room)
        seat = room and _own_seat(client, room)
        if room is None or (seat and seat.left):
            why = "You have left that game." if room else self._why_no_room(code)
            client.send({"type": "closed", "message": why, "code": code})
            return
        if seat and seat.send and join.reviewing and client.seat is not seat:
            client.send({"type": "closed", "message": "", "code": code})
            return
        if seat and code not in self.rooms:
            self._make_space()
            self.rooms[code] = room
        if seat and client.seat is not seat:
            self._unseat_holder(seat, "You have opened this game somewhere else.")
        elif not seat and (absent := room.drop_absent_guest()):
            self._unseat_holder(absent, _REPLACED)
        replaced = any(x.person == client.person and not x.left for x in room.unseated)
        if replaced and not seat and room.phase is not Phase.WAITING:
            client.send({"type": "closed", "message": _REPLACED, "code": code})
            return
        taken = [other.name for other in room.seats]
        name = join.shown_name("Player 1" if "Player 2" in taken else "Player 2")
        self._seat(client, room, seat or Seat(name, naming=join.ask_name))

    def _why_no_room(self, code: str) -> str:
        if code in self._closed:
            return "That room has closed. Everyone left it, or it stood idle."
        if is_code(code):
            return "That room is gone, most likely because the server has restarted."
        return "There is no room with that code. Check it for a typo."

    def _in_room(
        self, client: Client, message: messages.Move | messages.Rename | messages.Request
    ) -> None:
        room = client.room
        seat = client.seat
        if not (room and seat):
            raise InputError("You are not in a game.")
        match message:
            case messages.Request() if message.round not in (None, room.round):
                return None
            case messages.Move():
                return self._turns.move(room, seat, message.line)
            case messages.Request(type="record"):
                return client.send({"type": "record", "text": room.record().to_json()})
            case messages.Request(type="hint" | "review"):
                return self._turns.coach(client, room, seat, message.type)
            case messages.Rename():
                room.rename(seat, message.shown_name(seat.name))
            case messages.Request(type="rematch"):
                room.ask_rematch(seat)
            case messages.Request(type="undo"):
                room.undo(seat)
            case messages.Request(type="pause"):
                room.paused = not room.paused and seat is room.watcher
        return self._turns.attend(room)


def _own_seat(client: Client, room: Room) -> Seat | None:
    """A kept game that is nobody's goes to the first who opens it."""
    return next((seat for seat in room.people if seat.person in (client.person, "")), None)
