"""The real server, driven by real Chromium."""

import contextlib
import http.client
import itertools
import json
import random
import re
import resource
import subprocess
import sys
import time

import numpy as np
import pytest
from paths import RECORDS, STORED
from playwright.sync_api import expect
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from doublecross.envs import Record, line_name, line_number, make_board
from doublecross.envs.snapshot import Snapshot

pytestmark = pytest.mark.slow

expect.set_options(timeout=90_000)  # the computer's first move may have to be compiled
# The screen that a page shows, if it has a seat and a connection.
SEATED = """document.querySelector("#offline").hidden && document.querySelector(
  "#game:not([hidden]), #study:not([hidden]):has(#room-news:not([hidden]))")?.id"""
PHONE = {"viewport": {"width": 360, "height": 700}, "has_touch": True}


@contextlib.contextmanager
def serving(folder, port=0, **options):
    command = [sys.executable, "-u", "-m", "doublecross.cli", "play", "--no-browser"]
    command += [f"--port={port}", "--results", folder / "results.json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options) as server:
        try:
            yield re.search(r"127\.0\.0\.1:\d+", server.stdout.readline())[0]
        finally:
            server.kill()


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("play")) as address:
        yield address


@pytest.fixture
def visit(browser, host):
    """Open a page: as a new person, or as another tab `beside` one."""
    contexts, trouble = [], []

    def open_page(path="", beside=None, host=host, prepare=lambda page: None, **options):
        contexts.append(beside.context if beside else browser.new_context(**options))
        page = contexts[-1].new_page()
        page.on("pageerror", trouble.append)
        page.on("request", lambda request: host in request.url or trouble.append(request.url))
        prepare(page)
        page.goto(f"http://{host}/{path}")
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert trouble == []


def middle(page, selector):
    box = page.locator(selector).first.bounding_box()
    return np.array([box["x"] + box["width"] / 2, box["y"] + box["height"] / 2]).tolist()


def draw_any(page, touch=False):
    expect(page.locator("#board.live")).to_be_visible()
    line = page.locator("#board line:not(.drawn)").first.get_attribute("data-line")
    selector = f'#board [data-line="{line}"]'
    (page.touchscreen.tap if touch else page.mouse.click)(*middle(page, selector))
    if touch and page.locator("#board line").count() > 40:  # small lines are only selected
        page.tap("#board + .draw")
    expect(page.locator(selector)).to_have_class(re.compile("drawn"))


def play_greedy(page):
    page.get_by_text("Scripted bots").click()
    page.check("[name=opponent][value=greedy]")
    page.click("#play")
    expect(page.locator("#status")).to_have_text("Your turn.")


def invite(page):
    page.click("#create")
    expect(page.locator("#invite")).to_be_visible()
    return "#" + page.inner_text("#code")


def test_a_whole_game_against_a_tier_on_a_phone(visit):
    page = visit(**PHONE)
    page.check("[name=board][value='3x3']")
    page.check("[name=opponent][value=hard]")
    page.click("#play")
    page.click("#hint")
    expect(page.locator("#board .marked")).to_have_count(1)
    expect(page.locator("#advice")).to_contain_text(re.compile("third side.*(proven|guess)"))
    expect(page.locator("#advice")).to_be_in_viewport(ratio=0.95)
    page.check("#coaching")
    expect(page.locator("#counts")).to_contain_text("24 safe lines")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    while page.inner_text("#status") == "Your turn.":
        draw_any(page, touch=True)
        expect(page.locator("#status")).not_to_have_text("hard to play.")
    expect(page.locator("#last-word")).to_contain_text("turned")
    expect(page.locator("#tally")).to_contain_text("After a hint")
    with page.expect_download() as download:
        page.click("#download")
    game = Record.load(download.value.path()).replay()
    letters = page.locator("#board polygon + text").all_text_contents()
    assert letters == ["YH"[owner] for owner in game.owners]

    page.click("#review")
    page.locator("#costly .seat0", has_text="Better was").last.click()
    words = page.inner_text("#study-status")
    move, played, better = re.search(r"Move (\d+): with (\S+),.* was (\S+)\.", words).groups()
    assert page.locator("#study-board .drawn").count() == int(move) - 1
    for kind, name in (("played", played), ("marked", better)):
        line = page.get_attribute(f"#study-board .{kind}", "data-line")
        assert line_name(game.board, int(line)) == name
    assert sorted(page.locator("#study-board .labels text").all_text_contents()) == [*"1234abcd"]
    assert page.get_attribute("#graph #exact", "d")
    page.touchscreen.tap(*middle(page, "#study-board .marked"))
    expect(page.locator("#study-status")).to_contain_text(f"For you, {better} is a ")
    page.click("#back")
    page.click("#review")
    expect(page.locator("#variations .current")).to_have_text(f"From move {move}: {better}")
    page.click("#back")

    page.dblclick("#rematch")
    expect(page.locator("#board .drawn")).to_have_count(1)
    expect(page.locator("#notice")).to_be_hidden()
    expect(page.locator("#seats .seat0 .name")).to_have_text("You")
    expect(page.locator("#seats .name")).to_have_text(["You", "hard"])
    menu = visit(beside=page)
    expect(menu.locator("#helped td")).to_have_text(["hard", "3x3", "0", "0", "1"])
    expect(menu.locator("#results")).to_be_hidden()
    stranger = visit()
    expect(stranger.locator("#suggestion")).to_contain_text("to begin with")
    expect(stranger.locator("#results")).to_be_hidden()


