"""One table: two seats, the game between them and its clocks. It knows nothing of sockets."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from doublecross.analysis import advise
from doublecross.core.errors import InputError
from doublecross.envs.board import Board
from doublecross.envs.notation import LineLike
from doublecross.envs.position import Position
from doublecross.envs.records import Record
from doublecross.envs.render import initials

MOVE_SECONDS = 60
RETURN_SECONDS = 60
IDLE_SECONDS = 30 * 60

Send = Callable[[dict[str, Any]], None]


@dataclass(eq=False)
class Seat:
    name: str
    send: Send | None = None  # None while nobody is connected
    computer: bool = False
    token: str = field(default_factory=secrets.token_urlsafe)
    away_since: float | None = None
    left: bool = False  # for good
    wants_rematch: bool = False


class Room:
    def __init__(self, code: str, board: Board, clock: Callable[[], float]) -> None:
        self.code = code
        self.board = board
        self.clock = clock
        self.seats: list[Seat] = []  # the one that moves first, first
        self.round = 0
        self._start_round()

    def _start_round(self) -> None:
        self.round += 1
        self.position = Position(self.board)
        self.forfeit: tuple[Seat, str] | None = None
        self.changed = self.clock()

    @property
    def opponent(self) -> str | None:
        """The computer's name, or None in a game between people."""
        return next((seat.name for seat in self.seats if seat.computer), None)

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

    def sit(self, seat: Seat) -> None:
        if len(self.seats) == 2:
            raise InputError("That room is full. Create one of your own.")
        self.seats.append(seat)
        self.changed = self.clock()

    def move(self, seat: Seat, line: LineLike) -> None:
        if seat is not self.mover:
            raise InputError("It is not your turn." if self.mover else "No game is in progress.")
        self.position.draw(line)
        self.changed = self.clock()

    def ask_rematch(self, seat: Seat) -> None:
        if not self.over:
            raise InputError("Finish this game first.")
        seat.wants_rematch = True
        if all((other.wants_rematch or other.computer) and not other.left for other in self.seats):
            self.seats.reverse()
            for other in self.seats:
                other.wants_rematch = False
            self._start_round()

    def leave(self, seat: Seat, reason: str = "left the game") -> None:
        if self.mover:
            self.forfeit = seat, reason
        seat.left = True
        seat.send = None

    def check_clocks(self) -> bool:
        """Enforce the limits of a game between people, and return whether anything changed."""
        if self.opponent or len(self.seats) < 2:
            return False
        now = self.clock()
        changed = False
        away = [(s.away_since, s) for s in self.seats if s.away_since is not None and not s.left]
        for since, seat in sorted(away, key=lambda pair: pair[0]):
            if now - since > RETURN_SECONDS:
                self.leave(seat, "did not come back")
                changed = True
        if self.mover and now - self.changed > MOVE_SECONDS:
            self.forfeit = (self.mover, "ran out of time")
            changed = True
        return changed

    @property
    def idle(self) -> bool:
        """Whether the room can be freed."""
        deserted = all(seat.left or seat.computer for seat in self.seats)
        return deserted or self.clock() - self.changed > IDLE_SECONDS

    def record(self) -> Record:
        if len(self.seats) < 2:
            raise InputError("There is no game to download yet.")
        forfeit = self.forfeit and f"{self.forfeit[0].name} {self.forfeit[1]}"
        names = self.seats[0].name, self.seats[1].name
        return Record(self.board, tuple(self.position.moves), names, forfeit)

    def broadcast(self) -> None:
        """Send each connected person all that their page draws."""
        position = self.position
        names = [seat.name for seat in self.seats]
        timed = self.mover and not self.opponent
        state = {
            "type": "state",
            "round": self.round,
            "seats": [
                {"name": s.name, "away": s.away_since is not None, "left": s.left}
                | {"wantsRematch": s.wants_rematch}
                for s in self.seats
            ],
            "initials": initials([*names, ""][:2]),
            "moves": list(position.moves),
            "owners": position.owners.tolist(),
            "score": position.score,
            "toPlay": position.to_play if self.mover else None,
            "secondsLeft": MOVE_SECONDS - (self.clock() - self.changed) if timed else None,
            "over": self.over,
            "winner": self.winner,
            "forfeit": self.forfeit and self.record().forfeit,
            "coach": self._coach() if self.opponent else None,
        }
        for number, seat in enumerate(self.seats):
            if seat.send:
                seat.send(state | {"you": number})

    def _coach(self) -> dict[str, Any]:
        advice = advise(self.position)
        return {
            "chains": [vars(chain) | {"long": chain.long} for chain in advice.chains],
            "safe": len(advice.safe_lines),
            "longChains": advice.long_chains,
            "favoured": advice.favoured,
        }
