"""The shipped tiers are what their recipes make."""

import runpy
import sys

import pytest
from paths import ROOT

from doublecross.agents import load
from doublecross.agents.names import SHIPPED
from doublecross.agents.network.weights import read_weights
from doublecross.configs.base import shipped
from doublecross.train import load_config


def test_every_network_has_one_recipe_that_starts_from_nothing():
    assert set(shipped("tiers")) == {folder.name for folder in SHIPPED.iterdir()}
    for name in shipped("tiers"):
        config = load_config(name)
        assert (config.init_from, config.pool.held_out) == (None, [])
        assert config.starts.border_share


@pytest.mark.parametrize("name", sorted(shipped("tiers")))
def test_a_network_was_trained_from_its_recipe(name):
    header, recipe = read_weights(SHIPPED / name / "hard.safetensors").header, load_config(name)
    assert load_config(header.config).model_dump() == recipe.model_dump()
    assert 0.5 * recipe.steps < header.steps < 1.01 * recipe.steps


@pytest.mark.slow
def test_the_command_rebuilds_one_network_and_repeats_no_work(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    # A file of a config's name comes before the shipped one.
    (tmp_path / "misere").write_text("board: 1x2\nmisere: true\nsteps: 500\nreport: {games: 0}")
    monkeypatch.setattr(sys, "argv", ["tiers.py", "misere", "--out", "made"])
    for commands in (2, 0):
        runpy.run_path(str(ROOT / "scripts" / "tiers.py"), run_name="__main__")
        assert capfd.readouterr().out.count("$ doublecross") == commands
    assert [folder.name for folder in (tmp_path / "made").iterdir()] == ["misere"]
    assert load(tmp_path / "made" / "misere" / "level3.safetensors").board.name == "1x2"
