"""The solver's labels, the scripted positions and the hard examples."""

import numpy as np
import pytest
from reference import VARIANTS, line_values, random_position, stack
from training import experience, learner

from doublecross.agents import Solver
from doublecross.agents.network import Network, predict
from doublecross.arena.solved import solved_positions
from doublecross.envs import Position
from doublecross.envs.rules import Positions
from doublecross.train import load_config
from doublecross.train.data.batch import Batch
from doublecross.train.data.replay import Replay
from doublecross.train.supervision.labels import label
from doublecross.train.supervision.teacher import pick_hard_examples, scripted_positions


def small(*overrides):
    tiny = {"rollout": {"games": 4, "length": 2}, "scripted_positions": {"games": 32}}
    tiny |= {
        "board": "3x3",
        "boards": [],
        "steps": 1,
        "teacher": "solver",
        "solver": {"megabytes": 1},
    }
    return load_config(tiny, overrides)


@pytest.mark.parametrize("limit", [1, 4])
@pytest.mark.parametrize("board", VARIANTS[::3], ids=str)
def test_labels_agree_with_brute_force(board, limit, rng):
    positions = [random_position(board, rng.integers(1, 10), rng, 0.7) for _ in range(12)]
    batch, solver = stack(positions).positions(), Solver(board, megabytes=1)
    labels = label(solver, batch, 1 - batch.drawn, limit * (solver.sizes(batch) <= 7))
    assert labels.solved.tolist() == (solver.sizes(batch) <= 7).tolist()
    assert not (labels.best | labels.sound)[~labels.solved].any()
    for game in np.flatnonzero(labels.solved):
        margins = {n: np.clip(m, -limit, limit) for n, m in line_values(positions[game]).items()}
        top = max(margins.values())
        lines = list(margins) if min(margins.values()) < top else []
        assert list(np.flatnonzero(labels.best[game])) == [n for n in lines if margins[n] == top]
        sound = [n for n in lines if np.sign(margins[n]) == np.sign(top)]
        assert list(np.flatnonzero(labels.sound[game])) == sound
        assert labels.results[game] == np.sign(top)
        least, most = (
            np.array([labels.least[game], labels.most[game]]) + board.sign * batch.lead[game]
        )
        assert least <= max(line_values(positions[game]).values()) <= most
        assert np.clip([least, most], -limit, limit).tolist() == [top, top]


@pytest.mark.parametrize(("largest", "sizes"), [(11, {7, 8, 9, 10, 11}), (4, {4})])
def test_scripted_positions_cover_their_sizes_and_no_others(largest, sizes, rng):
    scripted = "scripted_positions={games: 100, smallest: 7}", f"supervision.strings={largest}"
    solver = Solver("5x5", megabytes=1)
    assert (
        set(solver.sizes(scripted_positions(small("board=5x5", *scripted), solver, rng))) == sizes
    )


@pytest.mark.parametrize("change", ["board=1x1", "supervision.weight=0"])
def test_with_nothing_to_script_a_batch_is_just_its_decisions(change):
    assert len(experience(small(change)).batch(Network(), 1)) == 8


def test_scripted_positions_are_no_decisions_of_the_learners():
    batch = experience(small()).batch(Network(), 1)
    assert len(batch) > 8 + 32
    assert batch.own.tolist() == [True] * 8 + [False] * (len(batch) - 8)
    assert batch.steps < 8 * 24  # the scripted lines are not counted


def test_scripted_positions_alone_teach_the_policy_and_both_values(rng):
    config, network = small("rollout.games=1", "optim.epochs=80"), Network(16, 2, 32)
    batch = experience(config).batch(network, 1)
    taught = np.flatnonzero(batch.best.any(1))

    def errors():
        positions = Positions(batch.drawn, batch.lead)
        logits, values, margins = predict(network, config.variant, positions, batch.mask).outputs
        wrong = ~batch.best[taught, logits[taught].argmax(1)]
        misses = values - batch.solver_results, margins - margins.clip(*batch.solver_margins.T)
        return np.array([wrong.mean(), *np.mean(np.square(misses), 1)])

    before = errors()
    learner(config, network).update({config.variant: batch}, 0, rng)
    assert (errors() < before / 3).all()


def test_hard_examples_are_larger_than_labels_and_favour_doubt(rng):
    config = small("supervision.strings=10", "hard_examples={count: 50, largest: 12}")
    sizes, values = np.tile([10, 11, 12, 13], 200), np.repeat([0, 1], 400)
    rows = pick_hard_examples(config, sizes, values, rng)
    assert (len(set(rows)), set(sizes[rows])) == (50, {11, 12})
    assert values[rows].mean() < 0.2


def test_hard_examples_are_solved_and_come_back():
    hard = "hard_examples={count: 4, largest: 24, reuse: 3, replay: 100}"
    play = experience(
        small(
            hard,
            "supervision={strings: 0, skip_test_set: false}",
            "scripted_positions.games=0",
            "starts.share=0",
        )
    )
    batches = [play.batch(Network(), 1) for _ in range(3)]
    assert [len(batch) - 8 for batch in batches] == [4, 8, 12]
    rows = batches[-1].select(slice(8, None))
    assert rows.solved.all()
    assert (
        rows.solver_results == Solver("3x3").margins(Positions(rows.drawn, rows.lead), clip=1)
    ).all()


@pytest.mark.parametrize("skips", [True, False])
def test_the_test_set_gets_no_labels_in_any_mirror_image(skips):
    config = small(f"supervision.skip_test_set={skips}", "rollout.length=1")
    board, play = config.variant, experience(config)
    games = solved_positions(board).games(board).select([0, 400, 899])
    games.drawn[1] = games.drawn[1, board.symmetries[3]]
    play.self_play.games.assign([0, 1, 2], games)
    play.self_play.games.assign([3], Position(board).games)
    assert play.batch(Network(), 1).solved[:4].tolist() == [not skips] * 3 + [True]


def test_a_replay_keeps_the_latest_rows_and_reuses_them_as_told(rng):
    replay, uses = Replay(size=50, reuse=4), np.zeros(200)
    for update in range(200):
        mixed = replay.mix(Batch(lead=np.full(10, update)), rng)
        assert mixed.lead.min() >= update - 5
        uses += np.bincount(mixed.lead, minlength=200) / 10
    assert uses[10:-10].mean() == pytest.approx(4, abs=0.05)
