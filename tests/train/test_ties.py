"""Lines that the network cannot tell apart, and the teacher that allows for them."""

import functools

import numpy as np
import pytest
import torch

from doublecross.agents import Solver
from doublecross.agents.network import Network, predict
from doublecross.agents.solver import UNSOLVED
from doublecross.envs import make_board
from doublecross.envs.features import encode
from doublecross.envs.rules import Positions
from doublecross.train import load_config
from doublecross.train.supervision.ties import TiedSolver
from doublecross.train.supervision.weaknesses import Weaknesses


def one(board, drawn, lead=0):
    bits = np.isin(np.arange(board.line_count), list(drawn)).astype(np.int8)
    return Positions(bits[None], np.array([lead]), board)


def by_recursion(board):
    """Return what gives each open line's margin, when any line of its slot may be drawn instead."""

    def after(drawn, line, networks_turn):
        boxes = sum(line in sides and {*sides} <= drawn | {line} for sides in board.cell_lines)
        again = board.extra_turn and boxes > 0
        rest = to_come(drawn | {line}, networks_turn == again)
        return board.sign * (boxes if networks_turn else -boxes) + rest

    def by_line(drawn):
        slots = encode(board, one(board, drawn)).slots[0]
        margins = {x: after(drawn, x, True) for x in {*range(board.line_count)} - drawn}
        return {x: min(margins[y] for y in margins if slots[y] == slots[x]) for x in margins}

    @functools.cache
    def to_come(drawn, networks_turn):
        if not (lines := {*range(board.line_count)} - drawn):
            return 0
        if networks_turn:
            return max(by_line(drawn).values())
        return min(after(drawn, line, False) for line in lines)

    return by_line


@pytest.mark.parametrize("extra_turn", [True, False])
def test_it_agrees_with_a_plain_recursion_and_falls_short_of_perfect_play(extra_turn, rng):
    board = make_board("2x3", misere=True, extra_turn=extra_turn)
    tied, perfect, slow = TiedSolver(board), Solver(board, megabytes=1), by_recursion(board)
    shortfalls = []
    for _ in range(150):
        drawn, lead = frozenset(rng.permutation(17)[:10].tolist()), int(rng.integers(-1, 2))
        position = one(board, drawn, lead)
        margins = tied.line_margins(position, position.drawn == 0, clip=99)[0]
        expected = {line: x + board.sign * lead for line, x in slow(drawn).items()}
        assert margins.tolist() == [expected.get(line, UNSOLVED) for line in range(17)]
        shortfalls += [*perfect.line_margins(position)[0] - margins]
    assert min(shortfalls) == 0 < max(shortfalls)


def test_the_network_gives_one_logit_to_a_line_that_wins_and_a_line_that_loses():
    board = make_board("3x3", misere=True)
    position = one(board, [1, 2, 3, 4, 7, 8, 9, 10, 11, 18, 19, 20, 22, 23], lead=1)
    assert np.sign(Solver(board, megabytes=1).line_margins(position)[0, [13, 14]]).tolist() == [
        1,
        -1,
    ]
    slots = encode(board, position).slots[0]
    assert slots[13] == slots[14]


@pytest.mark.parametrize(("gap", "near_errors"), [(1.0, True), (20.0, False)])
def test_a_round_under_misere_finds_near_errors_and_labels_ties_alike(gap, near_errors, rng):
    config = load_config("quick", ["board=2x3", "misere=true", "best_response.rounds=1"])
    board = config.variant
    weaknesses = Weaknesses(config, rng, Solver(board, megabytes=1))
    network = Network(16, 1, 16).eval()
    torch.nn.init.zeros_(network.policy.weight)
    network.policy.bias.data[:] = torch.tensor([0, gap, 0, 0])  # it likes a string's second line
    rows = weaknesses.rows(network, 0)

    found = weaknesses.found["latest"].positions(board)
    found = found.select(weaknesses.sampling.temperatures(found) == 0)
    results = weaknesses.teacher.line_margins(found, found.drawn == 0, clip=1)
    worse = (found.drawn == 0) & (results < results.max(1, keepdims=True))
    logits = predict(network, board, found, found.drawn == 0)[0]
    errs = (worse & (logits == logits.max(1, keepdims=True))).any(1)
    assert errs.any()
    assert worse.any(1).all()
    assert (not errs.all()) == near_errors

    slots = encode(board, rows.positions(board)).slots
    tied = (slots[:, :, None] == slots[:, None]) & rows.mask[:, :, None] & rows.mask[:, None]
    assert not (tied & (rows.sound[:, :, None] != rows.sound[:, None])).any()
