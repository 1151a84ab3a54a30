"""The tree search, on games whose answers are known."""

import numpy as np
import pytest
from reference import line_values, random_position, stack
from scipy.special import entr

from doublecross.agents import Solver, load
from doublecross.agents.search import BatchedMCTS, gumbel_search
from doublecross.agents.search.branches import ANY_LINE
from doublecross.agents.search.expert import Expert
from doublecross.agents.search.searcher import Searcher
from doublecross.arena import best_response, play_match
from doublecross.envs import InputError, Position, make_board
from doublecross.envs.chains import pruned_mask


def knows_nothing(positions, mask):
    return np.zeros(mask.shape), np.zeros(len(mask))


def knows_who_wins(board):
    """An evaluator that likes every line alike."""
    solver = Solver(board)
    return lambda positions, mask: (np.zeros(mask.shape), 1.0 * solver.margins(positions, clip=1))


def forest(games, evaluator, visits, leaf_size=0, narrow=False):
    solver = Solver(games.board, megabytes=1)
    return BatchedMCTS(games, evaluator, solver, len(games) * visits, leaf_size, narrow)


def results_of(position):
    """[L] each line's result by brute force, and -2 for a drawn one."""
    results = np.full(position.board.line_count, -2)
    for line, margin in line_values(position).items():
        results[line] = np.sign(margin)
    return results


TOYS = [
    make_board("1x2"),
    make_board("2x2"),
    make_board("tri2"),
    make_board("2x2", misere=True),
    make_board("2x2", extra_turn=False),
]


@pytest.mark.parametrize("board", TOYS, ids=str)
def test_with_no_knowledge_and_no_solver_it_proves_toy_games(board, rng):
    positions = [random_position(board, rng.integers(2, 7), rng) for _ in range(24)]
    trees = forest(stack(positions), knows_nothing, 2000)
    while not trees.settled.all():
        trees.grow(np.repeat(trees.roots, 4), np.full(4 * 24, ANY_LINE))
    _, values, proven = trees.tried()
    truth = np.array([results_of(position) for position in positions])
    assert (values[proven] == truth[proven]).all()
    assert (np.where(proven, values, -2).max(1) == truth.max(1)).all()


def test_an_extra_turn_keeps_its_sign(rng):
    """Closing one box leaves the other to the same player. With no extra turn it is a draw."""
    for extra_turn, value in ((True, 1), (False, 0)):
        position = Position(
            make_board("1x2", extra_turn=extra_turn), "a1-b1,a2-b2,a1-a2,b1-c1,b2-c2"
        )
        trees = forest(position.games, knows_nothing, 2)
        choice = gumbel_search(trees, 2, 2, 1, rng)
        assert trees.tried().values.max(where=trees.mask, initial=-1) == value
        assert choice.values[0] == pytest.approx(value, abs=1e-3)


@pytest.mark.parametrize("board", TOYS[1:], ids=str)
def test_halving_finds_a_best_line_in_every_game_of_a_batch(board, rng):
    positions = [random_position(board, rng.integers(2, 9), rng) for _ in range(40)]
    truth = np.array([results_of(position) for position in positions])
    trees = forest(stack(positions), knows_who_wins(board), 8)
    lines, policy, values = gumbel_search(trees, 8, 8, 1, rng)
    assert (truth[np.arange(40), lines] == truth.max(1)).all()
    assert policy[truth < truth.max(1, keepdims=True)].max() < 1e-6
    assert values == pytest.approx(truth.max(1), abs=1e-4)


@pytest.mark.parametrize(
    ("visits", "candidates", "spread"),
    [(24, 8, [1, 1, 1, 1, 3, 3, 7, 7]), (4, 16, [1, 1, 1, 1]), (9, 3, [1, 4, 4])],
)
def test_visits_are_halved_within_the_budget(visits, candidates, spread, rng):
    trees = forest(Position("3x3").games, knows_nothing, visits)
    choice = gumbel_search(trees, visits, candidates, 1, rng)
    (counts,) = trees.tried().visits
    assert sorted(counts[counts > 0]) == spread
    assert counts[choice.lines[0]] == max(spread)


