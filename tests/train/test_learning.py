"""Self-play, its targets and the update, put together."""

import weakref

import numpy as np
import pytest
import torch
from training import PLAIN, experience, learner, trainer

from doublecross.agents import Solver, load
from doublecross.agents.network import Network, predict
from doublecross.agents.network.model import evaluate
from doublecross.arena import play_match
from doublecross.core.parallel import sharing_among
from doublecross.envs.rules import Positions
from doublecross.train import PPO, Ending, load_config, train
from doublecross.train.algorithms import muon
from doublecross.train.algorithms.critic import returns_and_advantages
from doublecross.train.algorithms.muon import Muon, orthogonalise, step_in_torch
from doublecross.train.collector import explained_variance
from doublecross.train.data.minibatch import minibatches
from doublecross.train.loop import Trainer
from doublecross.train.run.setup import Given, Setup
from doublecross.train.selfplay.starts import make_starts


def small(*overrides):
    """With the solver's labels, and no rows but those of the games."""
    few = {
        "rollout": {"games": 32},
        "solver": {"megabytes": 1},
        "supervision": {"skip_test_set": False},
    }
    fields = {"board": "3x3", "steps": 1, "teacher": "solver", "scripted_positions": {"games": 0}}
    return load_config(fields | few, overrides)


@pytest.mark.parametrize("scale", [1, 1e4])
@pytest.mark.parametrize("prune", [True, False])
def test_the_first_ratio_is_one_and_gradients_are_finite(scale, prune, rng):
    config, network = small(f"rollout.prune={prune}", "starts.latest=1"), Network()
    network.policy.weight.data *= scale
    batch = experience(config).batch(network, 1)
    assert (batch.mask.sum(1) == 1).any()
    (rows,) = minibatches({config.variant: batch}, 1, rng, network)
    loss, parts = learner(config, network).loss(rows, 0)
    loss.backward()
    assert parts["clipfrac"] == 0
    assert parts["approx_kl"].item() == pytest.approx(0, abs=1e-5)
    assert all(parameter.grad.isfinite().all() for parameter in network.parameters())


@pytest.mark.parametrize("rules", ["seed=0", "misere=true", "extra_turn=false"])
def test_cut_offs_and_supervision_give_exact_results(rules):
    late = "starts.share=1", "starts.earliest=0.5", "starts.latest=0.6", "rollout.box_reward=0"
    cut = rules, *late, "solver.cutoff_share=1", "solver.cutoff_strings=30"
    solver = Solver(small(rules).variant)
    for weight in (0, 1):
        batch = experience(small(*cut, f"supervision.weight={weight}")).batch(Network(), 1)
        results = solver.line_margins(Positions(batch.drawn, batch.lead), batch.mask, clip=1)
        of_the_line = results[np.arange(len(results)), batch.lines]
        assert batch.returns == pytest.approx(results.max(1) if weight else of_the_line, abs=1e-5)
    labelled = batch.best.any(1)
    assert labelled.any()
    assert (batch.best == (results == results.max(1, keepdims=True)))[labelled].all()


def test_a_move_into_a_solved_position_is_judged_by_its_exact_result():
    settings = "solver.cutoff_share=0", "supervision.strings=8", "rollout.box_reward=0"
    config = small(*settings, "starts={share: 1, earliest: 0.2}")
    batch = experience(config).batch(Network(), 1)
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
    config = small(rules, "starts={share: 1, earliest: 0.5, latest: 0.6}", "supervision.margin=99")
    batch, board = experience(config).batch(Network(), 1), config.variant
    final = Solver(board).margins(Positions(batch.drawn, batch.lead))
    left = 9 - batch.drawn[:, board.cell_lines].all(2).sum(1)
    for bound in (batch.margin_returns, *batch.solver_margins.T):
        assert board.sign * batch.lead + bound * left == pytest.approx(final, abs=1e-4)
    assert batch.returns.tolist() == np.sign(final).tolist()


def test_explained_variance_compares_the_returns_with_what_the_network_said():
    config, network = small(), load("hard", "3x3").network
    batch = experience(config).batch(network, 1)
    _, values = predict(network, config.variant, Positions(batch.drawn, batch.lead), batch.mask)
    truth = 1 - (batch.returns - values).var() / batch.returns.var()
    metrics = explained_variance({config.variant: batch})
    assert metrics["losses/explained_variance"] == pytest.approx(truth, abs=1e-4)


def test_starts_are_part_played(rng):
    config = load_config("5x5", ["starts={share: 0.5, earliest: 0.3, latest: 0.5}"])
    drawn = make_starts(config.variant, config.starts, 1000, 1, rng).drawn.sum(1)
    assert 450 < (drawn == 0).sum() < 550
    assert (drawn[drawn > 0].min(), drawn.max()) == (18, 30)
    assert make_starts(config.variant, config.starts, 1000, 0, rng).drawn.sum(1).min() == 24


