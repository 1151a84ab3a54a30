"""The coach counts chains as they will fall, and says no more than it knows."""

import pytest
from reference import random_position, with_open

from doublecross.agents import Solver, load
from doublecross.analysis.coach import advise
from doublecross.analysis.review import last_word, review_game
from doublecross.arena import play_match
from doublecross.envs import Position

JUNCTION = "c1-d1,a3-a4,a4-b4,b4-c4,b3-c3,b1-b2,b2-c2,a1-b1,d1-d2,d2-d3,c3-d3,a2-a3,c4-d4"


def test_the_arms_of_a_junction_join_up(command):
    advice = advise(Position("3x3", JUNCTION))
    assert [len(chain.cells) for chain in advice.chains] == [8, 1]
    assert (advice.long_chains, advice.favoured) == (1, 1)
    out = command("solve", "--board", "3x3", "--moves", JUNCTION)[1]
    assert "B wins" in out
    assert "It suits B." in out


def test_there_is_no_verdict_while_the_count_is_open_or_cannot_win():
    assert (advise(Position("3x3")).standing, advise(Position("3x3")).favoured) == ("open", None)
    position = with_open("3x3", "a1-a2 b1-b2 c1-c2 d1-d2")
    position.games.score[0] = (6, 0) if position.to_play == 0 else (0, 6)
    assert (advise(position).standing, advise(position).favoured) == ("indecisive", None)


def test_whoever_can_double_deal_has_control():
    position = with_open("2x3", "b1-b2 c1-c2 d1-d2 a2-a3 b2-b3 c2-c3 d2-d3")
    position.games.score[0] = 0
    advice = advise(position)
    assert (advice.long_chains, advice.favoured) == (2, position.to_play)


@pytest.mark.parametrize("name", ["4x4", "tri5"])
def test_every_box_is_in_one_piece_once_no_line_is_safe(name, rng):
    for _ in range(60):
        position = random_position(name, rng.integers(1, 20), rng, tidy=0.9)
        advice = advise(position)
        cells = [cell for chain in advice.chains for cell in chain.cells]
        assert len(cells) == len(set(cells))
        if not advice.safe_lines and not any(chain.opened for chain in advice.chains):
            assert len(cells) == (position.owners < 0).sum()


def test_the_verdicts_are_many_and_right():
    match = play_match(load("greedy", seed=1), load("greedy", seed=2), 40)
    solver = Solver(megabytes=8)
    right, asked = [], 0
    for moves in match.moves:
        for position in Position("5x5", moves[moves >= 0][:42]).stages():
            if len(position.moves) > 28 and not (advice := advise(position)).safe_lines:
                asked += 1
                if advice.favoured is not None:
                    (result,) = solver.margins(position.games.positions(), clip=1)
                    right.append(result == (1 if advice.favoured == position.to_play else -1))
    assert len(right) > asked / 2
    assert sum(right) > 0.93 * len(right)


def test_a_lost_game_still_counts_the_boxes_given_up():
    position, solver = Position("3x3"), Solver("3x3")
    while not position.over:
        margins = solver.line_margins(position.games.positions())[0]
        position.draw((max if position.to_play else min)(position.legal, key=margins.__getitem__))
    verdicts = review_game(position, solver)
    costly = [v for v in verdicts if v.after < v.before]
    line, text = last_word(position, 0, verdicts)
    assert position.score == (0, 9)
    assert f"no better result was possible from your seat. {len(costly)} of your moves" in text
    assert line == max(costly, key=lambda v: v.before - v.after).line
    assert last_word(position, 1, verdicts) == (
        None,
        "You won. No move of yours made the result worse.",
    )
