"""Rows to learn from: their sources, batches, replay and minibatches."""
