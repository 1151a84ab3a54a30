"""One open page, and whether it is still listening."""

from dataclasses import dataclass

from doublecross.play.room import Room, Seat, Send

BEAT_SECONDS = 2
SILENT_SECONDS = 4  # after a beat, with no answer


@dataclass(eq=False)
class Client:
    send: Send
    heard: float = 0  # when it last spoke
    person: str = ""  # a digest of its secret, once it has said hello
    room: Room | None = None
    seat: Seat | None = None
    coaching: bool = False  # whether the coach is working on a request of theirs
    at_menu: bool = False  # whether it shows the list of their games
    silent: bool = False
    _asked: float | None = None  # when the beat was sent that it has yet to answer

    def hear(self, now: float) -> bool:
        """Note a message, and return whether it ends a silence."""
        was_silent = self.silent
        self.heard, self._asked, self.silent = now, None, False
        return was_silent

    def sound(self, now: float) -> bool:
        """Send a beat if one is due, and return whether the page has just fallen silent.

        The server leads, since a browser slows the timers of a tab that is out of view.
        """
        if not self.person or self.silent:
            return False
        if self._asked is not None:
            self.silent = now - self._asked > SILENT_SECONDS
        elif now - self.heard >= BEAT_SECONDS:
            self._asked = now
            self.send({"type": "beat"})
        return self.silent
