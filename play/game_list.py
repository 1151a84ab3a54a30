"""The games that a person can go back to: unfinished, or finished while they were away."""

import contextlib
from collections.abc import Callable, Iterable
from typing import Any

from doublecross.core.errors import InputError
from doublecross.play.room import Room, Seat
from doublecross.play.state import shown_name

_KEPT_LISTED = 50  # of the unfinished games that a person has with the computer


def games_of(
    person: str, rooms: Iterable[Room], kept: dict[str, float], restore: Callable[[str], Room]
) -> list[dict[str, Any]]:
    """`kept` has the time of each unfinished game with the computer, by code, the latest last."""
    found = [room for room in rooms if not room.opponent]
    for code in [*reversed(kept)][:_KEPT_LISTED]:
        with contextlib.suppress(InputError):
            found.append(restore(code))
    seats = ((room, seat) for room in found for seat in room.people if seat.person == person)
    return [_entry(room, x, kept.get(room.code)) for room, x in seats if _is_listed(room, x)]


def _is_listed(room: Room, seat: Seat) -> bool:
    if not room.opponent:
        rematch = any(other.wants_rematch for other in room.people)
        return not seat.left and (rematch or not (room.over and seat.told))
    return room.underway and bool(room.position.moves if room.watcher else room.has_moved(seat))


def _entry(room: Room, seat: Seat, played: float | None) -> dict[str, Any]:
    return {
        "code": room.code,
        "board": str(room.board),
        "others": [shown_name(other) for other in room.seats if other is not seat],
        "moves": len(room.position.moves),
        "over": room.over,
        "timed": room.timed,
        "score": room.position.score[:: -1 if seat in room.seats[1:] else 1],  # theirs first
        "rematch": any(other.wants_rematch for other in room.people),
        "played": played,
    }