def test_two_browsers_with_a_reload_and_a_rematch(visit):
    name, ann = "<b>Ann</b>", visit()
    ann.fill("#name", name)
    ann.check("[name=board][value='2x2']")
    bo = visit(invite(ann))
    expect(bo.locator("#naming")).to_be_visible()
    expect(bo.locator("#clock")).to_be_empty()
    bo.fill("#rename input", "Bo")
    bo.keyboard.press("Enter")
    for drawn in range(12):
        if drawn == 5:
            bo.reload()
        for page, names in ((ann, [name, "Bo"]), (bo, ["Bo", name])):
            expect(page.locator("#seats .name")).to_have_text(names)
            expect(page.locator("#board .drawn")).to_have_count(drawn)
            assert ("Your turn" in page.title()) == ("Your turn" in page.inner_text("#status"))
        draw_any(ann if ann.inner_text("#status").startswith("Your turn") else bo)
    expect(bo.locator("#coach-switch")).to_be_hidden()
    bo.click("#review")
    expect(bo.locator("#graph")).to_be_visible()
    bo.reload()
    expect(bo.locator("#graph")).to_be_visible()
    ann.click("#rematch")
    expect(ann.locator("#rematch")).to_be_disabled()
    ann.reload()
    expect(ann.locator("#rematch")).to_have_text("Rematch asked")
    expect(bo.locator("#room-status")).to_contain_text(f"{name} wants a rematch.")
    bo.go_back()
    expect(bo.locator("#status")).to_contain_text(f"{name} wants a rematch")
    bo.click("#rematch")
    expect(ann.locator("#board")).to_be_focused()
    expect(ann.locator("#seats .seat0 .who")).to_have_text(name + "you")
    expect(bo.locator("#status")).to_have_text("Your turn.")
    expect(ann.locator("#board .drawn")).to_have_count(0)
    expect(bo.locator("#board")).to_be_focused()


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
    page.keyboard.down("Enter")
    expect(page.locator("#board .drawn")).to_have_count(4)
    page.keyboard.down("Enter")  # which repeats
    page.click("#undo")
    expect(page.locator("#board .drawn")).to_have_count(2)
    expect(page.locator("#tally")).to_contain_text("counted apart")


