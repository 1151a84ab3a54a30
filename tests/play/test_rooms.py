"""Seats, codes and the list of games, and results that mean what they say."""

import asyncio
import json

import pytest
from hall import Hall, Page

from doublecross.envs import Position
from doublecross.play.codes import is_code, new_code
from doublecross.play.results import Results
from doublecross.play.state import _coach


@pytest.fixture
def hall(tmp_path):
    return Hall(tmp_path)


def room_of_two(hall):
    ann, bo = Page(hall, "a"), Page(hall, "b")
    ann.say("create", name="Ann", board="1x1")
    bo.say("join", code=ann["code"], name="Bo")
    return ann, bo


def test_a_guest_who_never_moved_does_not_hold_the_seat(hall):
    for wait in (0, 100):
        ann, bo = room_of_two(hall)
        other = Page(hall, "c")
        assert "full" in other.say("join", code=ann["code"])
        hall.disconnect(bo.client)
        hall.wait(wait)
        assert other.say("join", code=ann["code"], name="Bo") is None
        assert (ann["message"], other["you"], ann["secondsLeft"]) == ("Your turn.", 1, 60)
    ann.say("move", line=0)
    other.say("move", line=1)
    hall.disconnect(other.client)
    assert "full" in Page(hall, "d").say("join", code=ann["code"])


@pytest.mark.parametrize("answer", [{"kind": "rename", "name": "Bo"}, {"kind": "move", "line": 1}])
def test_no_clock_runs_while_a_guest_is_asked_for_a_name(hall, answer):
    (ann := Page(hall, "a")).say("create")
    (bo := Page(hall, "b")).say("join", code=ann["code"], ask_name=True)
    ann.say("move", line=0)
    hall.wait(100)
    assert (bo["over"], bo["secondsLeft"], bo["seats"][1]["naming"]) == (False, None, True)
    bo.say(**answer)
    assert ann["secondsLeft"] == 60


def test_a_typo_a_closed_room_and_a_restart_are_told_apart(hall, tmp_path):
    def told(lobby, code):
        (page := Page(lobby, "b")).say("join", code=code)
        return page.latest["closed"]["message"]

    (ann := Page(hall, "a")).say("create")
    code = ann["code"]
    ann.say("leave")
    assert ("closed" in told(hall, code), "restarted" in told(Hall(tmp_path), code)) == (True, True)
    assert "typo" in told(hall, code[:5])
    for code in (new_code() for _ in range(20)):
        wrong = {code[:k] + letter + code[k + 1 :] for k in range(6) for letter in "AZ29O"}
        wrong |= {code[:k] + code[k + 1] + code[k] + code[k + 2 :] for k in range(5)}
        assert [text for text in wrong | {code} if is_code(text)] == [code]


def test_waiting_in_two_tabs_starts_one_game(hall):
    first, second, bo, cy = (Page(hall, person) for person in "aabc")
    for page in (first, second, bo, cy):
        page.say("find")
    assert "another tab" in second.latest["closed"]["message"]
    assert (first["code"], "alone" in cy.latest) == (bo["code"], True)


def test_helped_games_are_kept_apart_and_an_unfinished_one_stays_listed(hall, tmp_path):
    async def play():
        page = Page(hall, "a")
        page.say("solo", opponent="level9", board="2x2")
        page.say("hint")
        await page.until(lambda: "hint" in page.latest)
        await page.play(1)
        code = page["code"]
        for _ in range(6):
            page.say("menu")
            page.say("solo", opponent="random", board="1x1")
            await page.play()
        page.say("menu")
        assert [game["code"] for game in page.games()] == [code]
        hall.store.flush()
        await page.until(lambda: sum(row["losses"] for row in page.latest["results"]["rows"]) == 6)

        (page := Page(Hall(tmp_path), "a")).say("join", code=code)
        await page.play()
        await page.until(lambda: page.latest["results"]["helped"])
        results = page.latest["results"]
        assert [row["opponent"] for row in results["helped"] + results["rows"]] == [
            "level9",
            "random",
        ]

    asyncio.run(play())


def test_the_menu_lists_no_game_without_a_move_and_removes_any(hall):
    async def play():
        page = Page(hall, "a")
        page.say("solo", opponent="level2")
        page.say("solo", opponent="level3")
        await page.play(1)
        code = page["code"]
        page.say("create")  # which keeps the game that the page was in
        page.say("menu")
        assert [game["others"] for game in page.games()] == [[], ["level 3"]]
        Page(hall, "b").say("remove", code=code)
        assert len(page.games()) == 2
        for game in page.games():
            page.say("remove", code=game["code"])
        hall.tick()
        assert (page.latest["games"]["games"], hall.rooms) == ([], {})

    asyncio.run(play())


@pytest.mark.parametrize(("extra_turn", "offered"), [(True, 3), (False, 1)])
def test_the_coach_counts_and_marks_what_can_be_taken(extra_turn, offered):
    moves = ["a1-b1", "b1-c1", "c1-d1", "a2-b2", "b2-c2", "c2-d2", "a1-a2"]
    coach = _coach(Position("1x3", moves, extra_turn=extra_turn))
    assert (coach["takeable"], coach["offered"]) == ([0], offered)


def test_helped_wins_lift_no_suggestion_and_version_1_gains_them(tmp_path):
    row = {"opponent": "hard", "board": "4x4", "wins": 0, "draws": 1, "losses": 9}
    (path := tmp_path / "r.json").write_text(json.dumps({"version": 1, "results": [row]}))
    before = Results(path).suggestion
    for _ in range(5):
        Results(path).add("hard", "4x4", "wins", helped=True)
    results = Results(path)
    assert (results.rows, results.helped[0]["wins"], results.suggestion) == ([row], 5, before)


def finished_pair(hall):
    ann, bo = Page(hall, "a"), Page(hall, "b")
    ann.say("create", board="1x1")
    ann.say("create", board="1x1")  # a double tap
    bo.say("join", code=ann["code"])
    for line in range(4):
        (ann, bo)[line % 2].say("move", line=line)
    assert (len(hall.rooms), ann["over"]) == (1, True)
    return ann, bo


def test_the_menu_leads_back_to_a_rematch(hall):
    ann, bo = finished_pair(hall)
    hall.disconnect(bo.client)
    bo = Page(hall, "b")
    assert bo.games() == []
    ann.say("rematch")
    assert [(game["rematch"], game["score"]) for game in bo.games()] == [(True, (1, 0))]


def test_a_tab_in_review_takes_no_seat_from_another(hall):
    ann, _ = finished_pair(hall)
    Page(hall, "a").say("join", code=ann["code"], reviewing=True)
    assert ann.client.room
    hall.disconnect(ann.client)
    (again := Page(hall, "a")).say("join", code=ann["code"], reviewing=True)
    assert again.client.room
