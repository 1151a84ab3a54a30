"""Choosing, measuring and writing a run's tiers."""
