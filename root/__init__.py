"""Dots and boxes for reinforcement learning.

This folder installs as `doublecross` itself, so it runs before any of the others.
"""

import gymnasium

gymnasium.register(
    "DotsAndBoxes-v0",
    entry_point="doublecross.adapters:DuelEnv",
    vector_entry_point="doublecross.adapters:VectorDuelEnv",
)