class Hand:
    """A finger or a mouse, on a board that only notes what is drawn."""

    def __init__(self, page, board, touch):
        self.page, self.touch = page, touch and page.context.new_cdp_session(page)
        page.evaluate(
            """async name => {
              const { Board } = await import("./board.js");
              const game = new (await import("./doublecross.mjs")).Game(name);
              const svg = document.querySelector("#board").cloneNode();
              document.body.prepend(svg);
              const board = new Board(svg, { onDraw: line => drawn.push(line) });
              board.build(game.board);
              window.begin = moves => {
                window.drawn = [];
                board.choose(null);
                board.show({ moves, owners: game.owners, initials: [], toPlay: 0, you: 0 });
              };
            }""",
            board.name,
        )
        boxes = page.locator("circle").evaluate_all(
            "all => all.map(x => x.getBoundingClientRect())"
        )
        self.dots = np.array([[b["x"] + b["width"] / 2, b["y"] + b["height"] / 2] for b in boxes])
        self.unit = np.linalg.norm(np.subtract(*self.dots[board.line_dots[0]]))

    def does(self, *strokes, drawn=()):
        self.page.evaluate("begin", list(drawn))
        return self.goes_on(*strokes)

    def goes_on(self, *strokes):
        for stroke in strokes:
            for k, (x, y) in enumerate(np.array(stroke).tolist()):
                if self.touch:
                    kind = "touchMove" if k else "touchStart"
                    self._touch(type=kind, touchPoints=[{"x": x, "y": y}])
                else:
                    self.page.mouse.move(x, y)
                    k or self.page.mouse.down()
            self._touch(type="touchEnd", touchPoints=[]) if self.touch else self.page.mouse.up()
        return self.page.evaluate("drawn")

    def _touch(self, **event):
        self.touch.send("Input.dispatchTouchEvent", event)


@pytest.mark.parametrize(("name", "touch"), [("2x2", True), ("tri2", False)])
def test_every_way_of_drawing_draws_the_line_meant(visit, name, touch, rng):
    board = make_board(name)
    hand = Hand(visit(**PHONE), board, touch)
    for line, ends in enumerate(hand.dots[board.line_dots]):
        for exact in (ends, ends[::-1]):
            a, b = exact + rng.uniform(-8, 8, (2, 2))
            assert hand.does([a, b]) == [line]
        a, b = ends
        centre = (a + b) / 2
        assert hand.does([a, a + 1.08 * (b - a)]) == hand.does([centre], [centre]) == [line]
        assert hand.does([centre], [a, b], drawn=[line]) == []
    joined = {frozenset(pair) for pair in board.line_dots.tolist()}
    for pair in itertools.combinations(range(len(hand.dots)), 2):
        if frozenset(pair) not in joined and pair[0] < 2:
            assert hand.does(hand.dots[list(pair)] + 8) == []


@pytest.mark.parametrize("name", ["4x4", "9x9"])
def test_a_clumsy_finger_draws_only_what_it_hit_clearly_or_was_shown(visit, name, rng):
    board, page = make_board(name), visit(**PHONE)
    hand, touches = Hand(page, board, touch=True), 0
    button = np.array(middle(page, ".draw"))
    shown = "Number(document.querySelector('.chosen')?.dataset.line ?? -1)"
    for line in rng.choice(board.line_count, 30).tolist():
        drawn = hand.does()
        while not drawn:
            is_shown = page.evaluate(shown) == line
            aim = button if is_shown else hand.dots[board.line_dots[line]].mean(0)
            drawn, touches = hand.goes_on([aim + rng.normal(0, 8, 2)]), touches + 1
        assert drawn == [line]
        assert is_shown or name == "4x4"
    assert touches / 30 < {"4x4": 1.5, "9x9": 3}[name]


def test_scrolling_and_pinching_are_the_browsers(visit):
    board = make_board("9x9")
    page = visit(viewport={"width": 390, "height": 500}, has_touch=True, is_mobile=True)
    hand = Hand(page, board, touch=True)
    a, b = hand.dots[board.line_dots[line_number(board, "e5-e6")]]
    for start in (a, b, (a + b) / 2):
        page.evaluate("scrollTo(0, 0)")
        assert hand.does([start - np.array([0, up]) for up in range(0, 50, 9)]) == []
        page.wait_for_function("() => scrollY > 10")
    x, y = a.tolist()
    for k, apart in enumerate(range(20, 120, 10)):
        fingers = [{"x": x + side * apart, "y": y, "id": side + 1} for side in (-1, 1)]
        hand._touch(type="touchMove" if k else "touchStart", touchPoints=fingers)
    hand._touch(type="touchEnd", touchPoints=[])
    page.wait_for_function("() => visualViewport.scale > 1.5")
    assert page.evaluate("drawn") == []


