"""One table: two seats, the game between them and its clocks. It knows nothing of sockets."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from doublecross.core.errors import InputError
from doublecross.envs.board import Board
from doublecross.envs.notation import LineLike
from doublecross.envs.position import Position
from doublecross.envs.records import Record

MOVE_SECONDS = 60
RETURN_SECONDS = 60
IDLE_SECONDS = 30 * 60
LEFT, OUT_OF_TIME, STAYED_AWAY = "left the game", "ran out of time", "did not come back"

Send = Callable[[dict[str, Any]], None]


@dataclass(eq=False)
class Seat:
    name: str
    send: Send | None = None  # None while nobody is connected
    computer: bool = False
    person: str = ""  # who holds it
    away_since: float | None = None
    left: bool = False  # for good
    naming: bool = False  # whether they are being asked for a name, and so no clock may start
    wants_rematch: bool = False
    told: bool = False  # of how the game ended


class Room:
    def __init__(self, code: str, board: Board, clock: Callable[[], float]) -> None:
        self.code = code
        self.board = board
        self.clock = clock
        self.seats: list[Seat] = []  # the one that moves first, first
        self.watcher: Seat | None = None  # of a game between two computers
        self.round = 0
        self.paused = False
        self.closed = False
        self._start_round()

    def _start_round(self, number: int | None = None) -> None:
        self.round = number or self.round + 1
        self.position = Position(self.board)
        self.forfeit: tuple[Seat, str] | None = None
        self.undone = self.hinted = False  # either way, the result is kept apart as helped
        self.met: float | None = None  # when both were first present. No clock runs before.
        self.changed = self.clock()
        self._meet()

    @property
    def opponent(self) -> str | None:
        """The computer's name, or None in a game between people."""
        return next((seat.name for seat in self.seats if seat.computer), None)

    @property
    def people(self) -> list[Seat]:
        return [self.watcher] if self.watcher else [s for s in self.seats if not s.computer]

    @property
    def over(self) -> bool:
        return self.position.over or self.forfeit is not None

    @property
    def mover(self) -> Seat | None:
        """Whose turn it is, while a game is on."""
        return self.seats[self.position.to_play] if len(self.seats) == 2 and not self.over else None

    @property
    def winner(self) -> int | None:
        return 1 - self.seats.index(self.forfeit[0]) if self.forfeit else self.position.winner

    # Coming and going

    def sit(self, seat: Seat) -> None:
        if len(self.seats) == 2:
            raise InputError("That room is full. Create one of your own.")
        self.seats.append(seat)
        self.changed = self.clock()

    def arrive(self, seat: Seat) -> None:
        seat.away_since = None
        self._meet()

    def _meet(self) -> None:
        ready = [seat for seat in self.seats if seat.away_since is None and not seat.naming]
        if len(ready) == 2 and self.met is None:
            self.met = self.changed = self.clock()

    def rename(self, seat: Seat, name: str) -> None:
        seat.name, seat.naming = name, False
        self._meet()

    def drop_absent_guest(self) -> Seat | None:
        """Free the seat of a guest who went away without ever moving, and return it."""
        if self.opponent or self.round > 1 or len(self.seats) < 2 or self.seats[0].left:
            return None
        guest = self.seats[1]
        if (guest.away_since is None and not guest.left) or self._has_moved(guest):
            return None
        self.seats.remove(guest)
        self.seats[0].wants_rematch = False
        self._start_round(1)
        return guest

    def _has_moved(self, seat: Seat) -> bool:
        return self.seats.index(seat) in self.position.history().to_play[:-1]

    def miss(self, seat: Seat, since: float) -> None:
        """Note that someone has not been heard from. They may never have seen this round."""
        if seat.away_since is None:
            seat.away_since = since
            seat.wants_rematch = False
            if self.met is not None and since < self.met:
                self.met = None

    def leave(self, seat: Seat) -> None:
        seat.left = True
        seat.send = None
        for person in self.people:
            person.wants_rematch = False
        if self.mover and self.met is None and not self.opponent:
            self.seats.remove(seat)  # there was no game to lose, and the other may wait on
            self._start_round(1)
        elif self.mover and seat in self.seats:
            self.forfeit = seat, LEFT

    @property
    def idle(self) -> bool:
        """Whether the room can be freed."""
        deserted = all(seat.left for seat in self.people)
        return deserted or self.clock() - self.changed > IDLE_SECONDS

    @property
    def unattended(self) -> bool:
        """Whether nobody is here, and no clock is running."""
        return not (self.timed or any(seat.send for seat in self.people))

    # Playing

    def move(self, seat: Seat, line: LineLike) -> None:
        if seat is not self.mover:
            raise InputError("It is not your turn." if self.mover else "No game is in progress.")
        self.position.draw(line)
        self.rename(seat, seat.name)  # whoever draws without giving a name needs none
        self.changed = self.clock()

    def undo(self, seat: Seat) -> None:
        """Take back a person's last line, and all that the computer has drawn since."""
        if not (self.opponent and seat in self.seats and self.mover):
            raise InputError("You can take a move back only during a game against the computer.")
        movers = self.position.history().to_play[:-1]
        own = [move for move, mover in enumerate(movers) if self.seats[mover] is seat]
        if not own:
            raise InputError("You have no move to take back.")
        self.position = Position(self.board, self.position.moves[: own[-1]])
        self.undone = True
        self.changed = self.clock()

    def ask_rematch(self, seat: Seat) -> None:
        if not self.over:
            raise InputError("Finish this game first.")
        seat.wants_rematch = not any(other.left for other in self.people)
        seat.naming = False
        if all(other.wants_rematch for other in self.people):
            self.seats.reverse()
            for other in self.people:
                other.wants_rematch = False
            self._start_round()

    # The clocks

    @property
    def timed(self) -> bool:
        return bool(self.mover) and not self.opponent and self.met is not None

    @property
    def seconds_to_move(self) -> float | None:
        return MOVE_SECONDS - (self.clock() - self.changed) if self.timed else None

    def seconds_to_return(self, seat: Seat) -> float | None:
        counting = self.timed and seat.away_since is not None
        return self._deadline(seat)[0] - self.clock() if counting else None

    def _deadline(self, seat: Seat) -> tuple[float, str]:
        """When a seat loses unless it acts, and why."""
        deadlines = [(math.inf, "")]
        if self.timed and seat is self.mover:
            deadlines.append((self.changed + MOVE_SECONDS, OUT_OF_TIME))
        if self.timed and seat.away_since is not None:
            deadlines.append((seat.away_since + RETURN_SECONDS, STAYED_AWAY))
        return min(deadlines)

    def check_clocks(self) -> bool:
        """Enforce the limits of a game between people, and return whether it has just ended."""
        if not self.timed:
            return False
        first = min(self.seats, key=self._deadline)
        deadline, reason = self._deadline(first)
        if self.clock() > deadline:
            self.forfeit = first, reason
        return self.over

    def record(self) -> Record:
        if len(self.seats) < 2:
            raise InputError("There is no game to download yet.")
        forfeit = self.forfeit and f"{self.forfeit[0].name} {self.forfeit[1]}"
        names = self.seats[0].name, self.seats[1].name
        return Record(self.board, tuple(self.position.moves), names, forfeit)
