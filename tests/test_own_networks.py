"""A user's network goes through every command, and only a flag ever imports it."""

import shutil
import sys
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
import torch

from doublecross.agents import load
from doublecross.agents.network import inputs_for, latest_header, predict
from doublecross.core.errors import InputError
from doublecross.envs import Position, VectorEnv, make_board
from doublecross.envs.planes import encode_planes
from doublecross.play.computer import Computer
from doublecross.train import load_config, train
from doublecross.train.tiers.onnx import to_graph

EXAMPLES = Path(__file__).parents[1] / "examples"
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


def test_the_released_planes_are_a_picture_of_the_board():
    position = Position("1x2", [0, 2, 4, 5])  # the left box, closed by the player who moves next
    planes, places, mask = encode_planes(position.board, position.games.positions())
    drawn, still_open, dots, closed, lead = planes[0]
    assert drawn.tolist() == [[0, 1, 0, 0, 0], [1, 0, 1, 0, 0], [0, 1, 0, 0, 0]]
    assert closed.tolist() == [[0] * 5, [0, 1, 0, 0, 0], [0] * 5]
    assert (still_open.ravel()[places] == mask[0]).all()
    assert dots.sum() == 6
    assert lead == pytest.approx(np.full((3, 5), np.tanh(1 / 4)))
    with pytest.raises(InputError, match="square"):
        encode_planes(make_board("tri2"), Position("tri2").games.positions())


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


def test_a_network_on_the_released_planes_still_trains_and_plays():
    class Released(torch.nn.Module):
        inputs = "planes"

        def __init__(self):
            super().__init__()
            self.layer = torch.nn.Conv2d(5, 1, 3, padding=1)

        def forward(self, x):
            seen = self.layer(x.planes).flatten(1)
            return seen[:, x.places], seen.mean(1)

    train("quick", "run", ["steps=500", "report.games=0", "rollout.games=8"], network=Released)
    position = Position("3x3", [0, 3, 12])
    assert load("run", network=Released).choose(position.games).tolist() == [13]


@pytest.mark.parametrize("layout", ["flat", "planes"])
def test_our_raw_networks_see_what_the_environment_shows_and_need_no_flag(layout):
    settings = f"observation={layout}", "network={width: 8, rounds: 1, hidden: 16}", "steps=2000"
    train("plain", "run", [*settings, "board=2x3", "rollout.games=16", "report.games=0"])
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
