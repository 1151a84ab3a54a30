"""A room's life, as a state machine."""

from enum import StrEnum, auto


class Phase(StrEnum):
    WAITING = auto()  # one seat is free
    GATHERING = auto()  # both are taken, and lines may be drawn, but no clock runs yet
    PLAYING = auto()
    OVER = auto()
    CLOSED = auto()


class Event(StrEnum):
    SEATS_FILLED = auto()
    SEAT_FREED = auto()  # by someone who drew no line
    ALL_READY = auto()  # both are present, and neither is being asked for a name
    NEVER_ARRIVED = auto()  # a page turns out to have been silent since before the clock started
    ENDED = auto()  # by the last line, by a forfeit, or called off
    REMATCH = auto()
    CLOSE = auto()


# An event that is not listed for a phase cannot happen in it.
NEXT = {
    (Phase.WAITING, Event.SEATS_FILLED): Phase.GATHERING,
    (Phase.GATHERING, Event.SEAT_FREED): Phase.WAITING,
    (Phase.GATHERING, Event.ALL_READY): Phase.PLAYING,
    (Phase.GATHERING, Event.ENDED): Phase.OVER,
    (Phase.PLAYING, Event.NEVER_ARRIVED): Phase.GATHERING,
    (Phase.PLAYING, Event.SEAT_FREED): Phase.WAITING,
    (Phase.PLAYING, Event.ENDED): Phase.OVER,
    (Phase.OVER, Event.SEAT_FREED): Phase.WAITING,
    (Phase.OVER, Event.REMATCH): Phase.GATHERING,
} | {(phase, Event.CLOSE): Phase.CLOSED for phase in Phase}
