"""The network, the returns, the rollout and the update."""

import numpy as np
import pytest
import torch
from reference import random_position, stack

from doublecross.agents import Solver, load
from doublecross.agents.network import Network, predict
from doublecross.agents.network.player import sample
from doublecross.arena import play_match
from doublecross.core.ranks import Ranks
from doublecross.envs import Position, line_number, make_board
from doublecross.envs.notation import line_names
from doublecross.envs.rules import Positions
from doublecross.train import load_config
from doublecross.train.algorithms import Learner
from doublecross.train.algorithms.muon import orthogonalise
from doublecross.train.data import SelfPlay
from doublecross.train.data.pool import Pool
from doublecross.train.data.returns import advantages
from doublecross.train.data.starts import make_starts


def small(*overrides):
    return load_config("quick", ["rollout.games=32", "solver.megabytes=1", *overrides])


def outputs(network, positions):
    games = stack(positions)
    return predict(network, games.board, games.positions(), 1 - games.drawn)


def test_a_game_gets_the_same_answer_alone_as_in_a_batch(rng):
    network, positions = Network(), [random_position("4x4", k, rng, 0.8) for k in (1, 9, 25, 40)]
    logits, values = outputs(network, positions)
    for game, position in enumerate(positions):
        alone = outputs(network, [position])
        np.testing.assert_allclose(alone[0][0], logits[game], atol=1e-4)
        np.testing.assert_allclose(alone[1][0], values[game], atol=1e-4)


def test_mirror_images_get_mirrored_answers(rng):
    board, network = make_board("4x4"), Network()
    flip = str.maketrans("abcde", "edcba")
    mirror = np.array([line_number(board, name.translate(flip)) for name in line_names(board)])
    for _ in range(10):
        position = random_position(board, 20, rng, 0.8)
        logits, values = outputs(network, [position, Position(board, mirror[position.moves])])
        np.testing.assert_allclose(logits[0], logits[1, mirror], atol=1e-4)
        assert values[0] == pytest.approx(values[1], abs=1e-4)


def test_sampling_follows_the_softmax_and_the_mask(rng):
    logits = np.tile(np.array([0, -1e9, np.log(3)], np.float32), (4000, 1))
    assert np.bincount(sample(rng, logits)) / 4000 == pytest.approx([0.25, 0, 0.75], abs=0.03)
    assert set(sample(rng, logits, temperature=0)) == {2}
    assert set(sample(rng, logits, temperature=1000)) == {0, 2}


@pytest.mark.parametrize(
    ("movers", "expected"),
    [([0, 0, 1, 1, 0], [1, 1, -1, -1, 1]), ([0, 1, 0, 1, 0], [1, -1, 1, -1, 1])],
)
def test_a_return_changes_sign_only_with_the_mover(movers, expected):
    rewards, ended = np.c_[[0, 0, 0, 0, 1]], np.c_[[False] * 4 + [True]]
    values = np.c_[[0, 0, 0, 0, 0, 99]]  # the last belongs to the next game
    assert advantages(rewards, values, np.c_[[*movers, 1]], ended, 1).ravel().tolist() == expected


def test_advantages_agree_with_a_plain_loop(rng):
    rewards, values = rng.normal(size=(9, 4)), rng.normal(size=(10, 4))
    movers, ended = rng.integers(2, size=(10, 4)), rng.random((9, 4)) < 0.2
    fast = advantages(rewards, values, movers, ended, 0.8)
    for t, game in np.ndindex(9, 4):
        mover, total = movers[t, game], 0
        mine = np.where(movers[:, game] == mover, values[:, game], -values[:, game])
        for k in range(t, 9):
            following = 0 if ended[k, game] else mine[k + 1]
            reward = -rewards[k, game] if mover else rewards[k, game]
            total += 0.8 ** (k - t) * (reward + following - mine[k])
            if ended[k, game]:
                break
        assert fast[t, game] == pytest.approx(total, abs=1e-5)


@pytest.mark.parametrize("scale", [1, 1e4])
@pytest.mark.parametrize("narrow", [True, False])
def test_the_first_ratio_is_one_and_gradients_are_finite(scale, narrow):
    config, network = small(f"rollout.narrow={narrow}", "starts.latest=1"), Network()
    network.policy.weight.data *= scale
    batch = SelfPlay(config, 0, 1).collect(network, 1)
    assert (batch.mask.sum(1) == 1).any()
    loss, parts = Learner(config, network, Ranks()).loss(batch, np.arange(len(batch.lines)), 0.02)
    loss.backward()
    assert parts["clipfrac"] == 0
    assert parts["approx_kl"] == pytest.approx(0, abs=1e-5)
    assert all(parameter.grad.isfinite().all() for parameter in network.parameters())


@pytest.mark.parametrize("rules", ["seed=0", "misere=true", "extra_turn=false"])
def test_cut_offs_and_the_teacher_give_exact_results(rules):
    late = "starts.share=1", "starts.earliest=0.5", "starts.latest=0.6", "rollout.box_reward=0"
    cut = rules, *late, "solver.cutoff_share=1", "solver.cutoff_size=30"
    solver = Solver(small(rules).variant)
    for teacher in (0, 1):
        batch = SelfPlay(small(*cut, f"solver.teacher_weight={teacher}"), 0, 1).collect(
            Network(), 1
        )
        results = solver.line_margins(Positions(batch.drawn, batch.lead), batch.mask, clip=1)
        of_the_line = results[np.arange(len(results)), batch.lines]
        assert batch.returns == pytest.approx(results.max(1) if teacher else of_the_line, abs=1e-5)
    taught = batch.best.any(1)
    assert taught.any()
    assert (batch.best == (results == results.max(1, keepdims=True)))[taught].all()


def test_starts_are_part_played(rng):
    config = load_config("5x5", ["starts={share: 0.5, earliest: 0.3, latest: 0.5}"])
    drawn = make_starts(config.variant, config.starts, 1000, 1, rng).drawn.sum(1)
    assert 450 < (drawn == 0).sum() < 550
    assert (drawn[drawn > 0].min(), drawn.max()) == (18, 30)
    assert make_starts(config.variant, config.starts, 1000, 0, rng).drawn.sum(1).min() == 24


def test_the_pool_favours_those_that_beat_the_learner(rng):
    pool = Pool(small("pool={share: 1, size: 2, bots: [greedy]}"), rng)
    for _ in range(2):
        pool.add(Network())
    pool.record(np.repeat([0, 1, 2], 500), np.repeat([0.5, 1, 0], 500))
    met = np.bincount(pool.draw(2000))
    assert met[2] > met[0] > met[1]
    kept = pool.players[2]
    pool.add(Network())
    assert (pool.players[2], len(pool.players), pool.scores[1]) == (kept, 3, 0.5)


def test_opponents_lines_are_not_the_learners():
    play = SelfPlay(small("pool={share: 1, size: 0, bots: greedy}", "rollout.length=99"), 0, 1)
    assert 0.35 < play.collect(Network(), 1).own.mean() < 0.65
    assert play.pool.scores[0] < 0.45  # an untrained network loses to greedy


def test_orthogonalise():
    for shape in ((3, 8, 20), (3, 20, 8)):
        singular = torch.linalg.svdvals(orthogonalise(100 * torch.randn(shape)))
        assert singular.min() > 0.6
        assert singular.max() < 1.25


def test_a_short_run_learns(trained):
    first, last = (
        play_match(load(player, seed=0), load("greedy", "3x3", 1), 400).points.mean()
        for player in (min((trained / "checkpoints").iterdir()), trained)
    )
    assert last > max(0.65, first + 0.1)
