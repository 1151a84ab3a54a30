"""A tree search guided by a network, and the expert that plays by it."""

from doublecross.agents.search.expert import Expert
from doublecross.agents.search.tree import Tree

__all__ = ["Expert", "Tree"]
