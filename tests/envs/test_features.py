"""The network's inputs, and the bots' estimate of an endgame, against slow twins."""

from collections import Counter
from typing import NamedTuple

import numpy as np
import pytest
from reference import SlowGame, random_position, slow_strings, stack

from doublecross.agents.solver.endgame import LEDGER_ROWS, estimate
from doublecross.agents.solver.skeleton import build
from doublecross.envs import make_board
from doublecross.envs.chains import find_offer, new_strings
from doublecross.envs.features import encode

CAPTURABLE, BORDER, THREE_WAY, FOUR_WAY, LOOP = range(5)  # as `docs/tiers.md` numbers them
KINDS = {1: CAPTURABLE, 3: THREE_WAY, 4: FOUR_WAY}  # by a cell's open sides


class String(NamedTuple):
    lines: set
    length: int
    ends: list  # a (kind, cell, line) for each, the lower kind first; none for a loop

    @property
    def kinds(self):
        return [kind for kind, _, _ in self.ends] or [LOOP, LOOP]


def open_sides(position):
    return [cell & set(position.legal) for cell in SlowGame(position.board).cells]


def described_strings(position):
    cells = open_sides(position)
    strings = []
    for lines in slow_strings(position):
        ends = []
        for line in lines:
            beside = [k for k, cell in enumerate(cells) if line in cell]
            ends += [(KINDS[len(cells[k])], k, line) for k in beside if len(cells[k]) != 2]
            ends += [(BORDER, -1, line)] * (2 - len(beside))
        length = sum(len(cell) == 2 and cell <= lines for cell in cells)
        strings.append(String(lines, length, sorted(ends)))
    return strings


def steps_between(position, first, last):
    reached, steps = {first}, 0
    while last not in reached:
        reached = reached.union(*(c for c in open_sides(position) if len(c) == 2 and c & reached))
        steps += 1
    return steps


def slow_role(position, string, line):
    ends = [end for kind, _, end in string.ends if kind == string.kinds[0]]
    return min([3, *(steps_between(position, end, line) for end in ends)]) if ends else 0


def slow_summary(position):
    board, strings = position.board, described_strings(position)
    lead = position.score[position.to_play] - position.score[1 - position.to_play]
    offer = find_offer(new_strings(board.line_cells, board.cell_lines), position.drawn)
    loops = [s.length for s in strings if not s.ends]
    closed = [s for s in strings if s.ends and CAPTURABLE not in s.kinds]
    lengths = Counter(s.length for s in closed)
    long = [s for s in closed if s.length >= 3]
    separate = sum(s.kinds == [BORDER, BORDER] for s in long)
    cells, lines = sum(map(bool, open_sides(position))), len(position.legal)
    counts = [cells, lines, lengths[0], lengths[1], lengths[2], len(long), len(loops), separate]
    counts += [lengths[1] + lengths[2], offer.boxes, cells + lines, cells + lines + len(long)]
    control = sum(s.length - 4 for s in long) + sum(length - 8 for length in loops)
    return [
        *(np.log2(1 + count) / 2 - 1 for count in counts),
        *((-1) ** count for count in counts),
        *np.tanh([lead / 8, lead / 2, control / 8, (lead + offer.boxes) / 4]),
        *(offer.price == 2, offer.price == 4, lengths[0] == 0, lead / (cells + abs(lead) + 1)),
    ]


@pytest.mark.parametrize("name", ["4x4", "2x8", "5x5", "tri5"])
def test_features_agree_with_slow_twins(name, rng):
    board = make_board(name)
    sizes = rng.integers(1, board.line_count * 0.7, 60)
    positions = [random_position(board, size, rng, tidy=rng.random() ** 0.1) for size in sizes]
    x = encode(board, stack(positions).positions())
    first_junction = 1
    for game, position in enumerate(positions):
        np.testing.assert_allclose(x.summary[game], slow_summary(position), atol=1e-6)
        sides = [len(cell) for cell in open_sides(position)]
        junctions = [cell for cell, count in enumerate(sides) if count > 2]
        number = {cell: first_junction + k for k, cell in enumerate(junctions)}
        first_junction += len(junctions)
        assert x.junctions[list(number.values())].tolist() == [sides[cell] for cell in junctions]

        strings = described_strings(position)
        assert (x.games == game).sum() == len(strings)
        for string in strings:
            (k,) = {x.slots[game, line] // 4 for line in string.lines}
            a, b = string.kinds
            assert x.tokens[k] == (5 * a + b) * 11 + min(string.length, 10)
            assert (x.games[k], x.lengths[k]) == (game, string.length)
            ends = [(kind, number.get(cell, 0)) for kind, cell, _ in string.ends]
            assert sorted(zip((a, b), x.ends[k], strict=True)) == (ends or [(LOOP, 0)] * 2)
            for line in string.lines:
                assert x.slots[game, line] % 4 == slow_role(position, string, line)
    assert len(x.junctions) == first_junction


def slow_estimates(position):
    """The mover's margins if both always give the least, for every way to break a tie.

    Once only separate long chains and loops are left, the mover opens whichever is best.
    """
    strings = described_strings(position)
    if not strings:
        return {0}
    simple = all(s.length >= 3 and set(s.kinds) <= {BORDER, LOOP} for s in strings)
    shortest = min(s.length for s in strings)
    margins = set()
    for string in strings if simple else [s for s in strings if s.length == shortest]:
        after = position.copy()
        after.draw(min(string.lines))
        while last_sides := [cell for cell in open_sides(after) if len(cell) == 1]:
            after.draw(*last_sides[0])
        boxes = sum(after.score) - sum(position.score)
        price = 4 if not string.ends else 2 if string.length >= 3 else 0
        for rest in slow_estimates(after):
            taking, dealing = boxes + rest, boxes - 2 * price - rest
            margins.add(-max(taking, dealing) if price else -taking)
    return {max(margins)} if simple else margins


@pytest.mark.parametrize("name", ["3x4", "4x4", "tri4"])
def test_the_estimate_of_an_endgame_agrees_with_its_slow_twin(name, rng):
    board = make_board(name)
    s, skeleton = new_strings(board.line_cells, board.cell_lines), np.zeros(board.line_count, int)
    margins = []
    for _ in range(25):
        position = random_position(board, board.line_count, rng)
        while safe := [min(x.lines) for x in described_strings(position) if x.length == 0]:
            position.draw(rng.choice(safe))
        count = build(s, position.drawn, skeleton)
        margins.append(
            estimate(np.zeros((LEDGER_ROWS, board.line_count + 1), np.int64), skeleton, count)
        )
        assert margins[-1] in slow_estimates(position)
    assert min(margins) < 0 < max(margins)
