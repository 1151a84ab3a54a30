"""The real server, driven by real Chromium."""

import http.client
import re
import subprocess
import sys

import pytest
from playwright.sync_api import expect
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from doublecross.envs import Record

expect.set_options(timeout=90_000)  # the computer's first move may have to be compiled


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    results = tmp_path_factory.mktemp("play") / "results.json"
    command = [sys.executable, "-u", "-m", "doublecross.cli", "play", "--port=0", "--no-browser"]
    with subprocess.Popen(
        [*command, "--results", results], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            yield re.search(r"127\.0\.0\.1:\d+", server.stdout.readline())[0]
        finally:
            server.kill()


@pytest.fixture
def visit(browser, host):
    pages, trouble = [], []

    def open_page(path="", **options):
        pages.append(page := browser.new_page(**options))
        page.on("pageerror", trouble.append)
        page.on("request", lambda request: host in request.url or trouble.append(request.url))
        page.goto(f"http://{host}/{path}")
        return page

    yield open_page
    for page in pages:
        page.close()
    assert trouble == []


def middle(page, selector):
    box = page.locator(selector).first.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def draw_any(page, touch=False):
    line = page.locator("#board line:not(.drawn)").first.get_attribute("data-line")
    (page.touchscreen.tap if touch else page.mouse.click)(*middle(page, f'[data-line="{line}"]'))
    expect(page.locator(f'[data-line="{line}"]')).to_have_class(re.compile("drawn"))


def test_a_whole_game_against_a_tier_on_a_phone(visit):
    page = visit(viewport={"width": 360, "height": 700}, has_touch=True)
    page.check("[value='3x3']")
    page.check("[value=hard]")
    page.click("#play")
    page.check("#coaching")
    expect(page.locator("#counts")).to_contain_text("24 safe lines")
    page.click("#hint")
    expect(page.locator("#board .marked")).to_have_count(1)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    while page.inner_text("#status") == "Your turn.":
        draw_any(page, touch=True)
        expect(page.locator("#status")).not_to_have_text("hard to play.")
    expect(page.locator("#advice")).to_contain_text(re.compile("turned|threw nothing"))
    expect(page.locator("#tally")).to_contain_text("lost 1")
    with page.expect_download() as download:
        page.click("#download")
    game = Record.load(download.value.path()).replay()
    assert page.locator("#board text").all_text_contents() == ["YH"[owner] for owner in game.owners]
    page.click("#rematch")
    expect(page.locator("#seats .name")).to_have_text(["hard", "You"])
    expect(page.locator("#board .drawn")).to_have_count(1)


def test_two_browsers_with_a_reload_and_a_rematch(visit):
    name, ann = "<b>Ann</b>", visit()
    ann.fill("#name", name)
    ann.click("#create")
    expect(ann.locator("#invite")).to_be_visible()
    bo = visit("#" + ann.input_value("#link").split("#")[1])
    for drawn in range(40):
        if drawn == 15:
            bo.reload()
        for page in (ann, bo):
            expect(page.locator("#seats .name")).to_have_text([name, "Player 2"])
            expect(page.locator("#board .drawn")).to_have_count(drawn)
        draw_any(ann if ann.inner_text("#status").startswith("Your turn") else bo)
    expect(bo.locator("#coach-switch")).to_be_hidden()
    ann.click("#rematch")
    expect(bo.locator("#status")).to_contain_text(f"{name} wants a rematch")
    bo.click("#rematch")
    expect(bo.locator("#status")).to_have_text("Your turn.")
    expect(ann.locator("#board .drawn")).to_have_count(0)


def test_sliding_and_keys_after_finding_nobody(visit):
    page = visit()
    page.click("#find")
    expect(page.locator("#alone")).to_contain_text("Nobody else is waiting")
    page.click("#instead")
    expect(page.locator("#status")).to_have_text("Your turn.")
    reached = set()
    for key in ["Right", "Down", "Left", "Up"] * 2:
        for _ in range(3):
            page.keyboard.press(f"Arrow{key}")
            reached.add(int(page.locator("#board .chosen").get_attribute("data-line")))
    assert min(reached) < 20 <= max(reached)  # lines of both directions

    page.mouse.move(*middle(page, '[data-line="0"]'))
    page.mouse.down()
    page.mouse.move(*middle(page, '[data-line="26"]'))
    expect(page.locator("#board .drawn")).to_have_count(0)
    page.mouse.up()
    expect(page.locator('[data-line="26"]')).to_have_class(re.compile("drawn"))
    expect(page.locator("#board .drawn")).to_have_count(2)
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator("#board .drawn")).to_have_count(4)


def test_other_sites_and_oversized_messages_are_refused(host):
    def status(path, **headers):
        connection = http.client.HTTPConnection(host)
        connection.request("GET", path, headers=headers)
        with connection.getresponse() as response:
            return response.status

    assert (status("/"), status("/", Host="rebound.test"), status("/../server.py")) == (
        200,
        403,
        404,
    )
    for origin in ("http://other.test", "http://127.0.0.1:1", "null"):
        with pytest.raises(InvalidStatus, match="403"):
            connect(f"ws://{host}/ws", origin=origin, proxy=None)
    with connect(f"ws://{host}/ws", origin=f"http://{host}", proxy=None) as socket:
        socket.send("x" * 5000)
        assert "at most 1000 characters" in [socket.recv(10) for _ in range(3)][-1]
        socket.send("x" * 70_000)
        with pytest.raises(ConnectionClosed, match="1009"):
            socket.recv(10)
