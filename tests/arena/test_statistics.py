"""The rates that judge a match and a run, against games that were counted by hand."""

from collections import Counter

import numpy as np
import pytest
from reference import line_values

from doublecross.agents import Player, Solver, load
from doublecross.arena import Match, field, habits, play_match, tournament
from doublecross.envs import Position, make_board
from doublecross.envs.chains import line_facts, pruned_mask
from doublecross.train.config.sections import ReportConfig
from doublecross.train.run.evaluation import PeriodicEvaluation, periodic_figures


def plain_counts(match, side):
    """For each rate, the times that a side did it and the times that it could, by brute force."""
    did, could = Counter(), Counter()

    def count(name, chance, done):
        could[name] += bool(chance)
        did[name] += bool(chance and done)

    for moves, seat in zip(match.moves, match.seats ^ side, strict=True):
        for number, line in enumerate(moves):
            position = Position(match.board, moves[:number])
            if position.to_play != seat:
                continue
            closes, safe, deal = (x[0] for x in line_facts(match.board, position.drawn[None]))
            values = line_values(position)
            best, made = max(values.values()), values[line]
            chooses = not closes.any() and pruned_mask(match.board, position.drawn[None]).sum() > 1
            count("misses_box", closes.any(), not closes[line] and line != deal)
            count("needless_third_side", safe.any() and not closes.any(), not safe[line])
            count("double_deals", deal >= 0 and values[closes.argmax()] < best, line == deal)
            count("opens_wrong_piece", chooses and not safe.any(), made < best)
            count("loses_control", chooses and safe.any() and best > 0, made <= 0)
            count("mistakes", best >= 0, np.sign(made) < np.sign(best))
    return did, could


@pytest.fixture(scope="module")
def match():
    board = make_board("2x3", start="icelandic")
    return play_match(load("careless", board, 0), load("careless", board, 1), 150)


def test_habits_judgement_and_mistakes_agree_with_a_plain_count(match):
    solver = Solver(match.board)
    played = Match(match.board, match.moves[:, :12], 0, match.margins, [], [])
    did, could = plain_counts(played, 0)
    found = habits.habits(match, 0, solver) | habits.judgement(match, 0, solver)
    assert found == pytest.approx({name: did[name] / could[name] for name in found})
    assert all(0 < rate < 1 for rate in found.values())
    thrown, chances = habits.mistakes(match, 0, solver, 10**6)
    assert (thrown.total(), chances.total()) == (did["mistakes"], could["mistakes"])


def test_a_win_that_becomes_a_draw_is_thrown_away():
    class Drawer(Player):
        def choose(self, games):
            return np.array([next(line for line, value in values.items() if value == 0)])

    position = Position("2x2", [0, 1, 4, 5])
    values = line_values(position)
    assert max(values.values()) > 0
    assert habits.thrown_away(Drawer("2x2"), position.games, Solver("2x2"), 10**6).tolist() == [
        True
    ]


def test_an_evaluation_credits_the_right_seat_and_rates_progress_upward():
    evaluation = PeriodicEvaluation(
        make_board("3x3"), ReportConfig(games=40, opponents=["solver:exact_from=24"])
    )
    parts = evaluation.play(load("hard", "3x3"), np.random.default_rng(0))
    metrics = {tag: x for part in parts for tag, x in part.items()}
    first, second = (
        metrics[f"score_by_seat/solver:exact_from=24_{x}"] for x in ("first", "second")
    )
    assert first == 0 < second  # the second player wins 3x3
    assert metrics["rating/elo"] == pytest.approx(
        field.level_ratings(evaluation.board)["level10"], abs=150
    )
    assert periodic_figures("greedy", "3x3")["rating/elo"] == pytest.approx(0, abs=100)
    assert metrics["mistakes/000-004_open"] == 0


def test_the_field_counts_moving_first_for_the_seat_that_did(monkeypatch):
    seen = []
    monkeypatch.setattr(
        field, "shipped_anchors", lambda _: (dict.fromkeys(field._CLASSIC, 100), 30)
    )
    monkeypatch.setattr(field, "performance", lambda _, against: seen.extend(against) or (0, 0, 0))
    field.play_field(load("random", "2x2"), 2, 0, lambda *_: None)
    assert seen == [70, 130] * 7  # moving first makes its opponent count for less


def test_a_pairs_seats_and_distinct_games():
    standings = tournament(["solver:exact_from=12", "perfect"], board="2x2", games=6, opening=0)
    (pair,) = standings.summary["pairs"]
    assert (pair["a_first"]["wins"], pair["a_second"]["losses"]) == (3, 3)  # the first wins 2x2

    class Lowest(Player):
        def choose(self, games):
            return games.drawn.argmin(1)

    repeated = tournament({"a": Lowest("2x2"), "b": Lowest("2x2")}, games=6, opening=0)
    assert repeated.summary["distinct_games"] == 2  # one from each seat
