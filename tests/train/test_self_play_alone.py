"""What lets a run learn with no solver: safe starts, and the network on raw planes."""

import numpy as np
import pytest
from reference import stack
from training import PLAIN

from doublecross.agents import Solver, load
from doublecross.agents.network import predict
from doublecross.agents.network.raw import PlanesNetwork
from doublecross.agents.player import random_lines
from doublecross.envs import Position, make_board
from doublecross.envs.chains import line_facts
from doublecross.envs.rules import WAIT, Games
from doublecross.train import load_config, train
from doublecross.train.selfplay.starts import make_starts


@pytest.mark.parametrize("name", ["selfplay", "raw"])
def test_the_configs_use_no_solver_no_pruning_and_no_opponent(name, tmp_path, monkeypatch):
    monkeypatch.delattr(Solver, "__init__")  # so that building one raises
    train(name, tmp_path, ["steps=1", "rollout.games=10", "report.games=0"])
    config = load_config(name)
    assert (config.pool.share, config.starts.safe_only) == (0, True)
    assert not load(tmp_path).sampling.narrow


def test_safe_starts_stop_where_the_safe_lines_run_out(rng):
    def starts(safe_only):
        late = f"starts={{share: 1, earliest: 0.8, latest: 0.8, safe_only: {safe_only}}}"
        config = load_config("quick", [late])
        return make_starts(config.variant, config.starts, 50, 1, rng).drawn

    board = make_board("3x3")
    assert starts(True)[:, board.cell_lines].sum(2).max() == 2
    assert not line_facts(board, starts(True)).safe.any()
    assert starts(False)[:, board.cell_lines].sum(2).max() == 4


@pytest.mark.parametrize("board", ["4x4", "tri4"])
def test_safe_starts_are_games_of_safe_lines_drawn_evenly(board, rng):
    config = load_config(PLAIN, [f"board={board}", "starts={share: 1, earliest: 0.2, latest: 0.3}"])
    games = make_starts(config.variant, config.starts, 4000, 1, rng)
    slow = Games.new(config.variant, 4000)
    for depth in range(12):
        safe = line_facts(slow.board, slow.drawn).safe
        going = safe.any(1) & (depth < games.drawn.sum(1))
        slow.draw(np.where(going, random_lines(rng, safe), WAIT), may_wait=True)
    assert games.drawn.mean(0) == pytest.approx(slow.drawn.mean(0), abs=0.04)
    assert games.to_play.tolist() == (games.drawn.sum(1) % 2).tolist()


def test_the_network_on_planes_mirrors_its_answers_and_keeps_games_apart():
    board = make_board("3x3")
    network = PlanesNetwork(board, 16, 3, 16)
    moves = [0, 1, 3, 8, 12, 17, 22]
    images = [np.argsort(symmetry)[moves] for symmetry in board.symmetries]

    def ask(*games):
        positions = stack([Position(board, lines) for lines in games]).positions()
        return predict(network, board, positions, positions.drawn == 0)

    (logits, values), (alone, value) = ask(*images, [4], []), ask(moves)
    assert logits[: len(images)] == pytest.approx(alone[0, board.symmetries], abs=1e-5)
    assert values[: len(images)] == pytest.approx(value[0], abs=1e-5)
    assert len(np.unique(alone.round(5))) > 10
