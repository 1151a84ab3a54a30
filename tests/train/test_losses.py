"""Every loss and target, against values worked out by hand."""

from math import log
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from training import experience, learner

from doublecross.agents.network import Network, Outputs
from doublecross.agents.network.fused import MASKED
from doublecross.envs import Position
from doublecross.envs.rules import Positions
from doublecross.train import PPO, AlphaZero, load_config
from doublecross.train.algorithms.critic import gae
from doublecross.train.algorithms.learner import rate_factor
from doublecross.train.collector import explained_variance
from doublecross.train.data.batch import Batch
from doublecross.train.data.minibatch import minibatches
from doublecross.train.selfplay.trajectory import Labels, estimate
from doublecross.train.supervision.loss import supervised_loss

HALVES, QUARTERS = log(2), log(4) / 4 + 3 * log(4 / 3) / 4  # the entropies of the policies below


def config(*overrides):
    return load_config({"steps": 1, "boards": []}, overrides)


def plain_gae(rewards, *others):
    return gae(rewards, *others, np.ones(rewards.shape))


def rows_of(share=1, **columns):
    return SimpleNamespace(share=share, **{k: torch.tensor(v) for k, v in columns.items()})


def outputs(policies, values, margins):
    logits = torch.tensor(policies).log().clamp(min=MASKED) + 3  # any shift will do
    return Outputs(logits, torch.tensor(values), torch.tensor(margins))


def numbers(metrics):
    return pytest.approx({name: value.item() for name, value in metrics.items()}, abs=1e-5)


def test_ppos_loss():
    # The ratios are 2, 2, 1/2, 1/2 and 1.1, with advantages of both signs.
    before = [0.25, 0.25, 0.5, 0.5, 0.25 / 1.1]
    batch = rows_of(
        share=0.5,
        lines=[1] * 5,
        policy=[[1 - p, p, 0] for p in before],
        advantages=[1.0, -1, 2, -2, 10],
        returns=[1.0, 0, 0, 0, -2],
        margin_returns=[0.0, 0, 0, 0, 0.5],
    )
    batch.outputs = outputs([[0.5, 0.5, 0]] * 2 + [[0.75, 0.25, 0]] * 3, [0.0] * 5, [0.5] * 5)
    settings = "clip: 0.2, entropy: 0.5, final_entropy: 0.1, value_weight: 2, margin_weight: 3"
    ppo = PPO(config(f"ppo={{{settings}}}"))
    ppo.updates = 40  # a quarter of the way, with a half-life of 120
    loss, metrics = ppo.loss(None, batch, 0.9)
    # A ratio is clipped only where that makes the objective worse.
    objective = (1.2 * 1 + 2 * -1 + 0.5 * 2 + 0.8 * -2 + 1.1 * 10) / 5
    entropy = (2 * HALVES + 3 * QUARTERS) / 5
    to_halves, to_quarters = 0.75 * log(1.5) - 0.25 * log(2), log(4 / 3) / 2
    last = 17 / 22 * log(34 / 33) - 5 / 22 * log(1.1)
    assert numbers(metrics) == {
        "policy_loss": -objective,
        "entropy": entropy,
        "approx_kl": (2 * to_halves + 2 * to_quarters + last) / 5,
        "clipfrac": 0.8,
        "value_loss": 1,
        "margin_loss": 0.2,
    }
    assert loss.item() == pytest.approx(-objective - 0.4 * entropy + 0.5 * (2 + 3 * 0.2), abs=1e-5)


def test_alphazeros_loss():
    batch = rows_of(
        share=0.5, policy=[[0.2, 0.8, 0], [0, 1, 0]], returns=[1.0, -1], margin_returns=[0.0, 1]
    )
    batch.outputs = outputs([[0.5, 0.5, 0], [0.75, 0.25, 0]], [0.0, 1], [0.5, 0.5])
    weights = "alphazero={policy_weight: 4, value_weight: 2, margin_weight: 3}"
    loss, metrics = AlphaZero(config("algorithm=alphazero", weights)).loss(None, batch, 0)
    cross_entropy = (log(2) + log(4)) / 2
    expected = {"policy_loss": cross_entropy, "entropy": (HALVES + QUARTERS) / 2}
    assert numbers(metrics) == expected | {"value_loss": 2.5, "margin_loss": 0.25}
    assert loss.item() == pytest.approx(4 * cross_entropy + 0.5 * (2 * 2.5 + 3 * 0.25))


