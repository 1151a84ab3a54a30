"""Solved positions: their labels, the loss on them, and datasets of them."""
