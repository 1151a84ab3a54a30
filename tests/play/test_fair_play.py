"""Nobody loses a game, a seat or a result through no fault of their own."""

import asyncio
import hashlib
import shutil

import pytest
from hall import Hall, Page
from paths import STORED
from starlette.requests import Request

from doublecross.agents.names import shipped_tier
from doublecross.agents.network.weights import latest_header
from doublecross.envs import make_board
from doublecross.play import game_store, lobby
from doublecross.play.results import Results
from doublecross.play.study import study_routes


@pytest.fixture
def hall(tmp_path):
    return Hall(tmp_path)


@pytest.fixture
def pair(hall):
    ann, bo = Page(hall, "a"), Page(hall, "b")
    ann.say("create", name="Ann", board="2x2")
    bo.say("join", code=ann["code"], name="Bo")
    hall.wait(3)
    return ann, bo


def back(page, person):
    (again := Page(page.hall, person)).say("join", code=page["code"])
    return again


@pytest.mark.parametrize("silent", [False, True])
def test_no_clock_runs_before_both_have_been_present(hall, silent):
    (ann := Page(hall, "a")).say("create")
    ann.deaf = True
    if not silent:
        hall.disconnect(ann.client)
    hall.wait(1 if silent else 300)  # a page that has just frozen still looks present
    bo = back(ann, "b")
    hall.wait(300)
    assert (bo["over"], bo["secondsLeft"], bo["seats"][0]["away"]) == (False, None, True)
    assert (back(ann, "a")["you"], bo["secondsLeft"]) == (0, 60)


def test_a_guest_who_gives_up_waiting_loses_nothing_and_frees_the_seat(hall):
    (ann := Page(hall, "a")).say("create")
    hall.disconnect(ann.client)
    back(ann, "b").say("leave")
    again = back(ann, "a")
    assert (again["over"], len(again["seats"]), back(ann, "c")["you"]) == (False, 1, 1)


def test_the_time_to_come_back_is_the_time_that_is_really_left(pair, hall):
    ann, bo = pair
    hall.wait(45)
    hall.disconnect(ann.client)
    assert bo["seats"][0]["secondsToReturn"] == 12
    hall.wait(13)
    assert bo["forfeit"] == "Ann ran out of time"


def test_a_silence_shows_and_ends(pair, hall):
    ann, bo = pair
    bo.deaf = True
    hall.wait(8)
    assert ann["seats"][1]["away"]
    bo.deaf = False
    hall.wait(1)
    assert not ann["seats"][1]["away"]


def test_a_winner_who_returns_late_is_told_so(pair, hall):
    ann, bo = pair
    hall.disconnect(bo.client)
    ann.say("leave")
    hall.wait(600)
    assert [game["over"] for game in Page(hall, "b").games()] == [True]
    late = back(bo, "b")
    assert (late["winner"], late["you"], late["forfeit"]) == (1, 1, "Ann left the game")
    assert late.games() == []


def test_no_rematch_starts_against_someone_who_has_gone(pair, hall):
    ann, bo = pair
    hall.wait(60)
    bo.say("rematch")
    hall.disconnect(bo.client)
    ann.say("rematch")
    assert ann["round"] == 1
    initials = ann["initials"]
    back(bo, "b")  # whose offer stands
    assert (ann["round"], ann["you"], ann["initials"]) == (2, 1, initials[::-1])


def test_finding_twice_keeps_the_game_and_nobody_meets_themselves(hall):
    ann, tab, bo = Page(hall, "a"), Page(hall, "a"), Page(hall, "b")
    for page in (ann, tab, bo, bo):
        page.say("find")
    assert (ann["code"], ann["over"], "seated" in tab.latest) == (bo["code"], False, False)


def test_a_second_tab_gets_your_own_seat_in_each_of_your_games(hall):
    first, second = Page(hall, "a"), Page(hall, "a")
    first.say("create")
    second.say("create")
    third = back(first, "a")
    assert (third["you"], len(third["seats"])) == (0, 1)
    assert "somewhere else" in first.latest["closed"]["message"]
    assert {game["code"] for game in first.games()} == {third["code"], second["code"]}
    assert Page(hall, "b").games() == Page(hall).games() == []


def test_closed_pages_block_nobody(hall, monkeypatch):
    monkeypatch.setattr(lobby, "MAX_ROOMS", 2)
    monkeypatch.setattr(game_store, "MAX_GAMES", 3)
    for wish in [{"kind": "solo", "opponent": "greedy"}, {"kind": "create"}] * 5:
        page = Page(hall)
        assert page.say(**wish) is None
        hall.disconnect(page.client)
        assert not any(room.opponent for room in hall.rooms.values())
    hall.store.flush()
    assert len(list(hall.store.folder.iterdir())) == 3


