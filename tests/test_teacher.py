"""The solver's targets, and the drills."""

import numpy as np
import pytest
from reference import VARIANTS, line_values, random_position, stack

from doublecross.agents import Solver
from doublecross.agents.network import Network, predict
from doublecross.core.ranks import Ranks
from doublecross.envs.rules import Positions
from doublecross.train import load_config
from doublecross.train.algorithms import Learner
from doublecross.train.config import SolverConfig
from doublecross.train.data import SelfPlay
from doublecross.train.data.drills import make_drills
from doublecross.train.data.teacher import teach


def small(*overrides):
    tiny = "rollout={games: 4, length: 2}", "drills.games=32", "solver.megabytes=1"
    return load_config("5x5", [*tiny, "board=3x3", *overrides])


@pytest.mark.parametrize("limit", [1, 4])
@pytest.mark.parametrize("board", VARIANTS[::3], ids=str)
def test_lessons_agree_with_brute_force(board, limit, rng):
    positions = [random_position(board, rng.integers(1, 10), rng, 0.7) for _ in range(12)]
    batch, solver = stack(positions).positions(), Solver(board, megabytes=1)
    config = SolverConfig(teacher_size=7, teacher_margin=limit)
    lessons = teach(solver, config, batch, 1 - batch.drawn)
    assert lessons.solved.tolist() == (solver.sizes(batch) <= 7).tolist()
    assert not (lessons.best | lessons.sound)[~lessons.solved].any()
    for game in np.flatnonzero(lessons.solved):
        margins = {n: np.clip(m, -limit, limit) for n, m in line_values(positions[game]).items()}
        top = max(margins.values())
        lines = list(margins) if min(margins.values()) < top else []
        assert list(np.flatnonzero(lessons.best[game])) == [n for n in lines if margins[n] == top]
        sound = [n for n in lines if np.sign(margins[n]) == np.sign(top)]
        assert list(np.flatnonzero(lessons.sound[game])) == sound
        assert lessons.values[game] == pytest.approx(0.6 * np.sign(top) + 0.4 * top / limit)


@pytest.mark.parametrize(("largest", "sizes"), [(11, {7, 8, 9, 10, 11}), (4, {4})])
def test_drills_cover_their_sizes_and_no_others(largest, sizes, rng):
    drills = "drills={games: 100, smallest: 7}", f"solver.teacher_size={largest}"
    solver = Solver("5x5", megabytes=1)
    assert set(solver.sizes(make_drills(small("board=5x5", *drills), solver, rng))) == sizes


@pytest.mark.parametrize("change", ["board=1x1", "solver.teacher_weight=0"])
def test_with_nothing_to_drill_a_batch_is_just_its_decisions(change):
    batch = SelfPlay(small(change), 0, 1).collect(Network(), 1)
    assert (batch.decisions, batch.drills, len(batch.best)) == (8, 0, 8)


def test_drills_are_no_decisions_of_the_learners():
    plain, batch = (
        SelfPlay(small(f"drills.games={games}"), 0, 1).collect(Network(), 1) for games in (0, 32)
    )
    assert (batch.decisions, plain.drills) == (8, 0)
    assert batch.drills > 32
    assert batch.own.tolist() == [True] * 8 + [False] * batch.drills
    assert batch.steps < 8 * 24  # the drills' lines are not counted


def test_drills_alone_teach_the_policy_and_the_value(rng):
    config, network = small("rollout.games=1", "ppo.epochs=60"), Network(16, 2, 32)
    batch = SelfPlay(config, 0, 1).collect(network, 1)
    taught = np.flatnonzero(batch.best.any(1))

    def errors():
        positions = Positions(batch.drawn, batch.lead)
        logits, values = predict(network, config.variant, positions, batch.mask)
        wrong = ~batch.best[taught, logits[taught].argmax(1)]
        return np.array([wrong.mean(), np.mean((values - batch.returns) ** 2)])

    before = errors()
    Learner(config, network, Ranks()).update(batch, 0, rng)
    assert (errors() < before / 3).all()
