import tracemalloc

import numpy as np
import pytest

from doublecross.arena.match import Match, wilson
from doublecross.arena.ratings import Ratings, Results, results_of
from doublecross.arena.sequential import SequentialTest


def expected(elo):
    return 1 / (1 + 10 ** (-elo / 400))


def paired_points(rng, first, second, tie):
    """[pairs, 2] one player's points from each seat, with these expectations.

    A share `tie` of the pairs hang on one shared throw of the dice, and some games are drawn.
    """
    luck = rng.random((len(first), 2))
    luck[:, 1] = np.where(
        rng.random(len(first)) < abs(tie), luck[:, 0] if tie > 0 else 1 - luck[:, 0], luck[:, 1]
    )
    mean = np.stack([first, second], 1)
    draws = 0.3 * np.minimum(mean, 1 - mean)
    return ((luck < mean - draws).astype(float) + (luck < mean + draws)) / 2


@pytest.mark.parametrize("tie", [0, 0.9, -0.5])
def test_intervals_cover_the_truth(tie, rng):
    truth, first_move, covered = np.array([-200, -30, 50, 180]), 40, []
    a, b = (np.repeat(side, 60) for side in np.triu_indices(4, 1))
    gap = truth[a] - truth[b]
    for _ in range(300):
        points = paired_points(rng, expected(gap + first_move), expected(gap - first_move), tie)
        groups = np.tile(np.arange(len(a)), 2)
        ratings = Ratings(
            Results(np.r_[a, b], np.r_[b, a], np.r_[points[:, 0], 1 - points[:, 1]], groups), 4
        )
        estimates = zip([*ratings.players, ratings.first_move], [*truth, first_move], strict=True)
        covered.append([estimate.low < true < estimate.high for estimate, true in estimates])
    assert 0.93 < np.mean(covered) < 0.975
    assert np.mean(covered, 0).min() > 0.91


def round_robin(rng, truth, pairs):
    a, b = (np.repeat(side, pairs) for side in np.triu_indices(len(truth), 1))
    mean = expected(truth[a] - truth[b])
    points = paired_points(rng, mean, mean, 0)
    groups = np.tile(np.arange(len(a)), 2)
    return Results(np.r_[a, b], np.r_[b, a], np.r_[points[:, 0], 1 - points[:, 1]], groups)


@pytest.mark.parametrize(("players", "pairs"), [(6, 50), (20, 10)])
def test_intervals_cover_the_outer_players_of_a_wide_field(players, pairs, rng):
    truth, covered = np.linspace(-1000, 1000, players), []
    for _ in range(200):
        ratings = Ratings(round_robin(rng, truth, pairs), players)
        estimates = ratings.player(0), ratings.player(players - 1), ratings.gap(players - 1, 0)
        pairs_up = zip(estimates, (-1000, 1000, 2000), strict=True)
        covered.append([estimate.low < true < estimate.high for estimate, true in pairs_up])
    assert np.mean(covered, 0).min() > 0.9


def test_a_cards_interval_has_the_error_of_its_anchor_too(rng):
    truth, covered = np.array([0, 600, 700, 800, 900]), []
    for _ in range(300):
        gap = Ratings(round_robin(rng, truth, 100), 5).gap(3, 0)
        covered.append(gap.low < 800 < gap.high)
    assert 0.92 < np.mean(covered) < 0.99


def test_memory_does_not_grow_as_games_times_players(rng):
    results = round_robin(rng, np.zeros(60), 100)
    tracemalloc.start()
    Ratings(results, 60)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak / len(results.points) < 150  # a row of players would take 480 bytes


def test_ratings_by_hand():
    # Taking 9 of 10 first and 5 of 10 second: odds of 3 for strength, and 3 for moving first.
    seats, points = np.repeat([0, 1], 10_000), np.repeat([1, 0, 1, 0], [9000, 1000, 5000, 5000])
    ratings = Ratings(Results(seats, 1 - seats, points, np.arange(20_000)), 2)
    assert ratings.players[0].elo - ratings.players[1].elo == pytest.approx(190.8, abs=0.2)
    assert ratings.first_move.elo == pytest.approx(190.8, abs=0.2)


