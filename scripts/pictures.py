"""Redraw the pictures in docs/images. The screenshots need Chromium on the PATH."""

import io
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page, expect, sync_playwright

from doublecross.arena import tournament
from doublecross.envs import Position, drawing

IMAGES = Path(__file__).resolve().parent.parent / "docs" / "images"


def side_by_side(images: list[Image.Image], name: str, background: str, gap: int = 0) -> None:
    width = sum(image.width + gap for image in images) + gap
    sheet = Image.new("RGB", (width, max(image.height for image in images) + 2 * gap), background)
    left = gap
    for image in images:
        sheet.paste(image, (left, gap))
        left += image.width + gap
    sheet.save(IMAGES / name, optimize=True)


def play(page: Page, board: str, opponent: str) -> None:
    page.check(f"[name=board][value='{board}']")
    page.check(f"[name=opponent][value={opponent}]")
    page.click("#play")
    expect(page.locator("#status")).to_have_text("Your turn.")


def draw(page: Page, selector: str) -> None:
    line = page.locator(selector).first.get_attribute("data-line")
    node = page.locator(f"#board [data-line='{line}']")
    box = node.bounding_box()
    assert box
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    expect(node).to_have_class(re.compile("drawn"))
    expect(page.locator("#status")).not_to_contain_text("to play")


def follow_hints(page: Page, board: str, opponent: str, until: str) -> None:
    play(page, board, opponent)
    page.check("#coaching")
    while not page.locator(until).count():
        page.click("#hint")
        draw(page, "#board .marked")


def screenshot(page: Page) -> Image.Image:
    page.mouse.move(0, 0)
    return Image.open(io.BytesIO(page.screenshot(animations="disabled")))


def coached_game(page: Page) -> Image.Image:
    follow_hints(page, "5x5", "hard", until="#board:has(.long):has([class^=seat])")
    return screenshot(page)


def review(page: Page) -> Image.Image:
    """Of a game in which the person follows hints until it matters."""
    follow_hints(page, "4x4", "hard", until="#board polyline.long")
    while page.inner_text("#status") == "Your turn.":
        draw(page, "#board line:not(.drawn)")
    page.click("#review")
    expect(page.locator("#findings")).to_be_visible()
    return screenshot(page)


def main() -> None:
    IMAGES.mkdir(exist_ok=True)
    empty = [Position("3x3"), Position("tri3")]
    numbered = [drawing.picture(p, labels={line: str(line) for line in p.legal}) for p in empty]
    side_by_side(numbered, "numbering.png", drawing.PAPER)
    game = next(tournament(["hard", "doublecross"], games=1, opening=0).records())
    drawing.save_gif(game.replay(), IMAGES / "game.gif", game.players)

    command = [sys.executable, "-u", "-m", "doublecross.cli", "play", "--port=0", "--no-browser"]
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        server = subprocess.Popen([*command, f"--results={folder}/r.json"], stdout=subprocess.PIPE)
        try:
            assert server.stdout
            (address,) = re.findall(r"http://\S+", server.stdout.readline().decode())
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            expect.set_options(timeout=60_000)
            desktop = browser.new_page(viewport={"width": 1180, "height": 780})
            phone = browser.new_page(viewport={"width": 360, "height": 780}, color_scheme="dark")
            desktop.goto(address)
            phone.goto(address)
            side_by_side([coached_game(desktop), review(phone)], "play.png", drawing.FAINT, gap=12)
        finally:
            server.kill()


if __name__ == "__main__":
    main()