def test_the_board_its_button_and_the_coach_fit_a_small_phone(visit):
    page = visit(viewport={"width": 360, "height": 640}, has_touch=True)
    page.check("[name=board][value='9x9']")
    play_greedy(page)
    page.check("#coaching")
    page.evaluate("scrollTo(0, 0)")
    for part in ("#board", "#board + .draw", "#counts"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)


def test_the_menu_shows_what_will_start(visit):
    page = visit(**PHONE)
    page.get_by_text("Other shapes and rules").click()
    page.select_option("[name=rows]", "2")
    page.check("[name=misere]")
    expect(page.locator("#plan")).to_contain_text("2×6 boxes (3×7 dots), misère, against level 2")
    page.check("[name=board][value='9x9']")
    expect(page.locator("#plan")).to_contain_text("(10×10 dots)")
    page.get_by_text("Scripted bots").click()
    page.check("[name=opponent][value=perfect]")
    page.click("#play")
    expect(page.locator("#notice")).to_be_in_viewport(ratio=1)
    page.check("[name=board][value=tri4]")
    page.check("[name=opponent][value=level9]")
    page.reload()
    expect(page.locator("#plan")).to_have_text("16 triangles, misère, against level 9")
    page.click("#play")
    expect(page.locator("#tally")).to_contain_text("on 16 triangles, misère")
    expect(page.locator("#rules")).to_have_text("Misère: fewer boxes wins.")
    expect(page.locator("#notice")).to_be_hidden()
    expect(page.locator("#seats .name")).to_have_text(["You", "level 9"])


def test_the_board_stays_put_and_fits_a_phone_on_its_side_in_the_dark(visit):
    page = visit(**PHONE, color_scheme="dark")
    page.fill("#name", "W" * 24)
    link = invite(page)
    before = page.locator("#board").bounding_box()
    guest = visit(link)
    guest.fill("#rename input", "M" * 24)
    guest.keyboard.press("Enter")
    expect(page.locator("#seats")).to_contain_text("MMM")
    guest.close()
    expect(page.locator("#clock")).to_contain_text("to come back")
    assert page.locator("#board").bounding_box() == before
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.set_viewport_size({"width": 700, "height": 320})
    for part in ("#board", "#seats", "#status"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)
    paper = page.evaluate("getComputedStyle(document.body).backgroundColor")
    assert max(map(int, re.findall(r"\d+", paper))) < 60


def test_the_lesson_has_you_double_cross_the_coach(visit):
    page = visit(**PHONE)

    def tap(selector):
        page.touchscreen.tap(*middle(page, f"#lesson-board {selector}"))

    page.click("#learn")
    tap(".marked")
    tap(".marked")
    page.click("#lesson-next")
    tap(".marked")
    tap('[data-line="14"]')  # greed
    expect(page.locator("#lesson-text")).to_contain_text("You took a second box")
    page.click("#lesson-next")
    tap('[data-line="16"]')
    expect(page.locator("#lesson-text")).to_contain_text("That opened the six")
    page.reload()
    tap(".marked")
    tap(".marked")
    for words in ("can only take both", "must draw again"):  # each stays until it has been read
        expect(page.locator("#lesson-text")).to_contain_text(words)
        page.get_by_text("Let the coach move").click()
    expect(page.locator("#lesson-text")).to_have_text("Now take all six.")
    for _ in range(6):
        tap(".marked")
    expect(page.locator("#lesson-seats .score")).to_have_text(["7", "2"])
    page.get_by_text("Play a game").click()
    expect(page.locator("#status")).to_have_text("Your turn.")
    page.click("#leave")
    page.reload()
    expect(page.locator("#play")).to_be_visible()
    expect(page.locator("#intro")).to_be_hidden()


def open_text(page, text):
    page.fill("textarea", text)
    page.get_by_role("button", name="Open", exact=True).click()


