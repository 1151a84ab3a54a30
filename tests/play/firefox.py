"""The main path of both pages in Firefox, through WebDriver: python3 scripts/run.py firefox"""

import functools
import http.server
import shutil
import threading

import pytest
from nginx import LikeNginx
from selenium import webdriver
from selenium.webdriver.support.wait import WebDriverWait
from test_browser import serving

from doublecross.train import export


class Firefox(webdriver.Firefox):
    def all(self, selector):
        return self.find_elements("css selector", selector)

    def until(self, ready):
        return WebDriverWait(self, 120, 0.05).until(lambda _: ready())

    def click(self, selector):
        self.until(lambda: [x for x in self.all(selector) if x.is_displayed()])[0].click()

    def text(self, selector):
        return self.all(selector)[0].text

    def play_out(self):
        """Click the first open line whenever it is our turn, and return the last status."""
        while "win" not in self.text("#status") and "draw" not in self.text("#status"):
            before = len(self.all("#board .drawn"))
            if self.all("#board.live"):
                line = self.all("#board line:not(.drawn)")[0]
                box = self.execute_script("return arguments[0].getBoundingClientRect()", line)
                actions = webdriver.ActionChains(self, duration=0)
                middle = int(box["x"] + box["width"] / 2), int(box["y"] + box["height"] / 2)
                actions.w3c_actions.pointer_action.move_to_location(*middle).click()
                actions.perform()
                self.until(lambda before=before: len(self.all("#board .drawn")) > before)
        return self.text("#status")


@pytest.fixture
def firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = shutil.which("firefox-esr") or shutil.which("firefox")
    options.add_argument("--headless")
    service = webdriver.FirefoxService(shutil.which("geckodriver"))
    with Firefox(options=options, service=service) as driver:
        yield driver


def test_a_game_its_review_and_the_way_back(firefox, tmp_path):
    with serving(tmp_path) as host:
        firefox.get(f"http://{host}/")
        firefox.click("label:has([value='3x3'])")
        firefox.click("label:has([name=opponent][value=hard])")
        firefox.click("#play")
        firefox.click("#hint")
        firefox.until(lambda: "Try" in firefox.text("#advice"))
        assert firefox.play_out() == "hard wins."
        firefox.click("#review")
        firefox.until(lambda: firefox.all("#costly button"))
        firefox.refresh()
        firefox.until(lambda: "went from" in firefox.text("#study-status"))
        firefox.back()
        firefox.until(lambda: firefox.text("#status") == "hard wins.")
        firefox.back()
        firefox.until(lambda: "3x3" in firefox.text("#helped"))


def test_the_exported_page(firefox, tmp_path):
    export("hard", tmp_path, web=True, share=True, onnx=False)
    handler = functools.partial(LikeNginx, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        firefox.get(f"http://127.0.0.1:{server.server_port}/")
        firefox.until(lambda: firefox.text("#status") == "Your turn.")
        firefox.click("option[value=expert]")
        firefox.click("option[value='3x3']")
        assert firefox.play_out() == "expert wins."
        server.shutdown()
