"""How the chains will fall, if whoever must give boxes away always gives the fewest.

A junction's arms are not chains of their own: once the shortest has gone, two others join up.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from doublecross.agents.solver.skeleton import gain
from doublecross.core.types import Array
from doublecross.envs.board import Board
from doublecross.envs.chains import (
    CHAIN_PRICE,
    LONG,
    LOOP_PRICE,
    Chain,
    Offer,
    find_chains,
    find_offer,
    line_facts,
    new_strings,
)


def take_all(board: Board, drawn: Array) -> tuple[Offer, Array]:
    """Return what is on offer, and the lines that are drawn once it has been taken."""
    strings = new_strings(board.line_cells, board.cell_lines)
    return find_offer(strings, drawn), strings.rest


def offered_boxes(board: Board, drawn: Array) -> int:
    """How many boxes the mover can take in this turn."""
    if board.extra_turn:
        return int(take_all(board, drawn)[0].boxes)
    return int(line_facts(board, drawn[None]).closes.max())


def open_sides(board: Board, drawn: Array) -> Array:
    """[C + 1] of each cell, and 0 for the outside."""
    return np.append((1 - drawn[board.cell_lines]).sum(1), 0)


def on_offer(board: Board, drawn: Array, rest: Array) -> list[Chain]:
    """The chains that fall between `drawn` and `rest`."""
    if (drawn == rest).all():
        return []
    fallen = (chain for chain in find_chains(board, drawn) if rest[list(chain.lines)].all())
    return [replace(chain, opened=True) for chain in fallen]


def decompose(
    board: Board, quiet: Array, rng: np.random.Generator | None = None
) -> Iterator[Chain]:
    """Yield the pieces of a position with nothing on offer.

    With `rng`, any short arm may go first: a player will give a box more to change the count.
    A junction that still has a safe line is left as it is, since anything may become of it.
    """
    drawn = quiet.copy()
    while True:
        chains = find_chains(board, drawn)
        sides = open_sides(board, drawn)
        settled = sides > 2
        settled[board.line_cells[line_facts(board, drawn[None]).safe[0]]] = False
        arms = [chain for chain in chains if _is_arm(board, chain, sides, settled)]
        if not arms:
            yield from chains
            return
        costs = np.array([len(chain.cells) for chain in arms])
        if rng:
            costs = np.maximum(costs, LONG - 1) + rng.random(len(arms))
        arm = arms[costs.argmin()]
        yield arm
        drawn[list(arm.lines)] = 1


def _is_arm(board: Board, chain: Chain, sides: Array, settled: Array) -> bool:
    """A chain with both ends at one three-way junction is none: its stem is cheaper to give."""
    cells = board.line_cells[[chain.lines[0], chain.lines[-1]]].ravel()
    junctions = cells[sides[cells] > 2]
    noose = len(junctions) == 2 and junctions[0] == junctions[1] and sides[junctions[0]] == 3
    return bool(settled[junctions].any()) and not noose


def price_of(chain: Chain) -> int:
    return LOOP_PRICE if chain.loop else CHAIN_PRICE * chain.long


def margin_of(pieces: list[Chain]) -> int:
    """The margin of the player who must open the first of these pieces."""

    def value(order: list[Chain]) -> int:
        margin = 0
        for piece in reversed(order):
            margin = -gain(len(piece.cells), price_of(piece), margin)
        return int(margin)

    by_size = sorted(pieces, key=lambda piece: len(piece.cells))
    loops_first = sorted(by_size, key=lambda piece: piece.long)
    shorts = sum(not price_of(piece) for piece in pieces)
    return (min if shorts % 2 else max)(value(by_size), value(loops_first))