def test_the_analysis_board_opens_records_and_loses_no_line(visit):
    page = visit(**PHONE)
    status = page.locator("#study-status")
    page.click("#analyse")
    page.fill("[name=game]", "7")
    open_text(page, "no game at all")
    expect(page.locator("#notice")).to_contain_text("not a game record")
    page.set_input_files("[type=file]", RECORDS / "championship.txt")
    moves = len(Record.load(RECORDS / "championship.txt").moves)
    expect(page.locator("#move")).to_have_attribute("max", str(moves))
    expect(page.locator("textarea")).to_have_value("no game at all")

    open_text(page, "3,2")
    expect(page.locator("#notice")).to_be_visible()
    with page.expect_event("dialog") as question:
        page.once("dialog", lambda dialog: dialog.dismiss())
        open_text(page, "2x2\n1. a1-b1 2. b1-c1 3. a1-a2")
    assert question.value.message.startswith(f"Replace the game of {moves} moves")
    expect(page.locator("#move")).to_have_attribute("max", str(moves))

    page.on("dialog", lambda dialog: dialog.accept())
    page.route("**/study/game?", lambda route: route.abort(), times=1)
    open_text(page, "2x2\n1. a1-b1 2. b1-c1 3. a1-a2")
    expect(page.locator("#study-board line")).to_have_count(12)
    expect(page.locator("#findings")).to_be_visible()  # it asks again once the server is heard
    expect(page.locator("#thinking")).to_be_empty()
    page.fill("#move", "2")
    page.click("#previous")
    step = page.locator("#next").bounding_box()
    page.touchscreen.tap(*middle(page, '#study-board [data-line="11"]'))
    expect(status).to_contain_text("Your own line, move 2.")
    assert page.locator("#next").bounding_box() == step
    page.locator("#best-lines button", has_text=re.compile("a (win|loss|draw)")).last.click()
    expect(page.locator("#study-board")).to_be_in_viewport(ratio=1)
    page.get_by_role("button", name="The game").click()
    page.fill("#move", "3")
    page.reload()
    expect(status).to_contain_text("Move 3 of 3")
    page.get_by_text("From move 2: c2-c3").click()
    expect(status).to_contain_text("Your own line, move 3.")
    with page.expect_download() as download:
        page.click("#save")
    assert Record.load(download.value.path()).moves[:2] == (0, 11)
    page.go_back()
    page.click("#analyse")
    expect(status).to_contain_text("Your own line, move 3.")


def test_the_analysis_board_keeps_a_tree_and_looks_longer(visit):
    page = visit()
    page.check("[name=board][value='5x5']")
    page.click("#analyse")
    rows = page.locator("#variations .removable > :first-child")

    def draw(*lines, after):
        page.fill("#move", str(after))
        for line in lines:
            page.mouse.click(*middle(page, f'#study-board [data-line="{line}"]'))

    draw(*range(9), after=0)
    draw(20, 21, after=2)
    draw(22, after=3)
    expect(page.locator("#study-status")).to_contain_text(re.compile(r"For B, c5-d5 is about \d+%"))
    with page.expect_response("**/study/longer?"):
        page.click("#longer")
        expect(page.locator("#thinking")).to_have_text("Looking longer…")
    page.reload()
    page.go_back()
    page.check("[name=board][value='3x3']")
    page.click("#analyse")  # and the offer of an empty 3x3 is turned down
    tree = ["1: a1-b1 b1-c1 c1-d1 d1-e1 and 5 more", "3: a5-b5 b5-c5", "4: c5-d5"]
    expect(rows).to_have_text([f"From move {row}" for row in tree])
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_label("Delete this variation").nth(1).click()
    expect(rows).to_have_text([f"From move {tree[0]}", "From move 3: a5-b5 c5-d5"])
    rows.first.click()
    expect(page.locator("#study-board .drawn")).to_have_count(9)


def test_the_analysis_board_plays_on_from_a_typed_board(visit):
    page = visit("#study", permissions=["clipboard-read", "clipboard-write"])
    open_text(page, "+---+---+\n| B |\n+---+   +")
    expect(page.locator("#notice")).to_contain_text("whose turn")
    page.select_option("[name=to_play]", "b")
    page.get_by_role("button", name="Open", exact=True).click()
    expect(page.locator("#study-seats .score")).to_have_text(["0", "1"])
    page.locator("#best-lines button", has_text="a draw for B").first.click()
    expect(page.locator("#best-lines")).to_contain_text("a draw for A")
    page.click("#copy")
    expect(page.locator("#thinking")).to_have_text("Copied.")
    copied = Snapshot.read(page.evaluate("navigator.clipboard.readText()"))
    assert (len(copied.legal), copied.score, copied.to_play) == (1, (0, 1), 0)


