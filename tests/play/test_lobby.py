"""Rooms, clocks and matchmaking, on a clock that the tests turn by hand."""

import asyncio
import functools
import json
import threading

import pytest
from hall import Hall, Page

from doublecross.agents import load, solve
from doublecross.envs import InputError, Position, Record
from doublecross.play import computer, lobby
from doublecross.play.results import Results
from doublecross.play.room import IDLE_SECONDS


@pytest.fixture
def hall(tmp_path):
    return Hall(tmp_path)


@pytest.fixture
def pair(hall):
    ann, bo = Page(hall), Page(hall)
    ann.say("create", name="Ann")
    hall.wait(100)  # no clock runs until both are there
    bo.say("join", code=f" {ann['code'].lower()} ", name="Bo")
    return ann, bo


def test_only_the_mover_can_move(pair, hall):
    ann, bo = pair
    assert bo.say("move", line=0) == "It is not your turn."
    assert Page(hall).say("move", line=0) == "You are not in a game."
    assert "full" in Page(hall).say("join", code=ann["code"])
    assert ann.say("move", line="a1-b1") is None
    assert "already drawn" in bo.say("move", line=0)
    assert (bo["moves"], bo["toPlay"], bo["board"]["name"], bo["coach"]) == ([0], 1, "4x4", None)
    assert "no coach" in bo.say("hint")
    assert ann.client.person not in json.dumps(bo.latest)


def test_a_loss_on_time_and_a_rematch(pair, hall):
    ann, bo = pair
    hall.wait(59)
    ann.say("move", line=0)
    hall.wait(59)
    assert not bo["over"]
    assert bo.say("rematch") == "Finish this game first."
    hall.now += 2  # a late move loses even before the next tick
    assert bo.say("move", line=1) == "No game is in progress."
    assert (ann["winner"], ann["forfeit"]) == (0, "Bo ran out of time")
    ann.say("rematch")
    assert bo["over"]
    bo.say("rematch")
    assert (bo["you"], bo["toPlay"], bo["moves"], bo["secondsLeft"]) == (0, 0, [], 60)


def test_a_dropped_player_has_a_minute_to_come_back(pair, hall):
    ann, bo = pair
    hall.disconnect(bo.client)
    assert ann["seats"][1]["away"]
    hall.wait(59)
    (again := Page(hall, bo.person)).say("join", code=bo["code"])
    assert (again["you"], ann["seats"][1]["away"]) == (1, False)
    hall.disconnect(again.client)
    ann.say("move", line=0)
    hall.wait(1)
    (again := Page(hall, bo.person)).say("join", code=bo["code"])
    again.say("move", line=1)
    hall.disconnect(again.client)
    hall.wait(30)
    ann.say("move", line=2)
    hall.wait(31)
    assert (ann["winner"], ann["forfeit"]) == (0, "Bo did not come back")


def test_a_seat_has_one_holder(pair, hall):
    ann, _ = pair
    Page(hall, ann.person).say("join", code=ann["code"])
    assert ann.say("move", line=0) == "You are not in a game."


def test_nothing_is_done_before_hello(hall):
    heard = []
    hall.receive(hall.connect(heard.append), '{"type": "create"}')
    assert (heard[-1]["message"], hall.rooms) == ("Say hello first.", {})


def test_matchmaking(hall):
    gone, ann, bo, cy = (Page(hall) for _ in range(4))
    gone.say("find")
    hall.disconnect(gone.client)
    for _ in range(2):
        ann.say("find", name="Ann")
        assert "alone" in ann.latest
        assert not hall.rooms
    bo.say("find")
    assert [seat["name"] for seat in ann["seats"]] == ["Ann", "Player 2"]
    assert ann["code"] == bo["code"]
    cy.say("find")
    assert "alone" in cy.latest


def test_rooms_are_limited_and_freed(hall, monkeypatch):
    monkeypatch.setattr(lobby, "MAX_ROOMS", 2)
    pages = [Page(hall) for _ in range(3)]
    assert [page.say("create") is None for page in pages] == [True, True, False]
    pages[0].say("leave")
    assert pages[2].say("create") is None
    hall.wait(IDLE_SECONDS + 1)
    assert not hall.rooms
    assert "idle" in pages[1].latest["closed"]["message"]