def test_opponents_lines_are_not_the_learners():
    play = experience(small("pool={share: 1, size: 0, players: greedy}", "rollout.length=99"))
    assert 0.35 < play.batch(Network(), 1).own.mean() < 0.65
    assert play.self_play.pool.scores[0] < 0.45  # an untrained network loses to greedy


@pytest.mark.parametrize("shape", [(1, 8, 20), (3, 20, 8)])
def test_orthogonalise(shape):
    singular = torch.linalg.svdvals(orthogonalise(100 * torch.randn(shape)))
    assert 0.6 < singular.min() < singular.max() < 1.25


def test_muons_kernel_takes_the_steps_of_its_twin():
    shapes = (16, 48), (64, 32), (32, 32), (12, 20), (20, 12), (20, 12)  # three fit the kernel
    matrices = [torch.randn(shape) for shape in shapes]
    twins = [(matrix.clone(), torch.zeros_like(matrix)) for matrix in matrices]
    muon = Muon(matrices, 0.1, 0.2)
    for _ in range(3):
        for matrix, (twin, momentum) in zip(matrices, twins, strict=True):
            matrix.grad = twin.grad = 10 ** torch.randn(()) * torch.randn_like(matrix)
            step_in_torch([twin], [momentum], 0.1, 0.2)
        with sharing_among(2):
            muon.step()
    torch.testing.assert_close(matrices, [twin for twin, _ in twins], atol=1e-4, rtol=0)


def test_an_edit_of_muon_is_not_passed_over(monkeypatch):
    monkeypatch.setattr(muon, "orthogonalise", torch.zeros_like)
    monkeypatch.setattr(muon, "_kernel_agrees", muon._kernel_agrees.__wrapped__)
    matrix, matrix.grad = torch.ones(16, 16), torch.randn(16, 16)
    with pytest.warns(UserWarning, match="Muon runs in torch"):
        Muon([matrix], 0.1, 0).step()
    assert (matrix == 1).all()


def test_momentum_without_a_gradient_never_becomes_denormal():
    ours = learner(small(), network := Network(16, 1, 16))
    ours._descend(sum(parameter.sum() for parameter in network.parameters()))
    for _ in range(850):
        ours._descend(network.value.bias.sum())
    states = [x for state in ours.state() for slots in state.values() for x in slots.values()]
    assert min(x.abs().min() for x in states) >= torch.finfo().tiny


@pytest.mark.parametrize(("value", "ends"), [(-0.95, True), (0.85, False)])
def test_a_game_that_the_network_is_sure_of_ends_on_its_estimates(value, ends):
    config = load_config(PLAIN, ["rollout={games: 1, length: 2, resign_share: 1}"])
    said = {"values": np.array([value]), "margins": np.array([-3.0])}

    def act(network, positions, mask, rng):
        return mask.argmax(1), said

    trajectory = experience(config).self_play.play(act, Network(), 0)
    first = [x[0, 0] for x in (trajectory.rewards, trajectory.boxes, trajectory.next_signs)]
    assert first == pytest.approx([-1, -3, 0] if ends else [0, 0, -1])
    assert trajectory.endings[0, 0] == (Ending.RESIGNED if ends else Ending.NONE)
    if ends:
        assert returns_and_advantages(trajectory, said["values"][None].repeat(2, 0), 1, 1)[0][
            0
        ] == pytest.approx(value)
    assert trajectory.positions.drawn.sum(1).tolist() == [0, 0 if ends else 1]


def test_games_from_the_empty_board_are_at_every_stage():
    play = experience(load_config(PLAIN, ["board=3x3", "rollout={games: 48, length: 1}"]))
    assert np.bincount(play.batch(Network(), 0).drawn.sum(1)).tolist() == [2] * 24


def test_a_short_run_learns(trained):
    first, last = (
        play_match(load(player, seed=0), load("greedy", "3x3", 1), 400).points.mean()
        for player in (min((trained / "checkpoints").iterdir()), trained)
    )
    assert last > max(0.65, first + 0.1)


def test_ppo_learns_with_no_solver_and_no_pruning(tmp_path, monkeypatch):
    monkeypatch.delattr(Solver, "__init__")  # so that building one raises
    settings = "board=2x2", "steps=20000", "minutes=null", "rollout.games=64", "report.games=0"
    train(PLAIN, tmp_path, [*settings, "network={rounds: 2, hidden: 32}"])
    monkeypatch.undo()
    first, last = (
        play_match(load(player, seed=0), load("random", "2x2", 1), 400).points.mean()
        for player in (min((tmp_path / "checkpoints").iterdir()), tmp_path)
    )
    assert last > max(0.85, first + 0.2)


