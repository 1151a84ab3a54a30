"""Mixed boards, the second algorithm, and starting from trained weights."""

import numpy as np
import pytest
import torch
from training import TINY, ending, experience, interrupted, trainer

from doublecross.agents import Solver, load
from doublecross.agents.names import shipped_tier
from doublecross.agents.network import Network
from doublecross.agents.network.weights import read_weights
from doublecross.arena import best_response, play_match
from doublecross.arena.match import make_openings
from doublecross.envs import InputError, make_board
from doublecross.envs.rules import Positions
from doublecross.train import TrainConfig, load_config, train
from doublecross.train.config.boards import for_board
from doublecross.train.data.minibatch import minibatches
from doublecross.train.run.curves import read_curves


@pytest.mark.parametrize(
    ("boards", "shares"),
    [
        ("[3x3, TRI5]", {"3x3": 0.5, "tri5": 0.5}),
        ("{3x3: 1, 5 × 5: 3}", {"5x5": 0.75, "3x3": 0.25}),
        ("[3x3, 5x5: 3]", {"5x5": 0.75, "3x3": 0.25}),
        ("9x9", {"9x9": 1}),
    ],
)
def test_boards_are_listed_or_weighed_and_the_heaviest_leads(boards, shares):
    for source in ("quick", "classic"):
        config = load_config(source, [f"boards={boards}"])
        assert list(config.shares.items()) == list(shares.items())
        assert config.board == next(iter(shares))
        assert load_config(config) == load_config(config.model_dump(mode="json")) == config
    assert [*load_config("misere", ["board=6x6"]).shares] == ["6x6", "4x4", "5x5"]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"boards": ["3x3", "4x4dots"]}, "3x3 is listed twice"),
        ({"boards": {"3x3": 0}}, "boards.3x3: input should be greater than 0"),
        ({"boards": ["3x3", "5y5"]}, "boards: .*5y5"),
        ({"boards": [["3x3"]]}, "boards: "),
        ({"boards": ["3x3"], "board": "5x5"}, "not among boards"),
        ({"boards": ["5x5", "1x1"], "start": "swedish"}, "1x1"),
        ({"algorithm": "dqn"}, "ppo, alphazero, imitation"),
    ],
)
def test_bad_boards_and_algorithms_are_refused(fields, message):
    with pytest.raises(InputError, match=message):
        load_config({"steps": 1, **fields})


def test_the_classic_recipe_covers_every_kind_of_board():
    boards = [make_board(name) for name in load_config("classic").boards]
    assert {4, 12} <= {board.rows for board in boards if board.rows == board.columns}
    assert any(board.triangular for board in boards)
    assert any(board.rows != board.columns and not board.triangular for board in boards)


def test_the_work_is_shared_and_scaled_by_board():
    config = load_config(
        "5x5", ["boards={5x5: 2, 3x3: 1, 10x10: 1}", "scripted_positions.games=100"]
    )
    main, small, large = (for_board(config, name) for name in ("5x5", "3x3", "10x10"))
    assert [part.scripted_positions.games for part in (main, small, large)] == [50, 25, 25]
    assert main.starts.model_dump() == pytest.approx(config.starts.model_dump())
    assert small.starts.earliest < main.starts.earliest < large.starts.earliest
    taught = config.supervision.strings
    assert [part.supervision.strings for part in (main, small, large)] == [taught, 24, taught + 2]


def test_every_minibatch_has_every_board_and_every_row_is_in_one(rng):
    (collector,) = trainer(load_config("quick", [*TINY, "boards=[2x2, 4x4]"])).collectors
    batches = collector.collect(1).batches
    dealt = minibatches(batches, 4, rng, Network())
    useful = [batch.select(batch.own | batch.solved) for batch in batches.values()]
    returns = np.concatenate([batch.returns for batch in useful])
    assert sorted(torch.cat([rows.returns for rows in dealt]).tolist()) == sorted(returns)
    for rows in dealt:
        only_small = ~rows.features.mask[:, 12:].any(1)
        assert 0 < only_small.sum() < len(only_small)
        assert rows.features.mask.gather(1, rows.lines[:, None])[rows.own].all()
        assert not (rows.best & ~rows.features.mask).any()


SEARCHING = "algorithm=alphazero", "alphazero={visits: 4, leaf_strings: 4, replay: 500, reuse: 2}"
HARD = "supervision.strings=8", "hard_examples={count: 8, largest: 12, replay: 30}"


@pytest.mark.slow
@pytest.mark.parametrize("algorithm", [SEARCHING, ()], ids=["alphazero", "ppo"])
def test_a_mixed_run_with_replay_resumes_exactly(tmp_path, algorithm):
    more = "boards=[4x4, tri3]", "steps=6000", *HARD, *algorithm
    train("quick", tmp_path / "whole", [*TINY, *more])
    assert ending(interrupted(tmp_path / "broken", *more))[0] < 6000
    train(tmp_path / "broken" / "config.yaml", tmp_path / "broken", resume=True)
    assert ending(tmp_path / "broken") == ending(tmp_path / "whole")