@pytest.mark.parametrize(
    "text",
    [
        *(
            None,
            "",
            "[]",
            "[" * 999,
            " " * 1001,
            '{"type": "dance"}',
            '{"type": "move", "line": 1.5}',
        ),
        '{"type": "create", "name": "' + "x" * 25 + '"}',
        '{"type": "solo", "opponent": "README.md"}',
        '{"type": "solo", "opponent": "expert:network=x"}',
        '{"type": "solo", "opponent": "greedy", "board": "13x13"}',
        '{"type": "create", "board": "tri13"}',
        '{"type": "watch", "players": ["greedy", "python:os.abort"]}',
        '{"type": "hello", "person": "short"}',
    ],
    ids=range(14),
)
def test_bad_messages_are_refused(text, hall):
    hall.receive((page := Page(hall)).client, text)
    assert page.latest["error"]["message"]
    assert not hall.rooms


def test_rounds_against_the_computer(tmp_path, monkeypatch):
    monkeypatch.setattr(computer, "load", functools.partial(load, seed=0))
    hall = Hall(tmp_path)

    async def play():
        (page := Page(hall)).say("solo", opponent="solver", board="2x4")
        for seat in (0, 1):
            assert page["you"] == seat
            while not page["over"]:
                values = solve(page["moves"], "2x4", megabytes=1).values
                page.say("move", line=min(values, key=values.get))
                await page.until(lambda: page["toPlay"] != 1 - page["you"])
            page.say("review")
            await page.until(lambda: "review" in page.latest)
            assert page.latest.pop("review")["text"].startswith("Move") == (seat == 0)  # its win
            page.say("record")
            assert Record.from_json(page.latest["record"]["text"]).replay().winner == 1 - seat
            page.say("rematch")
            await page.until(lambda: page["toPlay"] == page["you"])
        await page.until(lambda: [x["losses"] for x in page.latest["results"]["rows"]] == [2])

    asyncio.run(play())
    row = {"opponent": "solver", "board": "2x4", "wins": 0, "draws": 0, "losses": 2}
    assert Results(tmp_path / "results.json").of(hall.pages[0].client.person).rows == [row]


def test_thinking_experts_stall_no_other_game(tmp_path, monkeypatch):
    release, load = threading.Event(), computer.load

    def slow(name, board, network):
        if name == "expert":
            release.wait(60)
        return load("greedy", board)

    async def play():
        pages = [Page(hall) for _ in range(9)]
        for page, name in zip(pages, ["expert"] * 8 + ["greedy"], strict=True):
            page.say("solo", opponent=name)
            page.say("move", line=0)
        await page.until(lambda: len(page["moves"]) == 2)
        assert [len(page["moves"]) for page in pages] == [1] * 8 + [2]
        release.set()

    monkeypatch.setattr(computer, "load", slow)
    hall = Hall(tmp_path)
    asyncio.run(play())


def test_a_searching_player_is_loaded_once_and_stays_with_its_game():
    loaded = []
    idle = computer._Idle(lambda *a: loaded.append(load(*a)) or loaded[-1])
    games = [Position("3x3", [0]), Position("3x3", [5])]
    idle.choose("solver", games[0])
    busy = idle._take("solver", games[0])
    idle.choose("solver", games[1])
    idle._players.append((busy, [0]))
    assert idle._take("solver", Position("3x3", [0, 1, 2])) is loaded[0]
    idle.choose("solver", Position("3x3", [5, 6, 7]))
    assert len(loaded) == 2
    idle.choose("solver", Position("2x2"))
    assert len(loaded) == 3


def test_perfect_is_refused_on_a_large_board(hall):
    async def play():
        page = Page(hall)
        page.say("solo", opponent="perfect", board="5x5")
        assert not hall.rooms
        page.say("solo", opponent="perfect", board="2x2")
        page.say("move", line=0)
        await page.until(lambda: len(page["moves"]) == 2)

    asyncio.run(play())


def test_a_newer_results_file_is_left_alone(tmp_path):
    (tmp_path / "r.json").write_text('{"version": 3, "results": []}')
    with pytest.raises(InputError, match="Upgrade"):
        Results(tmp_path / "r.json")
