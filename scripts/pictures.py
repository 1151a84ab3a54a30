"""Redraw the pictures in docs/images. The screenshots need Chromium on the PATH."""

import io
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import Browser, ViewportSize, expect, sync_playwright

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


def screenshot(browser: Browser, address: str, size: ViewportSize, board: str) -> Image.Image:
    """A game against hard, some way in, in which the person follows the coach's hints."""
    page = browser.new_page(viewport=size)
    page.goto(address)
    page.check(f"[value='{board}']")
    page.check("[value=hard]")
    page.click("#play")
    page.check("#coaching")
    while page.locator("#board [class^=seat]").count() < 2:
        page.click("#hint")
        page.wait_for_selector("#board .marked", state="attached")
        box = page.locator("#board .marked").bounding_box()
        assert box
        page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        expect(page.locator("#board .marked")).to_have_count(0)
        expect(page.locator("#status")).to_have_text("Your turn.")
    page.mouse.move(0, 0)
    return Image.open(io.BytesIO(page.screenshot(animations="disabled")))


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
            desktop = screenshot(browser, address, {"width": 820, "height": 760}, "5x5")
            phone = screenshot(browser, address, {"width": 360, "height": 760}, "4x4")
            side_by_side([desktop, phone], "play.png", drawing.FAINT, gap=12)
        finally:
            server.kill()


if __name__ == "__main__":
    main()