def test_the_analysis_board_opens_what_the_last_release_kept(visit):
    kept = json.loads((STORED / "0.3.0" / "pages.json").read_text())["study"]
    script = f"sessionStorage.study = {json.dumps(kept)}"
    page = visit("#study", prepare=lambda page: page.add_init_script(script))
    expect(page.locator("#study-board .drawn")).to_have_count(4)


def test_a_review_opens_on_the_deciding_move_and_a_dot_on_its_own(visit):
    page = visit("#study")
    open_text(page, "2x2\n0 11 1 6 2 3 4 5 7 8 9 10")
    verdicts = page.locator("#costly button")
    expect(verdicts.first).to_have_class(re.compile("current"))
    decided = re.search(r"after move (\d+)", page.inner_text("#decision"))[1]
    assert page.inner_text("#study-status").startswith(f"Move {decided}:")
    in_order = sorted(verdicts.all_inner_texts(), key=lambda text: int(text[5:].split(":")[0]))
    assert len(in_order) > 1
    for dot, verdict in zip(page.locator("#graph circle").all(), in_order, strict=True):
        dot.click(force=True)
        expect(page.locator("#study-status")).to_have_text(verdict)


def test_back_and_reload_keep_a_game_on_a_shape(visit):
    page = visit(**PHONE)
    page.get_by_text("Other shapes and rules").click()
    page.check("[name=board][value=shape]")
    page.get_by_role("button", name="Ring").click()
    play_greedy(page)
    expect(page.locator("#board polygon")).to_have_count(24)
    draw_any(page, touch=True)
    expect(page.locator("#board .drawn")).to_have_count(2)
    page.go_back()
    expect(page.locator("#running")).to_contain_text("a shape of 24 boxes, 2 moves")
    page.go_forward()
    expect(page.locator("#game")).to_be_visible()
    page.reload()
    expect(page.locator("#board .drawn")).to_have_count(2)

    link, guest = invite(host := visit()), visit()
    guest.fill("[name=code]", link[1:-1])
    guest.keyboard.press("Enter")
    expect(guest.locator("#notice")).to_contain_text("typo")
    banner, button = (guest.locator(part).bounding_box() for part in ("#notice", "#help"))
    assert banner["x"] + banner["width"] <= button["x"]
    guest.fill("[name=code]", host.input_value("#link") + ".")
    guest.keyboard.press("Enter")
    expect(guest.locator("#game")).to_be_visible()
    expect(guest.locator("#notice")).to_be_hidden()


def test_the_server_reads_every_format_within_its_limits(host):
    def post(body, query=""):
        connection = http.client.HTTPConnection(host)
        connection.request("POST", f"/study/open?{query}", body)
        with connection.getresponse() as response:
            return response.status, json.load(response)

    for file in {*RECORDS.iterdir()} - {RECORDS / "diagram.txt"}:
        assert post(file.read_bytes())[1]["moves"] == list(Record.load(file).moves)
    either = b"2,2\n(1, 0) - (1, 1)"
    assert post(either)[1]["unclear"]
    assert len(post(either, "format=ksquares")[1]["moves"]) == 1
    games = STORED / "0.1.0" / "tournament" / "games.jsonl"
    third = post(games.read_text("utf-8").encode("utf-16"), "name=games.jsonl&game=3")[1]
    assert third["games"] > 3
    assert "--" not in post(b"3,2")[1]["error"]
    assert third["moves"] == list(Record.load(games, 3).moves)
    assert "to play" in str(post((RECORDS / "diagram.txt").read_bytes())[1])
    assert post(b'{"board": "13x13", "moves": []}')[0] == post(b"1 2", "game=x")[0] == 400
    assert post(b" " * (2**20 + 1))[0] == 413