def test_where_all_lines_are_equal_it_samples_the_evaluators_policy(rng):
    chances = np.array([0.1, 0.2, 0.3, 0.4])

    def evaluator(positions, mask):
        return np.log(np.tile(chances, (len(mask), 1))), np.ones(len(mask)) * (
            2 * (mask.sum(1) % 2) - 1
        )

    games = Position("1x1").games.select(np.zeros(4000, int))
    lines, policy, _ = gumbel_search(forest(games, evaluator, 2), 2, 2, 1, rng)
    assert np.bincount(lines) / 4000 == pytest.approx(chances, abs=0.025)
    assert policy[0] == pytest.approx(chances)


def test_the_solver_takes_the_small_leaves(rng):
    games = stack([random_position("4x4", 20, rng, tidy=1) for _ in range(10)])
    trees = forest(games, knows_nothing, 32, leaf_size=30, narrow=True)
    gumbel_search(trees, 32, 32, 1, rng)
    _, values, proven = trees.tried()
    assert (proven == trees.mask).all()
    assert (values == Solver("4x4").line_margins(games.positions(), clip=1))[proven].all()


def planted(rng, count):
    """Won 5x5 positions with few winning lines, and mostly too large for a tree to prove."""
    solver = Solver("5x5")
    games = stack([random_position("5x5", 35 + k % 2, rng, tidy=1) for k in range(100)])
    mask = pruned_mask(games.board, games.drawn)
    wins = solver.line_margins(games.positions(), mask, clip=1) == 1
    hard = wins.any(1) & (3 * wins.sum(1) < mask.sum(1)) & (solver.sizes(games.positions()) > 19)
    assert hard.sum() >= count
    return [(games.select([k]), wins[k]) for k in np.flatnonzero(hard)[:count]]


def test_the_expert_follows_the_value_where_it_can_prove_nothing(rng, monkeypatch):
    expert = Expert(make_board("5x5"), None, 0, nodes=200)
    monkeypatch.setattr(expert.searcher, "evaluate", knows_who_wins("5x5"))
    monkeypatch.setattr(expert.solver, "within_reach", lambda *_: [False])
    positions = planted(rng, 8)
    assert {game.to_play[0] for game, _ in positions} == {0, 1}
    assert all(wins[expert.choose(game)[0]] for game, wins in positions)


def counting(calls):
    def evaluator(positions, mask):
        calls.extend((row.tobytes(), lead) for row, lead in zip(*positions, strict=True))
        return knows_nothing(positions, mask)

    return evaluator


