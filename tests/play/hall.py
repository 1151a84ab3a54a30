"""A lobby on a clock that the tests turn by hand, and pages that talk to it."""

import asyncio
import json

from doublecross.play.computer import Computer
from doublecross.play.lobby import Lobby
from doublecross.play.results import Results


class Page:
    """It says hello, as a `person` or else as someone new, and answers beats until it is `deaf`."""

    def __init__(self, hall, person=None):
        self.hall, self.latest, self.deaf = hall, {}, False
        self.client = hall.connect(lambda message: self.latest.update({message["type"]: message}))
        hall.pages.append(self)
        self.person = person or f"{len(hall.pages)}-"
        self.say("hello", person=self.person * 16)

    def say(self, kind, **fields):
        """Send a message, and return the refusal if there is one."""
        self.hall.receive(self.client, json.dumps({"type": kind, **fields}))
        return self.latest.pop("error", {}).get("message")

    def __getitem__(self, key):
        return (self.latest["seated"] | self.latest["state"])[key]

    def games(self):
        self.say("games")
        return self.latest["games"]["games"]

    async def until(self, ready):
        async with asyncio.timeout(120):
            while not ready():
                await asyncio.sleep(0.002)

    async def play(self, lines=None):
        """Draw the lowest open line so many times, or to the end."""
        while not self["over"] and lines != 0:
            self.say("move", line=min({*range(len(self["board"]["lines"]))} - {*self["moves"]}))
            await self.until(lambda: self["toPlay"] != 1 - self["you"])
            lines = lines and lines - 1


class Hall(Lobby):
    def __init__(self, folder, extras=()):
        self.now, self.pages = 0, []
        super().__init__(Computer(extras), Results(folder / "results.json"), lambda: self.now, 0)

    def wait(self, seconds):
        for _ in range(seconds):
            self.now += 1
            self.tick()
            for page in self.pages:
                if not page.deaf and page.latest.pop("beat", None):
                    page.say("beat")
