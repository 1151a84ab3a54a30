"""A user's network goes through every command, and only a flag ever imports it."""

import shutil
import sys
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
from paths import EXAMPLES
from training import PLAIN

from doublecross.agents import load
from doublecross.agents.network import predict
from doublecross.agents.network.inputs import inputs_for
from doublecross.agents.network.weights import latest_header
from doublecross.core.errors import InputError
from doublecross.envs import Position, VectorEnv
from doublecross.play.computer import Computer
from doublecross.train import load_config, train
from doublecross.train.tiers.onnx import to_graph

NAME = "conv_network.ConvNet"
SMALL = "steps=4000", "report.games=0", "network_arguments.channels=8", "rollout.games=64"
HELD_OUT = "pool={share: 0.1, size: 0, players: [chainrule], allow_held_out: true}"


@pytest.fixture(autouse=True)
def examples(tmp_path, monkeypatch):
    for name in ("conv_network.py", "conv.yaml"):
        shutil.copy(EXAMPLES / name, tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.delitem(sys.modules, "conv_network", raising=False)


@pytest.mark.slow
def test_a_network_is_trained_resumed_rated_exported_and_played(command):
    flag = "--network", NAME
    status, out, _ = command("train", "conv.yaml", *SMALL, HELD_OUT, *flag)
    assert (status, f"--network {NAME}" in out) == (0, True)
    later = [
        ("train", "runs/conv", "steps=6000", "--resume"),
        ("tournament", "runs/conv", "easy", "--games", 4),
        ("export", "runs/conv", "--out", "tiers", "--games", 20),
    ]
    del sys.modules["conv_network"]
    for arguments in [*later, ("play", "runs/conv", "--no-browser")]:
        status, _, err = command(*arguments)
        assert (status, f"--network {NAME}" in err) == (2, True), err
    assert "conv_network" not in sys.modules
    for arguments in later:
        status, _, err = command(*arguments, *flag)
        assert status == 0, err
    assert "runs/conv" in Computer(["runs/conv"], [NAME]).opponents

    player = load("tiers/hard.safetensors", network=NAME)
    assert latest_header(Path("tiers/hard.safetensors")).card["trained_against"] == ["chainrule"]
    assert player.network.stem.out_channels == 8
    games = Position("3x3", [0, 3, 12, 13]).games
    inputs = inputs_for(player.network, player.board, games.positions(), games.drawn == 0)
    logits, _ = onnxruntime.InferenceSession("tiers/hard.onnx").run(None, inputs._asdict())
    ours, _ = predict(player.network, player.board, games.positions(), inputs.mask)
    np.testing.assert_allclose(logits[inputs.mask], ours[inputs.mask], atol=1e-4)


@pytest.mark.parametrize(
    ("network", "overrides", "cause"),
    [
        (NAME, ["network_arguments.chanels=8"], "Did you mean 'channels'"),
        (NAME, ["network_arguments.channels=wide"], r"conv_network.py, line"),
        (NAME, ["boards=[2x2, 3x3]"], "one board"),
        (NAME, ["observation=flat"], "takes planes"),
        ("conv_network.py", [], "like module.Class"),
        ("conv_network.Nope", [], "Cannot import"),
        ("builtins.object", ["network_arguments=null"], "torch.nn.Module"),
    ],
)
def test_a_wrong_network_is_refused_before_any_work(network, overrides, cause):
    with pytest.raises(InputError, match=cause):
        train("conv.yaml", "run", overrides, network=network)
    assert not Path("run").exists()


@pytest.mark.parametrize("layout", ["flat", "planes"])
def test_our_raw_networks_see_what_the_environment_shows_and_need_no_flag(layout):
    settings = f"observation={layout}", "network={rounds: 1, hidden: 16}", "steps=2000"
    train(PLAIN, "run", [*settings, "board=2x3", "rollout.games=16", "report.games=0"])
    player, envs = load("run"), VectorEnv(1, "2x3", observation=layout)
    shown, _ = envs.reset(options={"moves": [0, 3, 9, 1, 10]})
    inputs = inputs_for(player.network, player.board, envs.games.positions(), envs.games.drawn == 0)
    assert (inputs.observation == shown["observation"]).all()

    graph = to_graph(player.network, latest_header(Path("run")))
    logits, _ = onnxruntime.InferenceSession(graph).run(None, inputs._asdict())
    assert logits == pytest.approx(player.logits(envs.games.positions(), inputs.mask), abs=1e-5)
    assert logits[0, player.act(shown)[0]] > logits.max() - 1e-3  # near ties fall at random
    more = load_config("quick", ["init_from=run"])
    assert (more.observation, more.network.hidden) == (layout, 16)
