"""Choosing, measuring and writing a run's tiers."""

from doublecross.train.tiers.write import Export, export

__all__ = ["Export", "export"]
