"""A position explained in the terms that players use."""

from dataclasses import dataclass

from doublecross.envs.chains import Chain, find_chains, line_facts
from doublecross.envs.position import Position


@dataclass(frozen=True)
class Advice:
    chains: list[Chain]
    safe_lines: list[int]
    long_chains: int
    wants_even: int | None  # the seat that wants an even count; None where the rule does not hold

    @property
    def favoured(self) -> int | None:
        """The seat that the long chain rule favours if the count stays as it is."""
        return None if self.wants_even is None else (self.wants_even + self.long_chains) % 2


def advise(position: Position) -> Advice:
    """Find the chains and safe lines, and apply the long chain rule.

    The rule is usually put in dots, for the empty board. Counting from the position itself also
    covers other starts, and double-crosses already played: the turns left number the open lines
    less the open boxes, plus one for each long chain, and the controller has the last.
    """
    board = position.board
    drawn = position.drawn
    chains = find_chains(board, drawn)
    # An opened chain with a box to take at both ends will fall to a double-cross as well.
    sides = (1 - drawn[board.cell_lines]).sum(1)
    doubled = sum(chain.opened and (sides[list(chain.cells)] == 1).sum() == 2 for chain in chains)
    turns = len(position.legal) - int((sides > 0).sum()) + int(doubled)
    return Advice(
        chains,
        line_facts(board, drawn[None]).safe[0].nonzero()[0].tolist(),
        long_chains=sum(chain.long and not chain.opened for chain in chains),
        wants_even=(position.to_play + turns + 1) % 2 if board.classic else None,
    )
