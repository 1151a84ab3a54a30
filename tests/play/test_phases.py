"""Random orders of joining, leaving, dropping, reloading and rematching."""

import json
import random

from hall import Hall, Page

from doublecross.play import room as rooms
from doublecross.play.lobby import PAIRING_SECONDS
from doublecross.play.phases import NEXT, Event

ACTS = ["enter"] * 4 + ["move"] * 5 + ["rematch"] * 2
ACTS += ["name", "leave", "menu", "close", "freeze", "reload", "reload", "wait", "wait long"]


class Person:
    """Someone with one tab. They know only what they did, and what their page was sent."""

    def __init__(self, hall, name):
        self.hall, self.name, self.page = hall, name, None
        self.left, self.asked = set(), None

    @property
    def code(self):
        """Of the room that their page shows."""
        return self.page["code"] if self.page and self.page.client.room else None

    @property
    def present(self):
        return bool(self.code) and not self.page.deaf

    def open(self):
        self.close()
        self.page = Page(self.hall, self.name)

    def close(self):
        if self.page:
            self.hall.disconnect(self.page.client)
            self.hall.pages.remove(self.page)
        self.page = None

    def does(self, act, link, rng):
        code = self.code
        if act == "enter" and not self.present:
            self.open()
            wish = {"kind": "join", "code": f"{link}.", "ask_name": rng.random() < 0.4}
            self.page.say(**wish if link else {"kind": "find"}, name=self.name)
            self.left.discard(self.code)
        elif act == "reload" and code:
            self.open()
            self.page.say("join", code=code, name=self.name)
        elif act == "close":
            self.close()
        elif not self.present:
            return
        elif act == "freeze":
            self.page.deaf = True
        elif act == "move" and self.page["toPlay"] == self.page["you"]:
            assert self.page.say("move", line=len(self.page["moves"])) is None
        elif act == "name":
            self.page.say("rename", name=self.name)
        elif act == "rematch" and self.page["over"]:
            self.asked = code, self.page["round"]
            for _ in range(2):  # a double click
                assert self.page.say("rematch", round=self.asked[1]) is None
        elif act in ("leave", "menu"):
            self.left |= {code} if act == "leave" else set()
            self.asked = None
            self.page.say(act)
            self.page.say("games")


def check_truth(you, people):
    page, said = you.page, you.page["message"]
    if page["phase"] == "waiting":
        assert "Waiting" in said
        assert not page.client.room.paired  # a stranger has no link to share
        return
    seat = page["seats"][1 - page["you"]]
    other = people[seat["name"]]
    there, left = other.code == you.code, you.code in other.left
    assert ("Your turn" in said) == (page["toPlay"] == page["you"])
    assert (f"{other.name} has left" in said or f"{other.name} left" in said) == left
    gone = any(words in said for words in ("is away", "dropped out", "not come back"))
    assert gone or there or left
    assert not (gone and other.present and there and "not come back" not in said)
    asked = other.asked == (you.code, page["round"]) and not left
    assert asked or "wants a rematch" not in said
    if asked and not page.client.room.unseated:
        assert "wants a rematch" in said
    if not page["over"] and page["secondsLeft"] is None:
        assert "No clock runs" in said or page["seats"][page["you"]]["naming"]


def test_every_page_says_what_is_true_and_has_a_way_on(tmp_path, monkeypatch):
    happened, happen = set(), rooms.Room._happen

    def noting(room, event):
        happened.add((room.phase, event))
        happen(room, event)

    monkeypatch.setattr(rooms.Room, "_happen", noting)
    hall = Hall(tmp_path)
    for seed in range(300):
        rng, link = random.Random(seed), None
        people = {name: Person(hall, name) for name in ("A", "B", "C")}
        if seed % 3:
            people["A"].open()
            people["A"].page.say("create", name="A", board="1x1")
            link = people["A"].code
        for _ in range(60):
            before = {x: (x.code, x.page["round"], x.page["moves"], x.page["over"])
                      for x in people.values() if x.present}  # fmt: skip
            act = rng.choice(ACTS)
            rng.choices([*people.values()], [3, 3, 1])[0].does(act, link, rng)
            hall.wait({"wait": 7, "wait long": 61}.get(act, 0))
            hall.tick()
            for you in people.values():
                if you.present:
                    check_truth(you, people)
                    code, round, moves, over = before.get(you, (None,) * 4)
                    if (code, round) == (you.code, you.page["round"]) and not over:
                        assert you.page["moves"][: len(moves)] == moves  # no board is wiped
                    if you.page.client.room.paired and you.page["phase"] == "gathering":
                        waited = hall.now - you.page.client.room.changed
                        assert waited <= PAIRING_SECONDS or you.page["round"] > 1
                elif you.page and you.page.client.at_menu:
                    listed = json.dumps(you.page.latest["games"])
                    assert listed == json.dumps({"type": "games", "games": you.page.games()})
        for you in people.values():
            you.close()
        hall.rooms.clear()
    assert {step for step in NEXT if step[1] is not Event.CLOSE} <= happened


def test_a_connection_that_drops_during_pairing_strands_nobody(tmp_path):
    hall = Hall(tmp_path)
    ann, bo = Page(hall, "a"), Page(hall, "b")
    ann.say("find")
    ann.deaf = True
    hall.wait(1)
    bo.say("find", name="Bo")
    (again := Page(hall, "a")).say("find")
    assert (again["code"], again["message"]) == (bo["code"], "Your turn.")
    again.say("leave")

    (cy := Page(hall, "c")).say("find")
    cy.deaf = True
    hall.wait(1)
    bo.say("find", name="Bo")
    hall.wait(PAIRING_SECONDS + 8)
    assert bo.latest["alone"]["message"] == "The other player did not turn up."
    (di := Page(hall, "d")).say("find")
    assert [seat["name"] for seat in di["seats"]] == ["Bo", "Player 2"]


def test_people_are_told_why(tmp_path):
    hall = Hall(tmp_path)
    ann, bo, cy = (Page(hall, person) for person in "abc")
    ann.say("create", name="Ann")
    bo.say("join", code=ann["code"], ask_name=True)
    ann.say("move", line=0)
    assert "No clock runs until Player 2 gives a name" in ann["message"]
    hall.disconnect(bo.client)
    cy.say("join", code=ann["code"], ask_name=True)
    (bo := Page(hall, "b")).say("join", code=ann["code"])
    assert "took your seat" in bo.latest["closed"]["message"]
    ann.say("leave")
    assert cy["moves"] == [0]
    assert cy["message"] == "No clock was running, so the game is called off. Ann has left."
