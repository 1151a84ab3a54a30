"""A position explained in the terms that players use."""

import functools
from dataclasses import dataclass
from typing import Literal

import numpy as np

from doublecross.agents.solver.skeleton import gain
from doublecross.analysis.decomposition import (
    decompose,
    margin_of,
    on_offer,
    open_sides,
    price_of,
    take_all,
)
from doublecross.envs.board import Board
from doublecross.envs.chains import Chain, find_chains, line_facts
from doublecross.envs.position import Position

_OTHER_ORDERS = 5  # in which the arms of junctions are tried

Standing = Literal["open", "decisive", "indecisive"]


@dataclass(frozen=True)
class Advice:
    """What the coach says of a position: its chains, its safe lines and whom they favour."""

    chains: list[Chain]  # as they will fall, the longest first
    safe_lines: list[int]
    long_chains: int
    wants_even: int | None  # the seat that wants an even count; None where the rule does not hold
    standing: Standing | None  # whether the count can still change, and if not whether it wins

    @property
    def favoured(self) -> int | None:
        """The seat that the count should win the game for, if it is settled and will."""
        if self.wants_even is None or self.standing != "decisive":
            return None
        return (self.wants_even + self.long_chains) % 2


def count_in_words(standing: Standing | None, long_chains: int) -> str:
    return {
        "open": f"The count is still open: it is {long_chains} so far.",
        "indecisive": f"The count is {long_chains}, but it will not decide this game.",
        "decisive": f"The count is {long_chains}, and as a rule of thumb that decides the game.",
        None: "",
    }[standing]


def advise(position: Position) -> Advice:
    """Find the chains and safe lines, and apply the long chain rule.

    The rule is usually put in dots, for the empty board. Counting from the position itself also
    covers other starts, and double-crosses already played: the turns left number the open lines
    less the open boxes, plus one for each long chain, and the controller has the last.
    """
    board = position.board
    drawn = position.drawn
    mover = position.to_play
    offer, rest = take_all(board, drawn)
    safe = line_facts(board, drawn[None]).safe[0].nonzero()[0].tolist()
    decompositions = _falls(board, rest.tobytes())
    chains = sorted(
        on_offer(board, drawn, rest) + decompositions[0], key=lambda chain: -len(chain.cells)
    )
    counts = [sum(chain.long for chain in pieces) for pieces in decompositions]
    if not board.classic:
        return Advice(chains, safe, counts[0], wants_even=None, standing=None)

    turns = int((rest == 0).sum() - (open_sides(board, rest) > 0).sum())
    wants_even = (mover + turns + 1) % 2
    if line_facts(board, rest[None]).safe.any():
        return Advice(chains, safe, counts[0], wants_even, "open")
    # A chain on offer counts only if it is double-dealt, which its taker does to keep control.
    if offer.price and any(map(price_of, decompositions[0])):
        counts = [count + (wants_even + count + mover) % 2 for count in counts]
    if len({count % 2 for count in counts}) > 1:
        return Advice(chains, safe, counts[0], wants_even, "open")

    lead = position.score[mover] - position.score[1 - mover]
    sign = 1 if (wants_even + counts[0]) % 2 == mover else -1
    wins = all(
        any(map(price_of, pieces))
        and sign * (lead + gain(offer.boxes, offer.price, margin_of(pieces))) > 0
        for pieces in decompositions
    )
    return Advice(chains, safe, counts[0], wants_even, "decisive" if wins else "indecisive")


@functools.lru_cache(maxsize=1024)  # all the captures of a turn lead to one position
def _falls(board: Board, quiet: bytes) -> list[list[Chain]]:
    drawn = np.frombuffer(quiet, np.int8).copy()
    decompositions = [list(decompose(board, drawn))]
    joins_up = set(decompositions[0]) != set(find_chains(board, drawn))
    if joins_up and board.classic and not line_facts(board, drawn[None]).safe.any():
        rng = np.random.default_rng(0)
        decompositions += [list(decompose(board, drawn, rng)) for _ in range(_OTHER_ORDERS)]
    return decompositions