def visit(trees, count):
    for _ in range(count // 8):
        trees.grow(np.zeros(8, int))


def test_a_position_is_evaluated_once_however_it_is_reached():
    calls = []
    trees = forest(Position("2x3").games, counting(calls), 800, narrow=True)
    visit(trees, 800)
    assert len(calls) == trees.size < 1.05 * len(set(calls))  # a few differ only in the mover
    children = trees.branches.child[: trees.size]
    assert (children >= 0).sum() > 1.5 * trees.size
    assert trees.tried().visits.sum() == pytest.approx(800, abs=16)
    assert not trees.branches.waiting.any()


def test_a_new_root_keeps_what_lies_below_it_and_no_more():
    calls, position = [], Position("2x3", "a1-b1")
    old = forest(position.games, counting(calls), 2000, narrow=True)
    visit(old, 2000)
    position.draw(old.preference().argmax())
    known = old.tried(old.nodes_of(position.games))
    new = BatchedMCTS(position.games, counting(calls), old.solver, 10_000, 0, earlier=old)
    assert known.visits.sum() > 50
    assert all((ours == theirs).all() for ours, theirs in zip(new.tried(), known, strict=True))
    assert new.games.drawn[: new.size, position.moves].all()
    while not new.settled[0]:
        visit(new, 8)
    _, values, proven = new.tried()
    assert (values == old.solver.line_margins(position.games.positions(), clip=1))[proven].all()


def test_the_expert_keeps_a_tree_for_each_game_until_it_is_reseeded():
    expert = load("expert:nodes=400", "5x5", 0)
    games = stack([random_position("5x5", 46, np.random.default_rng(k), tidy=1) for k in (0, 1)])
    first = expert.choose(games)
    expert.choose(games)
    assert [tree.tried().visits.sum() > 500 for tree in expert._trees] == [True, True]
    expert.reseed(0)
    assert (expert.choose(games) == first).all()
    assert max(tree.tried().visits.sum() for tree in expert._trees) < 500


def test_threads_share_out_a_batch_and_give_the_same_answers(rng):
    network = load("hard").network
    games = stack([random_position("5x5", 44, rng, tidy=1) for _ in range(64)])
    asked = games.positions(), pruned_mask(games.board, games.drawn)
    alone, shared = (Searcher(network, Solver("5x5", threads=n)).evaluate(*asked) for n in (1, 3))
    for ours, theirs in zip(alone, shared, strict=True):
        assert ours == pytest.approx(theirs, abs=1e-4)


@pytest.mark.parametrize(("logit", "value"), [(np.nan, 0), (np.inf, 0), (0, np.nan)])
def test_an_evaluator_that_returns_no_number_is_refused(logit, value):
    def broken(positions, mask):
        return np.full(mask.shape, logit), np.full(len(mask), value)

    with pytest.raises(ValueError, match="NaN"):
        BatchedMCTS(Position("2x2", [0]).games, broken, None, 8, 0)


def test_an_evaluator_that_rules_out_every_line_still_gets_an_open_one(rng):
    def hopeless(positions, mask):
        return np.full(mask.shape, -np.inf), np.zeros(len(mask))

    mcts = BatchedMCTS(Position("2x2", [0]).games, hopeless, None, 8, 0)
    assert gumbel_search(mcts, 8, 4, 0.1, rng).lines[0] != 0


def test_visits_make_a_network_stronger_with_no_solver(monkeypatch, rng):
    monkeypatch.delattr(Solver, "__init__")  # so that building one raises
    match = play_match(load("hard:visits=16", seed=0), load("hard", seed=1), 100, rng)
    assert match.points.mean() > 0.65
    assert (load("master").visits, load("Master:visits=8,variety=0").visits) == (64, 8)
    assert not hasattr(load("level3:visits=0"), "visits")
    for wrong in ("-1", "2.5", "5000"):
        with pytest.raises(InputError, match="visits must be"):
            load(f"hard:visits={wrong}")


@pytest.mark.parametrize("visits", [1, 2, 7, 30])
def test_a_searching_players_chances_depend_on_the_position_alone(visits, rng):
    player = load(f"hard:visits={visits},temperature=3", "4x4")
    games = stack(
        [random_position(player.board, 26, rng, 1)] * 3 + [Position("4x4"), Position("4x4", [0])]
    )
    alone = [player.probabilities(games.select([k]))[0] for k in range(len(games))]
    assert player.probabilities(games) == pytest.approx(np.array(alone), abs=1e-5)


def test_master_varies_its_openings_and_a_seed_repeats_them():
    def games(name, seed):
        return play_match(load(name, "4x4", seed), load("hard:variety=0", "4x4", 0), 12).moves

    assert (games("master:visits=9", 1) == games("master:visits=9", 1)).all()
    assert len(np.unique(games("master:visits=9", 2)[::2, :5], axis=0)) > 3


def test_a_best_response_to_a_search_is_exact():
    assert best_response("hard:visits=4", "2x2").exact


def test_a_search_keeps_most_of_the_variety_of_its_network():
    hard, master = (load(name, "4x4", 0) for name in ("hard", "master"))
    turns = [games for games, _ in play_match(hard, hard, 20).decisions(0)][:6]
    bare, searched = (sum(entr(x.probabilities(g)).sum() for g in turns) for x in (hard, master))
    assert searched > 0.8 * bare
