"""The pool of opponents: how it is sampled, what it takes, and that it resumes."""

import numpy as np
import pytest
from training import TINY, ending, interrupted, learns_from, trainer

from doublecross.agents import Mixture, load
from doublecross.agents.network import Network
from doublecross.arena import best_response
from doublecross.envs import InputError
from doublecross.envs.chains import line_facts
from doublecross.train import load_config, train
from doublecross.train.run.curves import read_curves
from doublecross.train.selfplay.pool import Opponents, Pool

SHORT = {"board": "2x2", "steps": 1500, "rollout": {"games": 32}, "report": {"games": 0}}


def pool_of(rng, keys, names=(), weights=(), matchmaker=None):
    config = load_config(SHORT, [f"pool={{share: 1, every: 1, {keys}}}", "rollout.games=4000"])
    players = [load(name, "2x2") for name in names]
    return Pool(config, rng, Opponents(players, weights, matchmaker))


def test_prioritised_sampling_favours_those_that_beat_the_learner(rng):
    pool = pool_of(rng, "size: 2", ["greedy"])
    for update in range(2):
        pool.begin_update(update, Network())
    pool.scores[:] = 0.5, 1, 0
    assert pool._shares() == pytest.approx(np.array([0.26, 0.01, 1.01]) / 1.28)
    kept = pool.players[2]
    pool.begin_update(2, Network())
    assert (pool.players[2], len(pool.players), pool.scores[1]) == (kept, 3, 0.5)
    pool.begin(np.arange(4000))
    assert np.bincount(pool.opponents) / 4000 == pytest.approx(pool.weights, abs=0.03)


def test_uniform_sampling_keeps_an_even_sample_of_all_past_selves(rng):
    pool, network = pool_of(rng, "size: 40, sampling: uniform"), Network(4, 1, 4)
    for update in range(400):
        network.value.bias.data[:] = update
        pool.begin_update(update, network)
    assert pool.weights.tolist() == pytest.approx([1 / 40] * 40)
    assert np.mean([x.network.value.bias.item() for x in pool.players]) == pytest.approx(
        200, abs=50
    )


def test_a_game_keeps_its_opponent_when_the_pool_drops_that_member(rng):
    def marked(mark):
        network = Network(4, 1, 4)
        network.value.bias.data[:] = mark
        return network

    def marks(pool):
        players = dict(enumerate(pool.players)) | pool.leaving
        return [players[number].network.value.bias.item() for number in pool.opponents[:3]]

    pool = pool_of(rng, "size: 1")
    for update in range(3):
        pool.begin_update(update, marked(update))
        pool.begin(np.arange(update, 3))
    assert (marks(pool), len(pool.players)) == ([0, 1, 2], 1)
    pool.record(np.arange(2), np.ones(2))
    assert pool.scores.tolist() == [0.5]

    (resumed := pool_of(rng, "size: 1")).restore(pool.state(), marked(9))
    resumed.opponents = pool.opponents
    assert marks(resumed) == [0, 1, 2]
    pool.begin(np.arange(3))
    pool.begin_update(3, marked(3))
    assert len(pool.leaving) == 1


def test_a_loaded_player_meets_the_learner_on_the_main_board_and_the_others_stay(tmp_path):
    train(SHORT, tmp_path, ["board=4x4", "steps=1"], opponents=[load("greedy", "4x4")])
    assert list(load_config(tmp_path).shares) == ["4x4", "3x3"]
    assert read_curves(tmp_path)["pool_share/greedy"][1, -1] > 0


def test_nash_sampling_meets_only_those_that_nothing_in_the_pool_beats(rng):
    pool = pool_of(rng, "size: 1, sampling: nash", ["random", "solver", "careless"])
    for update in range(2):
        pool.begin_update(update, Network())
        assert pool.table + pool.table.T == pytest.approx(np.ones((4, 4)))
        assert (pool.table[1, 3] > 0.7, pool.weights.tolist()) == (True, [0, 1, 0, 0])


