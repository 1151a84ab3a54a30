"""Slow, obvious twins of the compiled code. They share only a board's list of cells with it."""

import functools
import itertools

import numpy as np

from doublecross.envs import Position, make_board

VARIANTS = [
    make_board(name, misere=misere, extra_turn=extra_turn, start=start)
    for name, misere, extra_turn, start in itertools.product(
        ["2x3", "3x3", "tri3"], [False, True], [True, False], ["empty", "swedish", "icelandic"]
    )
]


class SlowGame:
    def __init__(self, board):
        self.board = board
        self.cells = [set(lines) for lines in board.cell_lines.tolist()]
        self.open = {line for line in range(board.line_count) if not board.start_drawn[line]}
        self.owners = [-1] * board.cell_count
        self.to_play = 0

    def draw(self, line):
        self.open.remove(line)
        closed = [k for k, cell in enumerate(self.cells) if line in cell and not cell & self.open]
        for cell in closed:
            self.owners[cell] = self.to_play
        if not (closed and self.board.extra_turn):
            self.to_play = 1 - self.to_play

    @property
    def margin(self):
        difference = self.owners.count(0) - self.owners.count(1)
        return -difference if self.board.misere else difference


def line_values(position):
    """The mover's final margin after each open line, by trying every order of play."""
    board, lines = position.board, position.legal
    cells = [sum(1 << k for k, n in enumerate(lines) if n in cell) for cell in board.cell_lines]

    def after(left, bit):
        closed = sum(cell & left == bit for cell in cells)
        again = closed and board.extra_turn
        return board.sign * closed + (1 if again else -1) * value(left ^ bit)

    @functools.cache
    def value(left):
        return max((after(left, 1 << k) for k in range(len(lines)) if left >> k & 1), default=0)

    lead = position.score[position.to_play] - position.score[1 - position.to_play]
    everything = (1 << len(lines)) - 1
    return {n: board.sign * lead + after(everything, 1 << k) for k, n in enumerate(lines)}


def random_position(board, open_lines, rng, tidy=0.0):
    """Play at random. With chance `tidy`, a move is a capture or a safe line if there is one."""
    position = Position(board)
    while len(legal := position.legal) > open_lines:
        if rng.random() < tidy:
            sides = np.append((1 - position.drawn[position.board.cell_lines]).sum(1), 9)
            near = sides[position.board.line_cells[legal]]
            good = [n for n, two in zip(legal, near, strict=True) if 1 in two or 2 not in two]
            legal = good or legal
        position.draw(rng.choice(legal))
    return position


def with_open(board, names):
    """The position in which only these lines are open. Its score is arbitrary."""
    left = Position(board, names).moves
    return Position(board, [n for n in Position(board).legal if n not in left])


def stack(positions):
    """One batch of `Games` from single positions."""
    games = positions[0].games.select(np.zeros(len(positions), int))
    for k, position in enumerate(positions):
        games.assign([k], position.games)
    return games


def slow_strings(position):
    """Merge the two lines of every cell that has two open."""
    strings = [{line} for line in position.legal]
    for cell in position.board.cell_lines.tolist():
        if len(sides := set(cell) & set(position.legal)) == 2:
            joined = set().union(*(string for string in strings if string & sides))
            strings = [string for string in strings if not string & sides] + [joined]
    return strings