@pytest.mark.parametrize("games", [1, 2, 100_000])
def test_a_clean_sweep_is_finite(games):
    seats = np.arange(games) % 2
    winner, loser = Ratings(Results(seats, 1 - seats, 1 - seats, np.arange(games) // 2), 2).players
    assert np.isfinite([*winner, *loser]).all()
    assert winner.high > winner.elo > 0 > loser.elo > loser.low


def test_wilson():
    assert wilson(0.5, 100) == pytest.approx((0.4038, 0.5962), abs=1e-4)
    assert wilson(1, 10) == pytest.approx((0.7225, 1), abs=1e-4)


@pytest.mark.parametrize("tie", [0, 0.9, -0.8])
@pytest.mark.parametrize(("elo", "wrong"), [(0, "stronger"), (80, "not stronger")])
def test_the_sequential_test_keeps_its_error_rates(elo, wrong, tie, rng):
    test, verdicts, lengths = SequentialTest(elo=80, error=0.05), [], []
    mean = np.full(1000, expected(elo))
    for _ in range(300):
        points = paired_points(rng, mean, mean, tie).ravel()
        games = next(n for n in range(20, 2000, 20) if test.verdict(points[:n]) != "undecided")
        verdicts.append(test.verdict(points[:games]))
        lengths.append(games)
    assert verdicts.count(wrong) / 300 <= 0.07  # 0.05, and the noise of 300 trials
    assert np.mean(lengths) < 250


@pytest.mark.parametrize("gap", [300, 500])
@pytest.mark.parametrize("stronger", [False, True])
def test_the_error_rates_hold_for_wide_gaps_with_a_look_after_every_pair(gap, stronger, rng):
    test, wrong = SequentialTest(elo=gap, error=0.05), 0
    for _ in range(1000):
        points = 1.0 * (rng.random(400) < expected(gap * stronger))
        verdicts = (test.verdict(points[:games]) for games in range(2, 400, 2))
        wrong += (next(v for v in verdicts if v != "undecided") == "stronger") != stronger
    assert wrong <= 55


def test_a_clean_sweep_has_a_lopsided_interval_that_is_clear_of_the_rest(rng):
    first, second, points, groups, _ = round_robin(rng, np.zeros(10), 50)
    points = np.where(first == 0, 1, np.where(second == 0, 0, points))
    winner, *others = Ratings(Results(first, second, points, groups), 10).players
    assert winner.low > 700 > max(other.high for other in others)
    assert winner.high - winner.elo > 2 * (winner.elo - winner.low)


def test_an_interval_by_hand():
    # 30 of 40 from each seat, and the prior's half a drawn game: the ends are where the binomial
    # log-likelihood is 1.92 below its best, at scores of 0.6455 and 0.8329.
    seats, points = np.repeat([0, 1], 40), np.repeat([1, 0, 0, 1], [30, 10, 30, 10])
    gap = Ratings(Results(seats, 1 - seats, points, np.arange(80)), 2).gap(0, 1)
    assert expected(np.array(gap)) == pytest.approx([60.5 / 81, 0.6455, 0.8329], abs=1e-3)


def test_an_opening_that_favours_one_player_against_all_widens_its_interval(rng):
    a, b = (np.repeat(side, 40) for side in np.triu_indices(5, 1))
    openings, covered = np.tile(np.arange(40), 20), []
    for _ in range(150):
        knack = rng.normal(0, 300, (5, 40))
        mean = expected(knack[a, openings[:400]] - knack[b, openings[:400]])
        points = paired_points(rng, mean, mean, 0)
        games = np.r_[a, b], np.r_[b, a], np.r_[points[:, 0], 1 - points[:, 1]]
        estimate = Ratings(Results(*games, np.tile(np.arange(400), 2), openings), 5).player(0)
        covered.append(estimate.low < 0 < estimate.high)
    assert np.mean(covered) > 0.9


def test_a_matchs_games_by_hand():
    match = Match(None, None, 0, np.array([3, 1, 0, -2]), [], [])
    assert match.points.tolist() == [1, 1, 0.5, 0]
    first, second, points, groups, _ = results_of([(4, 7, match)])
    assert (first.tolist(), second.tolist()) == ([4, 7, 4, 7], [7, 4, 7, 4])
    assert (points.tolist(), groups.tolist()) == ([1, 0, 0.5, 1], [0, 0, 1, 1])
