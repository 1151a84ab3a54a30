import gc
import importlib.util
import os
import shutil
import signal
import sys
from pathlib import Path

import numpy as np
import pytest

from doublecross.cli.main import main

os.environ.setdefault("SDL_VIDEODRIVER", "dummy")
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("PYTHONPATH", str(Path(__file__).parent / "startup"))
gc.set_threshold(50_000)  # as in that folder's file, for this process
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts out deaf to it

CHROMIUM = next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)
NO_BROWSER = "BROWSER TESTS SKIPPED: Chromium is not on the PATH"


class WithoutTorch:
    """For `scripts/run.py torchless`: a test is skipped as soon as it would import torch."""

    def find_spec(self, name, *_):
        if name in ("torch", "onnx", "onnxruntime", "sb3_contrib", "stable_baselines3"):
            pytest.skip("It needs torch", allow_module_level=True)


if not importlib.util.find_spec("torch"):
    sys.meta_path.append(WithoutTorch())


def pytest_terminal_summary(terminalreporter):
    if not CHROMIUM:
        terminalreporter.write_sep("!", NO_BROWSER, yellow=True)


@pytest.fixture(autouse=True)
def seeded_torch():
    """New networks get the same weights whichever tests ran before."""
    if torch := sys.modules.get("torch"):
        torch.manual_seed(0)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def command(capsys):
    """Run the command line here, and return its exit status, output and errors."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        return stopped.value.code, *capsys.readouterr()

    return run


@pytest.fixture(scope="session")
def trained(tmp_path_factory):
    """A short run on 3x3."""
    from doublecross.train import train

    run = tmp_path_factory.mktemp("trained") / "run"
    train("quick", run, ["steps=60000", "report.games=20", "checkpoints.keep=6"])
    return run


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        (pytest.fail if os.environ.get("DOUBLECROSS_REQUIRE_BROWSER") else pytest.skip)(NO_BROWSER)
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield (chromium := playwright.chromium.launch(executable_path=CHROMIUM))
        chromium.close()
