import numpy as np
import pytest
from reference import SlowGame, line_values, random_position, slow_strings, stack, with_open

from doublecross.agents import load
from doublecross.analysis.coach import advise
from doublecross.envs import Position, make_board
from doublecross.envs.chains import find_chains, find_offer, line_facts, new_strings, pruned_mask


@pytest.mark.parametrize("name", ["4x4", "2x6", "tri5"])
def test_analysis_agrees_with_slow_twins(name, rng):
    board = make_board(name)
    for _ in range(100):
        position = random_position(board, rng.integers(1, board.line_count), rng, tidy=rng.random())
        chains = find_chains(board, position.drawn)
        found = sorted(sorted(chain.lines) for chain in chains if len(chain.lines) > 1)
        assert found == sorted(
            sorted(string) for string in slow_strings(position) if len(string) > 1
        )

        cells, legal = SlowGame(board).cells, set(position.legal)
        facts = line_facts(board, position.drawn[None])
        for line in legal:
            sides = [len(cell & legal) for cell in cells if line in cell]
            assert facts.closes[0, line] == sides.count(1)
            assert facts.safe[0, line] == (min(sides) > 2)

        offer = find_offer(new_strings(board.line_cells, board.cell_lines), position.drawn)
        before = sum(bool(cell & legal) for cell in cells)
        while last_sides := [cell & legal for cell in cells if len(cell & legal) == 1]:
            legal -= last_sides[0]
        assert offer.boxes == before - sum(bool(cell & legal) for cell in cells)


def test_a_loop_and_a_chain():
    position = with_open("3x3", "b1-b2 b2-b3 a2-b2 b2-c2  c1-d1 c2-d2 c3-d3 c4-d4")
    found = [(c.cells, c.loop, c.long) for c in find_chains(position.board, position.drawn)]
    assert found == [((0, 1, 3, 4), True, False), ((2, 5, 8), False, True)]


@pytest.mark.parametrize("name", ["3x3", "4x4", "tri4"])
def test_the_narrowed_mask_keeps_a_best_line(name, rng):
    positions = [random_position(name, 10, rng, tidy=rng.random()) for _ in range(60)]
    masks = pruned_mask(make_board(name), stack(positions).drawn)
    for position, mask in zip(positions, masks, strict=True):
        values = line_values(position)
        assert max(values[line] for line in np.flatnonzero(mask)) == max(values.values())
    assert masks.sum() < 5 * len(positions)


@pytest.mark.parametrize("rules", [{"misere": True}, {"extra_turn": False}])
def test_the_mask_is_not_narrowed_without_chain_theory(rules):
    position = Position("2x2", [0, 2, 6], **rules)
    assert (pruned_mask(position.board, position.drawn[None]) == 1 - position.drawn).all()
    assert advise(position).favoured is None


@pytest.mark.parametrize(("name", "dots"), [("3x3", 16), ("4x4", 25), ("2x4", 15)])
def test_the_first_player_wants_dots_plus_long_chains_even(name, dots):
    position, bot = Position(name), load("greedy", name, seed=0)
    for _ in range(6):
        assert advise(position).wants_even == dots % 2
        position.draw(bot.choose(position.games)[0])


def test_the_rule_favours_whoever_need_not_open():
    position = with_open("2x3", "a1-a2 b1-b2 c1-c2 d1-d2 a2-a3 b2-b3 c2-c3 d2-d3")
    assert advise(position).favoured == 1 - position.to_play
