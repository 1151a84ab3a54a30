"""Dots and boxes for reinforcement learning.

This folder installs as `doublecross` itself, so it runs before any of the others. It holds the two
things that must name them all, and imports none.
"""

import sys

import gymnasium

from doublecross.moved import OldPaths, Root

gymnasium.register(
    "DotsAndBoxes-v0",
    entry_point="doublecross.adapters:DuelEnv",
    vector_entry_point="doublecross.adapters:VectorDuelEnv",
)
sys.meta_path.insert(0, OldPaths())
sys.modules[__name__].__class__ = Root
