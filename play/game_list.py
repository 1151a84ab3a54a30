"""The games that a person can go back to: unfinished, or finished while they were away."""

import contextlib
from collections.abc import Callable, Iterable
from typing import Any

from doublecross.core.errors import InputError
from doublecross.play.room import Room, Seat
from doublecross.play.state import shown_name

_KEPT_LISTED = 50  # of the unfinished games that a person has with the computer


def games_of(
    person: str, rooms: Iterable[Room], kept: list[str], restore: Callable[[str], Room]
) -> list[dict[str, Any]]:
    """`kept` has the codes of their unfinished games with the computer, the latest last."""
    found = [room for room in rooms if not room.opponent]
    for code in kept[::-1][:_KEPT_LISTED]:
        with contextlib.suppress(InputError):
            found.append(restore(code))
    seats = ((room, seat) for room in found for seat in room.people if seat.person == person)
    return [_entry(room, seat) for room, seat in seats if _is_listed(room, seat)]


def _is_listed(room: Room, seat: Seat) -> bool:
    if not room.opponent:
        return not (seat.left or (room.over and seat.told))
    return room.underway and bool(room.position.moves if room.watcher else room.has_moved(seat))


def _entry(room: Room, seat: Seat) -> dict[str, Any]:
    return {
        "code": room.code,
        "board": str(room.board),
        "others": [shown_name(other) for other in room.seats if other is not seat],
        "moves": len(room.position.moves),
        "over": room.over,
        "timed": room.timed,
    }