def test_a_trajectory_is_told_from_each_movers_view():
    config = load_config(PLAIN, ["board=1x2", "rollout={games: 1, length: 7}"])
    lines = iter([0, 2, 4, 5, 1, 3, 0])  # B closes the left box, and A then gives it the other
    play = experience(config).self_play
    trajectory = play.play(lambda *_: ([next(lines)], {}), Network(), 0)
    assert trajectory.endings.ravel().tolist() == [0, 0, 0, 0, 0, Ending.LAST_LINE, 0]
    assert trajectory.positions.to_play.tolist() == [0, 1, 0, 1, 1, 0, 0]
    assert trajectory.next_signs.ravel().tolist() == [-1, -1, -1, 1, -1, 0, -1]
    assert trajectory.boxes.ravel().tolist() == [0, 0, 0, 1, 0, -1, 0]
    assert trajectory.rewards.ravel().tolist() == [0, 0, 0, 0, 0, -1, 0]
    assert trajectory.boxes_left.ravel().tolist() == [2, 2, 2, 2, 1, 1, 2]
    following = trajectory.next_states()
    assert following["next_drawn"].sum(2).ravel().tolist() == [1, 2, 3, 4, 5, 0, 1]
    assert (following["next_mask"] != following["next_drawn"]).all()


@pytest.mark.parametrize("algorithm", ["ppo", "alphazero"])
def test_the_inner_loop_stays_on_its_device_and_reads_nothing_back(algorithm, rng):
    """Tensors on the meta device have no values, and refuse to mix with the CPU's."""
    config = small(f"algorithm={algorithm}", "optim.muon_rate=0.01")
    batch = experience(config).batch(Network(), 1)
    network = Network(cycles=True).to("meta")
    (rows,) = minibatches({config.variant: batch}, 1, rng, network)
    ours = learner(config, network)
    del ours.optimisers[0]  # torch's fused Adam has no meta form
    assert ours._descend(ours.loss(rows, 0)[0]).is_meta


def test_a_gradient_step_keeps_none_of_the_activations_of_the_one_before(rng, monkeypatch):
    config, network = small("optim.minibatch=32"), Network(16, 1, 16)
    batch = experience(config).batch(network, 0)
    earlier, alive = [], []

    def watched(*arguments):
        alive.append(sum(work() is not None for work in earlier))
        outputs = evaluate(*arguments)
        earlier.append(weakref.ref(outputs.values.grad_fn.gradient))
        return outputs

    monkeypatch.setattr("doublecross.train.data.minibatch.evaluate", watched)
    learner(config, network).update({config.variant: batch}, 0, rng)
    assert len(alive) > 2 and not any(alive)


@pytest.mark.parametrize("more", ["seed=0", "misere=true", "teacher=solver", "pool.share=0.5"])
def test_whole_games_give_each_decision_its_result_and_owners(more):
    config = load_config(
        {"board": "3x3", "steps": 1}, ["rollout={games: 9, whole_games: true}", more]
    )
    run = trainer(config)
    run.collectors[0].boards[0].pool.begin_update(0, run.network)
    trajectory = run.collectors[0].boards[0].self_play.play(run.algorithm.act, run.network, 0)
    ends = np.flatnonzero(trajectory.endings)
    assert trajectory.endings[ends, 0].tolist() == [Ending.LAST_LINE] * 9
    assert ends[-1] == len(trajectory.lines) - 1
    results, owners = trajectory.results[:, 0], trajectory.owners[:, 0]
    for t in range(len(results) - 1):
        following = trajectory.next_signs[t, 0] * results[t + 1]
        assert results[t] == trajectory.rewards[t, 0] + following
    assert (abs(owners) == 1).all()
    assert (np.sign(config.variant.sign * owners.sum(1)) == results).all()
    rows, positions = np.arange(len(owners)), trajectory.positions
    assert (owners[positions.boxes[rows, positions.to_play] > 0] == 1).all()
    assert (owners[positions.boxes[rows, 1 - positions.to_play] > 0] == -1).all()


def test_a_cut_off_and_a_forfeit_are_named():
    class Stubborn:
        def act(self, observation):
            return -5

    run = trainer(small("solver={cutoff_share: 1, cutoff_strings: 30}"))
    trajectory = run.collectors[0].boards[0].self_play.play(run.algorithm.act, run.network, 0)
    assert set(trajectory.endings.ravel()) <= {Ending.CUT_OFF, Ending.LAST_LINE}
    assert Ending.CUT_OFF in trajectory.endings

    config = load_config(PLAIN, ["pool={share: 1, size: 0}", "rollout.games=4"])
    run = Trainer(Setup(config, Network(), PPO, Given(opponents=[Stubborn()])))
    run.collectors[0].boards[0].pool.begin(np.arange(4))
    trajectory = run.collectors[0].boards[0].self_play.play(run.algorithm.act, run.network, 0)
    assert ((trajectory.endings == Ending.FORFEIT) == ~trajectory.own).all()
    assert set(trajectory.rewards[~trajectory.own]) == {-1}