def test_curves_and_evaluations_are_by_board_and_variants_face_the_solver(tmp_path):
    settings = "boards=[2x2, tri3]", "misere=true", "steps=500", "report.games=10"
    assert train("quick", tmp_path, [*TINY, *settings]).opponent == "solver"
    by_board = {
        f"{curve}_by_board/{b}"
        for curve in ("score", "explained_variance")
        for b in ("2x2", "tri3")
    }
    assert by_board | {"score/solver"} <= read_curves(tmp_path).keys()


def test_the_searchs_policy_is_better_than_the_networks():
    settings = "supervision.weight=0", "starts={share: 1, earliest: 0.3}", "rollout.length=1"
    searching = "algorithm=alphazero", "alphazero={leaf_strings: 30, candidates: 16, visits: 16}"

    def chance_of_a_mistake(*more):
        batch = experience(load_config("quick", [*settings, *more])).batch(Network(), 1)
        results = Solver("3x3").line_margins(Positions(batch.drawn, batch.lead), batch.mask, clip=1)
        return (batch.policy * (results < results.max(1, keepdims=True))).sum(1).mean()

    assert chance_of_a_mistake(*searching) < 0.01 < 0.1 < chance_of_a_mistake()


@pytest.mark.slow
def test_alphazero_learns_from_its_search_alone(tmp_path):
    alone = (
        "supervision.weight=0",
        "solver.cutoff_share=0",
        "alphazero={leaf_strings: 0, visits: 8}",
    )
    settings = "board=2x2", "steps=20000", "rollout={games: 64, prune: false}", "report.games=0"
    train("quick", tmp_path, ["algorithm=alphazero", *alone, *settings, "starts.share=0"])
    match = play_match(load(tmp_path, seed=0), load("greedy", "2x2", 1), 400)
    assert match.points.mean() > 0.6


def test_init_from_sets_the_shape_and_gentle_rates_unless_they_are_given(tmp_path):
    theirs = read_weights(shipped_tier("hard", make_board("5x5"))).header.shape
    for source in ("5x5", {"steps": 1}):
        config = load_config(source, ["init_from=hard"])
        assert (config.network, config.optim.muon_rate) == (theirs, 0.001)
    assert load_config(TrainConfig(steps=1, init_from="hard")).network == theirs
    assert load_config("5x5", ["init_from=hard", "optim.muon_rate=0.1"]).optim.muon_rate == 0.1
    (tmp_path / "own.yaml").write_text("steps: 1\ninit_from: hard\noptim: {muon_rate: 0.1}")
    assert load_config(tmp_path / "own.yaml", ["init_from=easy"]).optim.muon_rate == 0.1


@pytest.mark.slow
def test_fine_tuning_does_not_wreck_a_network(tmp_path, rng):
    train("5x5", tmp_path, ["init_from=hard", "steps=20000", "report.games=0"])
    openings = make_openings(make_board("5x5"), 150, 6, rng)
    match = play_match(load(tmp_path, seed=0), load("hard", seed=1), 300, openings)
    assert match.points.mean() > 0.35


ROUNDS = "board=2x2", "best_response={rounds: 3, rows: 200}", "steps=4500"


@pytest.mark.slow
def test_rounds_against_the_best_response_resume_exactly(tmp_path):
    train("quick", tmp_path / "whole", [*TINY, *ROUNDS])
    assert ending(interrupted(tmp_path / "broken", *ROUNDS))[0] < 4500
    train(tmp_path / "broken", tmp_path / "broken", resume=True)
    assert ending(tmp_path / "broken") == ending(tmp_path / "whole")


@pytest.mark.slow
def test_rounds_against_the_best_response_close_gaps_that_self_play_leaves(tmp_path):
    def exploitability(rounds):
        settings = "board=2x2", "steps=2500", "network={rounds: 2}", "rollout={games: 8, length: 4}"
        more = ["report.games=0", "scripted_positions.games=0"]
        more += [f"best_response={{rounds: {rounds}, rows: 1000}}"] * bool(rounds)
        train("quick", run := tmp_path / str(rounds), [*settings, *more])
        return best_response(f"{run}:variety=2.25").exploitability

    assert exploitability(3) < 0.1 < 0.3 < exploitability(0)


@pytest.mark.parametrize(
    ("change", "message"), [("board=4x4", "at most 24 lines"), ("supervision.weight=0", "is 0")]
)
def test_a_best_response_needs_a_small_board_and_supervision(change, message):
    with pytest.raises(InputError, match=message):
        load_config("quick", ["best_response.rounds=2", change])