def test_watching(visit):
    page = visit()
    page.check("[name=board][value='3x3']")
    page.select_option("[name=first]", "greedy")
    page.click("#watch")
    expect(page.locator("#seats .name")).to_have_text(["greedy", "doublecross"])
    page.click("#pause")
    expect(page.locator("#status")).to_have_text("Paused.")
    drawn = page.locator("#board .drawn").count()
    page.click("#pause")
    expect(page.locator("#board .drawn")).not_to_have_count(drawn)


def test_tabs_lead_back_to_your_own_games_and_leaving_asks(visit):
    first = visit()
    link = invite(first)
    solo = visit(beside=first)
    play_greedy(solo)
    draw_any(solo)
    asked = []
    solo.on("dialog", lambda dialog: asked.append(dialog.message) or dialog.dismiss())
    solo.click("#leave")
    expect(solo.locator("#board .drawn")).to_have_count(2)
    solo.evaluate("link => { location.hash = link }", link + ".")
    expect(solo.locator("#invite")).to_be_visible()
    assert (len(asked), solo.url.endswith(link)) == (1, True)
    solo.close()

    second = visit(link, beside=first)
    expect(second.locator("#seats .name")).to_have_text(["Player 1", "…"])
    expect(first.locator("#notice")).to_contain_text("somewhere else")
    first.get_by_text("Back to your game against greedy").click()
    expect(first.locator("#board .drawn")).to_have_count(2)


def test_a_double_click_on_find_neither_forfeits_nor_draws(visit):
    ann, bo = visit(), visit()
    ann.click("#find")
    expect(ann.locator("#alone")).to_be_visible()
    bo.dblclick("#find")
    draw_any(ann)
    expect(bo.locator("#status")).to_have_text("Your turn.")

    cy = visit(**PHONE)
    cy.click("#understood")
    cy.locator("#play").evaluate("node => node.scrollIntoView({ block: 'center' })")
    x, y = middle(cy, "#play")
    cy.evaluate("addEventListener('pointerdown', () => { pressed = true })")
    mouse, now = cy.context.new_cdp_session(cy), time.time()

    def click(after):
        """Return whether the page saw it. The click is dated, so a slow machine does no harm."""
        cy.evaluate("window.pressed = false")
        for kind in ("mousePressed", "mouseReleased"):
            event = {"type": kind, "x": x, "y": y, "button": "left", "clickCount": 1}
            mouse.send("Input.dispatchMouseEvent", event | {"timestamp": now + after})
        return cy.evaluate("pressed")

    assert click(after=0)
    expect(cy.locator("#game")).to_be_visible()
    assert not click(after=0.2)
    assert click(after=2)


class Wire:
    """A network that can go quiet without closing anything."""

    def __init__(self):
        self.up = True

    def __call__(self, page):
        def relay(near):
            far = near.connect_to_server()
            near.on_message(lambda text: self.up and far.send(text))
            far.on_message(lambda text: self.up and near.send(text))
            near.on_close(lambda *_: None)

        page.route_web_socket("**/ws", relay)


@pytest.mark.slow
def test_a_silent_connection_warns_both_sides_and_recovers(visit):
    ann = visit(prepare=(wire := Wire()))
    bo = visit(invite(ann))
    bo.click("#rename button")
    draw_any(ann)
    wire.up = False
    expect(ann.locator("#offline")).to_contain_text("does not answer", timeout=20_000)
    expect(bo.locator("#status")).to_contain_text("has dropped out", timeout=20_000)
    draw_any(bo)
    wire.up = True
    expect(ann.locator("#board .drawn")).to_have_count(2)
    expect(ann.locator("#offline")).to_be_hidden()
    draw_any(ann)
    expect(bo.locator("#status")).to_have_text("Your turn.")


def one_box_room(visit, **options):
    """Two people's pages, once their clock runs."""
    ann = visit(**options)
    ann.get_by_text("Other shapes and rules").click()
    for side in ("rows", "columns"):
        ann.select_option(f"[name={side}]", "1")
    bo = visit(invite(ann))
    bo.click("#rename button")
    expect(ann.locator("#clock")).not_to_be_empty()
    return ann, bo


