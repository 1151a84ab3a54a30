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
from doublecross.play.phases import NEXT, Event, Phase

MOVE_SECONDS = 60
RETURN_SECONDS = 60
IDLE_SECONDS = 30 * 60
_REMEMBERED = 20  # of those who have lost a seat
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

    @property
    def here(self) -> bool:
        return self.away_since is None and not self.left


class Room:
    """Its `phase` changes only by the events of `phases.py`."""

    def __init__(self, code: str, board: Board, clock: Callable[[], float]) -> None:
        self.code = code
        self.board = board
        self.clock = clock
        self.phase = Phase.WAITING
        self.seats: list[Seat] = []  # the one that moves first, first
        self.watcher: Seat | None = None  # of a game between two computers
        self.paired = False  # whether its people are strangers, and not a host and a guest
        self.unseated: list[Seat] = []  # who left before drawing a line, or were replaced
        self.round = 1
        self.paused = False
        self.started = self.changed = clock()  # the clock, and the present move
        self._clear_board()

    def _clear_board(self) -> None:
        self.position = Position(self.board)
        self.forfeit: tuple[Seat, str] | None = None
        self.undone = self.hinted = False  # either way, the result is kept apart as helped

    def _happen(self, event: Event) -> None:
        self.phase = NEXT[self.phase, event]
        self.changed = self.clock()

    def _settle(self) -> None:
        """Make any change of phase that is now due."""
        people = self.people
        if self.phase is Phase.OVER and all(seat.wants_rematch and seat.here for seat in people):
            for seat in people:
                seat.wants_rematch = False
            self.seats.reverse()
            self.round += 1
            self._clear_board()
            self._happen(Event.REMATCH)
        if self.phase is Phase.WAITING and len(self.seats) == 2:
            self._happen(Event.SEATS_FILLED)
        if self.phase is Phase.GATHERING and all(seat.here and not seat.naming for seat in people):
            self._happen(Event.ALL_READY)
            self.started = self.changed
        if self.underway and (self.position.over or self.forfeit):
            self._happen(Event.ENDED)

    def restore(self, position: Position) -> None:
        self.position = position
        self._settle()

    def close(self) -> None:
        self._happen(Event.CLOSE)

    @property
    def opponent(self) -> str | None:
        """The computer's name, or None in a game between people."""
        return next((seat.name for seat in self.seats if seat.computer), None)

    @property
    def people(self) -> list[Seat]:
        return [self.watcher] if self.watcher else [s for s in self.seats if not s.computer]

    @property
    def underway(self) -> bool:
        return self.phase in (Phase.GATHERING, Phase.PLAYING)

    @property
    def over(self) -> bool:
        return self.phase is Phase.OVER

    @property
    def called_off(self) -> bool:
        """Whether someone left while no clock ran, so that the game has no result."""
        return self.over and not (self.position.over or self.forfeit)

    @property
    def mover(self) -> Seat | None:
        """Whose turn it is, while a game is on."""
        return self.seats[self.position.to_play] if self.underway else None

    @property
    def winner(self) -> int | None:
        return 1 - self.seats.index(self.forfeit[0]) if self.forfeit else self.position.winner

    def has_moved(self, seat: Seat) -> bool:
        return self.seats.index(seat) in self.position.history().to_play[:-1]

    # Coming and going

    def sit(self, seat: Seat) -> None:
        if gone := [other for other in self.seats if other.left]:
            raise InputError(f"{gone[0].name} has left that game, so it is over. Create a room.")
        if self.phase is not Phase.WAITING:
            raise InputError("That room is full. Create one of your own.")
        self.seats.append(seat)
        self._settle()

    def arrive(self, seat: Seat) -> None:
        seat.away_since = None
        self._settle()

    def rename(self, seat: Seat, name: str) -> None:
        seat.name, seat.naming = name, False
        self._settle()

    def miss(self, seat: Seat, since: float) -> None:
        """Note that someone has not been heard from. They may never have seen this round."""
        if seat.away_since is None:
            seat.away_since = since
            if self.timed and since < self.started:
                self._happen(Event.NEVER_ARRIVED)

    def drop_absent_guest(self) -> Seat | None:
        """Free the seat of a guest who went away without ever moving, and return it."""
        if len(self.seats) < 2 or self.seats[0].left or self.seats[1].here:
            return None
        if self.paired or not self._can_free(guest := self.seats[1]):
            return None
        self._free(guest)
        return guest

    def leave(self, seat: Seat) -> None:
        seat.left = True
        seat.send = None
        for person in self.people:
            person.wants_rematch = False
        if self.phase is Phase.GATHERING and self._can_free(seat):
            self._free(seat)
        elif self.underway:
            self.forfeit = (seat, LEFT) if self.timed else None
            self._happen(Event.ENDED)

    def _can_free(self, seat: Seat) -> bool:
        return not self.opponent and self.round == 1 and not self.has_moved(seat)

    def _free(self, seat: Seat) -> None:
        """Open a seat to the next person. The other's line stays, unless the game had ended."""
        if self.over:
            self._clear_board()
        self.seats.remove(seat)
        self.unseated = [*self.unseated[-_REMEMBERED:], seat]
        self.seats[0].wants_rematch = False
        self._happen(Event.SEAT_FREED)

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
        self.changed = self.clock()
        self.rename(seat, seat.name)  # whoever draws without giving a name needs none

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
        """An offer outlives a reload. The game starts when both want it and are here."""
        if not self.over:
            raise InputError("Finish this game first.")
        seat.wants_rematch = not any(other.left for other in self.people)
        seat.naming = False
        self._settle()

    # The clocks

    @property
    def timed(self) -> bool:
        return self.phase is Phase.PLAYING and not self.opponent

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
            self._settle()
        return self.over

    def record(self) -> Record:
        if len(self.seats) < 2:
            raise InputError("There is no game to download yet.")
        forfeit = self.forfeit and f"{self.forfeit[0].name} {self.forfeit[1]}"
        names = self.seats[0].name, self.seats[1].name
        return Record(self.board, tuple(self.position.moves), names, forfeit)
