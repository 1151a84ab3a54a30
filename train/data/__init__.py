"""Rows to learn from: batches, minibatches, replay and recorded games."""