def test_fixed_weights_stand_beside_1_for_the_rest(rng, tmp_path):
    pool = pool_of(rng, "size: 2, sampling: uniform", ["random", "greedy"], [3, None])
    pool.begin_update(0, Network())
    assert pool.weights.tolist() == [0.75, 0.125, 0.125]
    (tmp_path / "a.yaml").write_text("steps: 1\nPool: {share: 1, Players: {Greedy: 3, My-Run: 1}}")
    keys = load_config(tmp_path / "a.yaml").pool
    assert (keys.players, keys.weights) == (("greedy", "My-Run"), (3, 1))


def test_train_takes_a_best_response_and_a_matchmaker_and_draws_their_curves(tmp_path):
    def only_the_first(scores):
        heard.append(scores)
        return np.arange(len(scores)) == 0

    heard, response = [], best_response("careless", "2x2")
    given = {"opponents": [response, "random"], "matchmaker": only_the_first}
    train(SHORT, tmp_path, ["pool.size=1"], **given)
    assert heard[-1][0] < 0.5 == heard[-1][1] == heard[-1][2]
    last = {tag: points[1, -1] for tag, points in read_curves(tmp_path).items()}
    assert (last["pool/size"], last["pool/effective_size"], last["pool/score"] < 0.5) == (
        3,
        1,
        True,
    )
    assert (last["pool_share/best response to careless"], last["pool_share/random"]) == (1, 0)
    with pytest.raises(InputError, match=r"has opponents=.*best response to careless"):
        train(tmp_path, tmp_path, resume=True)
    assert train(
        tmp_path, tmp_path, ["steps=2000", "optim.schedule=constant"], resume=True, **given
    )


def test_a_pool_can_keep_to_the_openings_of_the_other_boards():
    keys = "pool={share: 1, size: 0, players: [greedy], opening_only: true, main_board: false}"
    config = load_config(SHORT, [keys, "boards={2x2: 2, 2x3: 1}", "starts.share=0"])
    run = trainer(config)
    plays = [each.self_play for each in run.collectors[0].boards]
    main, other = (play.play(run.algorithm.act, run.network, 0) for play in plays)
    safe = line_facts(other.positions.board, other.positions.drawn).safe.any(1)
    assert main.own.all()
    assert other.own.ravel()[~safe].mean() == 1
    assert other.own.ravel()[safe].mean() == pytest.approx(0.5, abs=0.15)
    after = plays[1].play(run.algorithm.act, run.network, 0)
    assert other.last_own.tolist() == after.own[0].tolist()
    for updates in range(3):
        metrics, *_ = run.step(updates, 0)
    assert metrics["pool/score"] != 0.5
    said = "100% of games on the other boards against greedy until the safe lines run out;"
    assert said in learns_from(config)
    with pytest.raises(InputError, match="main_board: this has no effect, since there is only one"):
        load_config(SHORT, [keys])


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"opponents": ["greedy"], "matchmaker": lambda scores: -scores}, "0 or more"),
        ({"opponents": ["greedy"], "matchmaker": lambda scores: [1] * 9}, "matchmaker's weights"),
        ({"opponents": {"greedy": -1}}, "0 or more"),
        ({"opponents": "greedy"}, "as a list"),
        ({"opponents": [load("greedy", "3x3")]}, "loaded for 3x3"),
        ({"opponents": [Mixture(["greedy", "chainrule"], "2x2")]}, "chainrule is held out"),
    ],
)
def test_wrong_opponents_are_refused(given, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        train(SHORT, tmp_path, **given)


@pytest.mark.slow
@pytest.mark.parametrize("sampling", ["uniform", "nash"])
def test_a_pool_with_a_mixture_resumes_exactly(sampling, tmp_path):
    def opponents():
        return {Mixture({"random": 1, "greedy": 2}, "3x3"): 0.5}

    keys = [f"pool.sampling={sampling}", "pool.every=2", *["pool.games=10"] * (sampling == "nash")]
    train("quick", tmp_path / "whole", [*TINY, *keys], opponents=opponents())
    run = interrupted(tmp_path / "cut", *keys, opponents=opponents())
    train(run, run, resume=True, opponents=opponents())
    assert ending(run) == ending(tmp_path / "whole")


def test_a_loaded_config_keeps_the_weights_of_its_named_players():
    config = load_config("quick", ["pool={share: 0.5, players: {greedy: 3, random: 1}}"])
    assert load_config(config, ["seed=1"]).pool.weights == (3, 1)