def test_the_supervised_loss():
    no, yes = False, True
    rows = rows_of(
        own=[yes, no, no, no],
        solved=[yes, yes, yes, no],
        best=[[yes, yes, no], [yes, no, no], [no] * 3, [no] * 3],
        sound=[[yes, yes, no], [yes, yes, no], [no] * 3, [no] * 3],
        solver_results=[1.0, -1, 0, 1],
        solver_margins=[[1.0, 1], [-1, -0.5], [0, 1], [1, 1]],
    )
    found = outputs([[0.25, 0.5, 0.25]] * 4, [1.0] * 3 + [9], [0.5] * 4)
    loss, metrics = supervised_loss(
        7, SimpleNamespace(value_weight=2, margin_weight=3), found, rows
    )
    policy = 2 * log(4 / 3) + (log(4) + log(2)) / 4 + log(4) / 2
    assert numbers(metrics) == {"supervised_loss": policy / 4}
    assert loss.item() == pytest.approx(7 * policy / 4 + 2 * (4 + 1) / 4 + 3 * 1 / 4)


def test_a_row_with_a_temperature_asks_only_for_a_sound_line_at_that_temperature():
    rows = rows_of(
        own=[True],
        solved=[True],
        best=[[True, False]],
        sound=[[True, False]],
        solver_results=[1.0],
        solver_margins=[[1.0, 1]],
        temperatures=[2.0],
    )
    policy, _ = supervised_loss(1, PPO(config()), outputs([[0.9, 0.1]], [1.0], [1.0]), rows)
    assert policy.item() == pytest.approx(-log(3 / 4))  # odds of 9 to 1 become 3 to 1


def test_the_schedules_of_the_rates():
    assert [rate_factor(0.9, config(), x) for x in (0, 24, 120)] == [1, 0.5, 0.25]
    assert [rate_factor(x, config("optim.schedule=decay")) for x in (0, 0.5, 0.75, 1)] == [
        1,
        1,
        0.5,
        0,
    ]
    by_round = [
        rate_factor(x, config("board=2x2", "teacher=solver", "best_response.rounds=4"))
        for x in (0, 0.125, 0.25, 0.625)
    ]
    assert by_round == [1, 0.5, 0.75, 0.75**2 / 2]


@pytest.mark.parametrize(
    ("signs", "expected"),
    [([1, -1, 1, -1, 0], [1, 1, -1, -1, 1]), ([-1, -1, -1, -1, 0], [1, -1, 1, -1, 1])],
    ids=["AABBA", "ABABA"],
)
def test_a_return_changes_sign_only_with_the_mover(signs, expected):
    rewards, values = np.c_[[0, 0, 0, 0, 1]], np.c_[[0, 0, 0, 0, 0, 99.0]]
    advantages = plain_gae(rewards, values, np.c_[signs], 1, values < 0, values >= 0)
    assert advantages.ravel().tolist() == expected  # the last value belongs to the next game


@pytest.mark.parametrize("own_share", [1, 0.5])
def test_advantages_agree_with_a_plain_loop(own_share, rng):
    rewards, values = rng.normal(size=(9, 40)), rng.normal(size=(10, 40))
    discounts, own = 0.9 * rng.choice([1, 1, -1, -1, 0], (9, 40)), rng.random((10, 40)) < own_share
    exact = np.vstack([rng.random((9, 40)) < 0.2, np.zeros(40, bool)])

    def lambda_return(t, game):
        total, weight = 0, 1
        for k in range(t + 1, 10):
            total += weight * rewards[k - 1, game]
            weight *= discounts[k - 1, game]
            if not weight or exact[k, game]:
                return total + weight * values[k, game]
            if own[k, game]:
                return total + weight * (0.2 * values[k, game] + 0.8 * lambda_return(k, game))
        return values[t, game]

    fast = plain_gae(rewards, values, discounts, 0.8, exact, own)
    for t, game in np.ndindex(9, 40):
        assert values[t, game] + fast[t, game] == pytest.approx(lambda_return(t, game), abs=1e-5)


def test_the_value_with_an_opponent_to_move_counts_for_nothing():
    # The learner expects 0.9 against a weak opponent, and so would it in that opponent's place.
    values, own = np.full((4, 1), 0.9), np.c_[[True, False, True, False]]
    advantages = plain_gae(np.zeros((3, 1)), values, -np.ones((3, 1)), 0.7, values < 0, own)
    assert advantages[own[:3]] == pytest.approx([0, 0], abs=1e-6)