def test_a_computer_game_survives_a_restart(hall, tmp_path):
    async def play():
        (page := Page(hall, "a")).say("solo", opponent="greedy", board="2x3", misere=True)
        await page.play()
        page.say("rematch")
        await page.until(lambda: page["toPlay"] == 1)
        await page.play(2)
        page.say("undo")
        page.say("move", line=min({*range(17)} - {*page["moves"]}))
        hall.disconnect(page.client)
        hall.store.flush()
        (hall.store.folder / "BROKEN.json").write_text("{")

        later = Hall(tmp_path)
        assert "full" in Page(later, "b").say("join", code=page["code"])
        (again := Page(later, "a")).say("join", code=page["code"])
        for key in ("moves", "round", "you", "undone", "board"):
            assert again[key] == page[key]
        await again.until(lambda: again["toPlay"] == 1)  # the computer goes on
        again.say("leave")
        later.store.flush()
        assert Hall(tmp_path).store.games == {}

    asyncio.run(play())


def test_a_kept_game_cannot_name_a_player_that_is_not_offered(hall, tmp_path):
    (page := Page(hall, "a")).say("solo", opponent="greedy")
    hall.store.flush()
    (file,) = hall.store.folder.iterdir()
    file.write_text(file.read_text().replace("greedy", "python:os.abort"))
    assert "no longer offers" in Page(Hall(tmp_path), "a").say("join", code=page["code"])


def test_results_are_a_persons_own_and_an_undo_is_not_counted(tmp_path):
    stored = STORED / "0.1.0" / "browser.json"
    shutil.copy(stored, tmp_path / "results.json")
    hall = Hall(tmp_path)

    async def play():
        ann, bo = Page(hall, "a"), Page(hall, "b")
        ann.say("solo", opponent="greedy", board="2x2")
        assert "no move" in ann.say("undo")
        await ann.play(1)
        before = ann["moves"]
        ann.say("move", line=min({*range(12)} - {*before}))
        ann.say("undo")  # while the computer thinks
        await asyncio.sleep(0.2)
        assert (ann["moves"], ann["toPlay"]) == (before, 0)
        await ann.play()
        ann.say("rematch")
        await ann.until(lambda: ann["toPlay"] == 1)
        await ann.play()
        await ann.until(lambda: ann.latest["results"]["rows"])
        assert (bo.latest["results"]["rows"], len(hall.results.rows)) == ([], 2)

    asyncio.run(play())
    (row,) = Page(Hall(tmp_path), "a").latest["results"]["rows"]
    assert row["wins"] + row["draws"] + row["losses"] == 1
    assert (tmp_path / "results.json").read_bytes() == stored.read_bytes()


def test_there_is_no_undo_between_people(pair):
    ann, _ = pair
    ann.say("move", line=0)
    assert "against the computer" in ann.say("undo")


@pytest.mark.parametrize(
    ("games", "level"),
    [
        ([], 2),
        ([("level2", "wins")], 3),
        ([("easy", "losses")] * 2, 1),
        ([("level7", "wins"), ("level7", "losses")] * 6 + [("random", "losses")] * 9, 7),
        ([("hard", "wins")] * 6, 10),
    ],
)
def test_the_suggested_level_follows_the_results(tmp_path, games, level):
    results = Results(tmp_path / "results.json")
    for opponent, outcome in games:
        results.add(opponent, "4x4", outcome)
    assert results.suggestion == f"level{level}"


def test_watching_a_checkpoint_play(tmp_path, trained):
    async def play():
        page = Page(Hall(tmp_path, [str(trained)]), "a")
        page.say("watch", players=[str(trained), "level3"], board="2x2")
        page.say("pause")
        await asyncio.sleep(0.3)
        assert (page["you"], page["moves"]) == (None, [])
        assert page.say("move", line=0) == "It is not your turn."
        page.say("pause")
        await page.until(lambda: page["over"])
        page.say("rematch")
        assert [seat["name"] for seat in page["seats"]] == ["level 3", str(trained)]
        assert page.latest["results"]["rows"] == []

    asyncio.run(play())


def test_an_impossible_count_in_a_persons_results_closes_no_socket(hall, caplog):
    path = hall.results.of(hashlib.sha256(b"p" * 16).hexdigest()[:32]).path
    path.parent.mkdir(parents=True, exist_ok=True)
    row = f'{{"opponent": "hard", "board": "4x4", "wins": {"9" * 400}}}'
    path.write_text(f'{{"version": 1, "results": [{row}]}}')
    page = hall.connect(lambda _: None)
    hall.receive(page, f'{{"type": "hello", "person": "{"p" * 16}"}}')
    assert "holds no results" in caplog.text


def test_a_dropped_upload_is_no_error():
    async def receive():
        return {"type": "http.disconnect"}

    request = Request({"type": "http", "method": "POST", "headers": []}, receive)
    assert asyncio.run(study_routes()[0].endpoint(request)).status_code == 400


@pytest.mark.parametrize("tier", ["easy", "medium", "hard"])
def test_an_even_record_against_a_tier_suggests_the_level_on_its_card(tmp_path, tier):
    results = Results(tmp_path / "results.json")
    for outcome in ["wins", "losses"] * 10:
        results.add(tier, "5x5", outcome)
    card = latest_header(shipped_tier(tier, make_board("5x5"))).card
    assert results.suggestion == card["nearest_level"]
