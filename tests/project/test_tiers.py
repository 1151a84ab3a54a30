"""The shipped tiers are what their recipes make."""

import os
import signal
import subprocess
import sys
import time

import pytest
from paths import ROOT

from doublecross.agents import load
from doublecross.agents.checkpoints import checkpoints
from doublecross.agents.names import SHIPPED
from doublecross.agents.network.weights import read_weights
from doublecross.configs.base import shipped
from doublecross.train import load_config


def test_every_network_has_one_recipe_that_starts_from_nothing():
    assert set(shipped("tiers")) == {folder.name for folder in SHIPPED.iterdir()}
    for name in shipped("tiers"):
        config = load_config(name)
        assert (config.init_from, config.pool.held_out()) == (None, [])
        assert config.starts.border_share


@pytest.mark.parametrize("name", sorted(shipped("tiers")))
def test_a_network_was_trained_from_its_recipe(name):
    header, recipe = read_weights(SHIPPED / name / "hard.safetensors").header, load_config(name)
    assert load_config(header.config).model_dump() == recipe.model_dump()
    assert 0.5 * recipe.steps < header.steps < 1.01 * recipe.steps


@pytest.mark.slow
def test_the_command_can_be_stopped_and_repeats_no_work(tmp_path):
    # A file of a config's name comes before the shipped one.
    (tmp_path / "classic").write_text("board: 1x2\nsteps: 200_000\nreport: {games: 0}")
    command = [sys.executable, ROOT / "scripts" / "tiers.py", "classic", "--out", "made"]
    run = tmp_path / "runs" / "tiers" / "classic"
    with subprocess.Popen(command, cwd=tmp_path, start_new_session=True) as script:
        while script.poll() is None and not checkpoints(run):
            time.sleep(0.01)
        os.killpg(script.pid, signal.SIGINT)
    stopped = read_weights(checkpoints(run)[-1]).header
    assert (script.returncode > 0, len(stopped.state["ranks"])) == (True, 2)
    assert 0 < stopped.steps < 200_000

    for commands in (2, 0):
        said = subprocess.check_output(command, cwd=tmp_path, text=True)
        assert said.count("$ doublecross") == commands
    assert [folder.name for folder in (tmp_path / "made").iterdir()] == ["classic"]
    assert load(tmp_path / "made" / "classic" / "level3.safetensors").board.name == "1x2"