def three_decisions(solved=False):
    """A takes a box and moves again, and then B from the pool. If `solved`, B is proven lost."""
    last = np.c_[[False, False, solved]]
    left = np.c_[[5, 4, 4]]
    bounds = np.where(last, -2, -left), np.where(last, -2, left)
    best = last[:, :, None] & [True, False]
    recorded = {"values": np.c_[[0.2, 0.4, 0.1]], "margins": np.c_[[1.0, 2, 0]]}
    recorded |= {"policy": np.full((3, 1, 2), 0.5), "search_values": np.c_[[0.0, 1, -0.5]]}
    return SimpleNamespace(
        lines=np.c_[[0, 1, 0]],
        mask=np.ones((3, 1, 2), bool),
        own=np.c_[[True, True, False]],
        rewards=np.zeros((3, 1)),
        endings=np.zeros((3, 1)),
        boxes=np.c_[[1.0, 0, 0]],
        next_signs=np.c_[[1.0, -1, -1]],
        boxes_left=left,
        recorded=recorded,
        labels=Labels(last, -1 * last, *bounds, best, best),
        last_own=np.array([True]),
        last=Outputs(None, np.array([0.6]), np.array([4.0])),
    )


def test_ppos_targets():
    ppo = PPO(config("ppo={gamma: 0.5, gae_lambda: 0.5, exploration: 0}", "rollout.box_reward=0.1"))
    targets = ppo.targets(three_decisions())
    # The TD errors are 0, -0.45 and -0.4 in result, and 1, -2 and -2 in boxes. B's count in full.
    in_result, in_boxes = np.array([-0.0625, -0.25, -0.4]), np.array([0.75, -1, -2])
    assert targets["returns"].ravel() == pytest.approx(in_result + np.array([0.2, 0.4, 0.1]))
    assert targets["margin_returns"].ravel() == pytest.approx([1.75 / 5, 1 / 4, -2 / 4])
    # With the boxes they are 0.0125, -0.35 and -0.6. Only the learner's own two set the scale.
    assert targets["advantages"].ravel() == pytest.approx([1, -1, -0.43125 / 0.18125], abs=1e-4)
    assert (in_result + 0.1 * in_boxes) == pytest.approx([0.0125, -0.35, -0.6])


def test_a_random_line_counts_in_full_for_the_policy_and_hardly_for_the_values():
    def targets(chance, value):
        trajectory = three_decisions()
        trajectory.recorded["policy"][1] = 1 - chance, chance
        trajectory.recorded["values"][1] = value
        return PPO(config("ppo={exploration: 0.5, gae_lambda: 1}", "rollout.box_reward=0")).targets(
            trajectory
        )

    # The second line was drawn with a chance of 0.3, so its weight is 1/3. It led to 0.6.
    found = targets(0.1, value=0.3)
    assert found["returns"].ravel()[:2] == pytest.approx([0.4, 0.4])
    assert found["advantages"].ravel()[:2] == pytest.approx([0.2 / 0.05, 0.3 / 0.05], rel=1e-4)
    # A line that is all but ruled out may rise, but is not pushed further down.
    signs = [
        np.sign(targets(*case)["advantages"][1, 0]) for case in [(1e-5, 0), (1e-5, 1), (0.1, 1)]
    ]
    assert signs == [1, 0, -1]


def test_exploration_fades_and_the_filter_grows_by_the_updates(rng):
    class Sure(Fixed):
        def forward(self, x):
            return 99.0 * (torch.arange(12) == 0) * x.mask, *super().forward(x)[1:]

    settings = config("board=2x2", "ppo={exploration: 0.6, advantage_filter: 0.8, half_life: 10}")
    positions = Positions.join([Position("2x2").games.positions()] * 4000)
    for updates, explored, kept in [(0, 0.6, 1), (10, 0.3, 0.6), (30, 0.15, 0.4)]:
        games = experience(settings)
        games.algorithm.updates = updates
        lines, _ = games.algorithm.act(Sure(), positions, positions.drawn == 0, rng)
        assert (lines > 0).mean() == pytest.approx(explored * 11 / 12, abs=0.03)
        batch = games.batch(Network(), 0)
        used = batch.only_selected()
        assert len(used) / len(batch) == pytest.approx(kept, abs=0.03)
        assert abs(used.advantages).min() >= abs(batch.advantages[~batch.selected]).max(initial=0)


def test_the_average_of_the_weights_by_hand():
    ours = learner(config("board=1x1", "optim.average=0.5"), network := Fixed())
    for updates, weight in enumerate([3, 6, 1]):  # the shares are 1, 2/3 and 1/2
        network.number.data[:] = weight
        ours.average(updates)
    assert (ours.averaged.number.item(), network.number.item()) == pytest.approx((3, 1))


def test_what_the_solver_proves_replaces_the_estimates():
    targets = PPO(config("ppo={gae_lambda: 1, exploration: 0}")).targets(
        three_decisions(solved=True)
    )
    assert targets["returns"].ravel() == pytest.approx([1, 1, -1])
    assert targets["margin_returns"].ravel() == pytest.approx([3 / 5, 2 / 4, -2 / 4])
    assert targets["advantages"].ravel() == pytest.approx([1, -1, 0], abs=1e-4)


