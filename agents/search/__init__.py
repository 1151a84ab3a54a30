"""A tree search over any evaluator, and the expert that plays by it."""

from doublecross.agents.search.gumbel import gumbel_search
from doublecross.agents.search.tree import BatchedMCTS

__all__ = ["BatchedMCTS", "gumbel_search"]
