"""A tree search over any evaluator, and the expert that plays by it."""

from doublecross.agents.search.expert import Expert
from doublecross.agents.search.gumbel import Choice, gumbel_search
from doublecross.agents.search.tree import BatchedMCTS, Evaluator, Forest

__all__ = ["BatchedMCTS", "Choice", "Evaluator", "Expert", "Forest", "gumbel_search"]