def test_a_player_whose_clock_runs_sees_the_board_and_the_clock(visit):
    """Random rematches, reviews, reloads, second tabs and cuts."""
    rng, sockets = random.Random(1), {}

    def cuttable(page):
        def relay(near):
            sockets[page] = near, near.connect_to_server()

        page.route_web_socket("**/ws", relay)

    people = [[page] for page in one_box_room(visit, prepare=cuttable)]

    def playing(tabs):
        """The tab that holds the seat, once it has heard from the server."""
        deadline = time.monotonic() + 60
        while time.monotonic() < deadline:
            for page in tabs:
                if page.evaluate(SEATED) in ("game", "study"):
                    return page
        raise AssertionError("No tab has the seat.")

    def disturb(tabs):
        page = playing(tabs)
        match rng.choice(["review", "reload", "tab", "cut", "nothing"]):
            case "review" if page.is_visible("#review"):
                page.click("#review")
                expect(page.locator("#study")).to_be_visible()
            case "reload":
                page.reload()
            case "tab" if len(tabs) < 2:
                tabs.append(visit("#" + page.url.split("#")[1].split("/")[0], beside=page))
                expect(tabs[-1].locator("#game")).to_be_visible()
                page.wait_for_function(f"() => !({SEATED})")
            case "cut" if page in sockets:
                for end in sockets[page]:
                    end.close()
                expect(page.locator("#offline")).to_be_visible()

    for number in range(5):
        for drawn in range(4):
            disturb(rng.choice(people))
            pages = [*map(playing, people)]
            for page in pages:
                expect(page.locator("#board")).to_be_visible()
                expect(page.locator("#board .drawn")).to_have_count(drawn)
                expect(page.locator("#clock")).not_to_be_empty()
            draw_any(pages[(number + drawn) % 2])
        for tabs in rng.sample(people, 2):
            expect(playing(tabs).locator("#review")).to_be_visible()
            if rng.random() < 0.7:
                playing(tabs).click("#review")
                expect(playing(tabs).locator("#study")).to_be_visible()
            playing(tabs).get_by_role("button", name="Rematch", exact=True).click()
            disturb(tabs)


def test_leaving_holds_although_the_connection_is_lost(visit):
    ann, bo = one_box_room(visit, prepare=(wire := Wire()))
    wire.up = False
    ann.on("dialog", lambda dialog: dialog.accept())
    ann.click("#leave")
    wire.up = True
    ann.reload()
    expect(bo.locator("#status")).to_contain_text("left the game. You win!")
    expect(visit("#" + bo.url.split("#")[1]).locator("#notice")).to_contain_text("has left")


def test_a_host_whose_phone_is_in_another_app_is_waited_for(visit):
    ann = visit(**PHONE)
    link = invite(ann)
    phone = ann.context.new_cdp_session(ann)
    phone.send("Debugger.enable")
    phone.send("Debugger.pause")  # as a phone does: no script runs, and the socket stays open
    bo = visit(link)
    bo.click("#rename button")
    expect(bo.locator("#status")).to_contain_text("No clock runs")
    expect(bo.locator("#clock")).to_be_empty()
    phone.send("Debugger.disable")
    expect(ann.locator("#status")).to_have_text("Your turn.")
    expect(bo.locator("#clock")).to_contain_text(re.compile("60|5[5-9]"))
    draw_any(ann, touch=True)


def few_files(hard):
    return {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (64, hard))}


def test_a_computer_game_outlives_the_server_which_never_runs_out_of_files(visit, tmp_path):
    def crowd(stack, address, pages):
        for _ in range(pages):
            socket = stack.enter_context(connect(f"ws://{address}/ws", proxy=None, open_timeout=60))
            assert "welcome" in socket.recv(60)

    with serving(tmp_path, **few_files(1024)) as address, contextlib.ExitStack() as stack:
        page = visit(host=address)
        play_greedy(page)
        draw_any(page)
        expect(page.locator("#board .drawn")).to_have_count(2)
        crowd(stack, address, 100)
    expect(page.locator("#offline")).to_contain_text("lost")
    with (
        serving(tmp_path, address.split(":")[1], **few_files(128)),
        contextlib.ExitStack() as stack,
    ):
        draw_any(page)
        expect(page.locator("#board .drawn")).to_have_count(4)
        with pytest.raises(ConnectionClosed, match="takes 64 pages"):
            crowd(stack, address, 100)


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
