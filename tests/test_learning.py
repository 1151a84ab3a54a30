"""The returns, the rollout and the update."""

import numpy as np
import pytest
import torch
from training import learner, self_play

from doublecross.agents import Solver, load
from doublecross.agents.network import Network, predict
from doublecross.arena import play_match
from doublecross.envs.rules import Positions
from doublecross.train import load_config
from doublecross.train.algorithms.muon import orthogonalise
from doublecross.train.data import minibatches
from doublecross.train.data.pool import Pool
from doublecross.train.data.returns import advantages
from doublecross.train.data.starts import make_starts


def small(*overrides):
    return load_config("quick", ["rollout.games=32", "solver.megabytes=1", *overrides])


@pytest.mark.parametrize(
    ("movers", "expected"),
    [([0, 0, 1, 1, 0], [1, 1, -1, -1, 1]), ([0, 1, 0, 1, 0], [1, -1, 1, -1, 1])],
)
def test_a_return_changes_sign_only_with_the_mover(movers, expected):
    rewards, ended = np.c_[[0, 0, 0, 0, 1]], np.c_[[False] * 4 + [True]]
    values = np.c_[[0, 0, 0, 0, 0, 99]]  # the last belongs to the next game
    gains = advantages(rewards, values, np.c_[[*movers, 1]], ended, np.zeros((6, 1), bool), 1)
    assert gains.ravel().tolist() == expected


def test_advantages_agree_with_a_plain_loop(rng):
    rewards, values = rng.normal(size=(9, 4)), rng.normal(size=(10, 4))
    movers, ended = rng.integers(2, size=(10, 4)), rng.random((9, 4)) < 0.2
    exact = rng.random((10, 4)) < 0.2
    fast = advantages(rewards, values, movers, ended, exact, 0.8)
    for t, game in np.ndindex(9, 4):
        mover, total = movers[t, game], 0
        mine = np.where(movers[:, game] == mover, values[:, game], -values[:, game])
        for k in range(t, 9):
            following = 0 if ended[k, game] else mine[k + 1]
            reward = -rewards[k, game] if mover else rewards[k, game]
            total += 0.8 ** (k - t) * (reward + following - mine[k])
            if ended[k, game] or exact[k + 1, game]:
                break
        assert fast[t, game] == pytest.approx(total, abs=1e-5)


@pytest.mark.parametrize("scale", [1, 1e4])
@pytest.mark.parametrize("narrow", [True, False])
def test_the_first_ratio_is_one_and_gradients_are_finite(scale, narrow, rng):
    config, network = small(f"rollout.narrow={narrow}", "starts.latest=1"), Network()
    network.policy.weight.data *= scale
    batch = self_play(config).collect(network, 1)
    assert (batch.mask.sum(1) == 1).any()
    (rows,) = minibatches({config.variant: batch}, 1, rng, "cpu")
    loss, parts = learner(config, network).loss(rows, 0)
    loss.backward()
    assert parts["clipfrac"] == 0
    assert parts["approx_kl"].item() == pytest.approx(0, abs=1e-5)
    assert all(parameter.grad.isfinite().all() for parameter in network.parameters())


@pytest.mark.parametrize("rules", ["seed=0", "misere=true", "extra_turn=false"])
def test_cut_offs_and_the_teacher_give_exact_results(rules):
    late = "starts.share=1", "starts.earliest=0.5", "starts.latest=0.6", "rollout.box_reward=0"
    cut = rules, *late, "solver.cutoff_share=1", "solver.cutoff_size=30"
    solver = Solver(small(rules).variant)
    for teacher in (0, 1):
        batch = self_play(small(*cut, f"solver.teacher_weight={teacher}")).collect(Network(), 1)
        results = solver.line_margins(Positions(batch.drawn, batch.lead), batch.mask, clip=1)
        of_the_line = results[np.arange(len(results)), batch.lines]
        assert batch.returns == pytest.approx(results.max(1) if teacher else of_the_line, abs=1e-5)
    taught = batch.best.any(1)
    assert taught.any()
    assert (batch.best == (results == results.max(1, keepdims=True)))[taught].all()


def test_a_move_into_a_solved_position_is_judged_by_its_exact_result():
    settings = "solver={cutoff_share: 0, teacher_size: 8}", "rollout.box_reward=0"
    config = small(*settings, "starts={share: 1, earliest: 0.2}")
    batch = self_play(config).collect(Network(), 1)
    into_solved = np.flatnonzero(
        ~batch.solved[:-32] & batch.solved[32:] & (batch.drawn[32:] >= batch.drawn[:-32]).all(1)
    )
    assert len(into_solved) > 10
    rows = batch.select(into_solved)
    results = Solver("3x3").line_margins(Positions(rows.drawn, rows.lead), clip=1)
    exact = results[np.arange(len(rows)), rows.lines]
    assert rows.returns == pytest.approx(exact, abs=1e-5)
    assert np.corrcoef(rows.advantages, exact - rows.values)[0, 1] == pytest.approx(1)


@pytest.mark.parametrize("rules", ["seed=0", "misere=true"])
def test_the_margin_has_a_target_of_its_own(rules):
    config = small(
        rules, "starts={share: 1, earliest: 0.5, latest: 0.6}", "solver.teacher_margin=99"
    )
    batch, board = self_play(config).collect(Network(), 1), config.variant
    final = Solver(board).margins(Positions(batch.drawn, batch.lead))
    left = 9 - batch.drawn[:, board.cell_lines].all(2).sum(1)
    for bound in batch.margins.T:
        assert board.sign * batch.lead + bound * left == pytest.approx(final, abs=1e-4)
    assert batch.returns.tolist() == np.sign(final).tolist()


def test_explained_variance_compares_the_returns_with_what_the_network_said(rng):
    config, network = small(), load("hard", "3x3").network
    batch = self_play(config).collect(network, 1)
    _, values = predict(network, config.variant, Positions(batch.drawn, batch.lead), batch.mask)
    truth = 1 - (batch.returns - values).var() / batch.returns.var()
    figures = learner(config, network).update({config.variant: batch}, 0, rng)
    assert figures["losses/explained_variance"] == pytest.approx(truth, abs=1e-4)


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
    play = self_play(small("pool={share: 1, size: 0, bots: greedy}", "rollout.length=99"))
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


@pytest.mark.parametrize("algorithm", ["ppo", "alphazero"])
def test_the_inner_loop_stays_on_its_device_and_reads_nothing_back(algorithm, rng):
    """Tensors on the meta device have no values, and refuse to mix with the CPU's."""
    config = small(f"algorithm={algorithm}", "ppo.muon_rate=0.01")
    batch = self_play(config).collect(Network(), 1)
    network = Network(cycles=True).to("meta")
    (rows,) = minibatches({config.variant: batch}, 1, rng, "meta")
    ours = learner(config, network)
    del ours.optimisers[0]  # torch's fused Adam has no meta form
    assert ours._descend(ours.loss(rows, 0)[0]).is_meta