def test_alphazeros_targets():
    alphazero = AlphaZero(config("algorithm=alphazero", "alphazero.gae_lambda=0.5"))
    targets = alphazero.targets(three_decisions())
    # The TD errors of the search's values are 1, -0.5 and -0.1.
    assert targets["returns"].ravel() == pytest.approx([0.8, 0.6, -0.6])
    assert targets["policy"].sum(2).ravel().tolist() == [1, 1, 1]
    assert alphazero.targets(three_decisions(True))["policy"].sum(2).ravel().tolist() == [1, 1, 0]


class Fixed(torch.nn.Module):
    """A uniform policy, and one number as both the value and the margin."""

    def __init__(self):
        super().__init__()
        self.number = torch.nn.Parameter(torch.tensor([0.5]))

    def forward(self, x):
        return 0 * self.number * x.mask, *self.number.expand(2, len(x.mask))


def test_the_algorithm_sees_only_its_own_rows_and_supervision_adds_its_weights(rng):
    position = Position("1x1", [0, 1])
    positions = Positions.join([position.games.positions()] * 4)
    mask, own = positions.drawn == 0, np.array([True, False, False, False])
    best = ~own[:, None] & (np.arange(4) == 2)
    labels = Labels(~own, -1 * ~own, np.ones(4), np.ones(4), best, best)
    played = {"lines": np.full(4, 2), "policy": mask / np.float32(2), "own": own}
    targets = dict.fromkeys(("advantages", "returns", "margin_returns"), np.float32([1, 9, 9, 9]))
    batch = Batch(**labels.batch(positions, mask).columns() | played | targets)
    (rows,) = minibatches({position.board: batch}, 1, rng, Fixed())
    weights = "supervision.weight=7", "ppo={value_weight: 2, margin_weight: 3, entropy: 0}"
    loss, metrics = learner(config("board=1x1", *weights), Fixed()).loss(rows, 0)
    supervised = 3 / 4 * 1.5 * log(2)
    critic = 2 * (0.5**2 + 3 * 1.5**2) / 4 + 3 * (0.5**2 + 3 * 0.5**2) / 4
    assert metrics["supervised_loss"].item() == pytest.approx(supervised)
    assert loss.item() == pytest.approx(-1 + 7 * supervised + critic)


@pytest.mark.parametrize(("progress", "share"), [(0, 1), (0.5, 1), (0.9, 0.2)])
def test_the_rate_falls_over_the_second_half(progress, share, rng):
    settings = config("board=2x2", "rollout.games=2", "optim={learning_rate: 0.01, muon_rate: 0}")
    settings = load_config(settings, ["optim.schedule=decay"])
    network = Fixed()
    batch = experience(settings).batch(network, 0)
    metrics = learner(settings, network).update({settings.variant: batch}, progress, rng)
    # Adam's first step is as long as its rate.
    assert abs(network.number.item() - 0.5) == pytest.approx(0.01 * share, rel=1e-3)
    assert metrics["charts/learning_rate"] == pytest.approx(0.01 * share)


def test_a_long_gradient_is_cut_to_its_limit():
    ours = learner(config("board=1x1", "optim.max_gradient=0.25"), network := Fixed())
    ours.optimisers = [torch.optim.SGD(network.parameters(), 1)]
    assert ours._descend(-3 * network.number.sum()) == 3
    assert ours._descend(0.125 * network.number.sum()) == 0.125
    assert network.number.item() == pytest.approx(0.5 + 0.25 - 0.125)


def test_muon_steps_orthogonally_with_weight_decay():
    ours = learner(config("optim={muon_rate: 0.1, weight_decay: 0.5}"), network := Network())
    matrix = network.answer.weight
    before = matrix.detach().clone()
    ours._descend((matrix * torch.diag(torch.linspace(1, 3, 32))).sum())
    step = (0.95 * before - matrix.detach()) / 0.1
    assert (step - torch.eye(32)).abs().max() < 0.35
    assert step.fill_diagonal_(0).abs().max() < 1e-5


def test_explained_variance():
    settings = config("board=2x2", "rollout.games=2")
    batch = experience(settings).batch(Fixed(), 0)
    batch = Batch(**batch.columns() | {"values": batch.returns / 2})  # a quarter is left
    metrics = explained_variance({settings.variant: batch})
    assert metrics["losses/explained_variance"] == pytest.approx(0.75, abs=1e-3)


def test_margins_are_boxes_in_a_trajectory_and_shares_in_a_batch():
    positions = Position("2x2").games.positions()
    mask = positions.drawn == 0
    assert estimate(Fixed(), positions, mask).margins.tolist() == [2]
    labels = Labels.none(positions)._replace(least=np.array([-1]), most=np.array([3]))
    assert labels.batch(positions, mask).solver_margins.tolist() == [[-0.25, 0.75]]
