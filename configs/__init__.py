"""The training and tournament files that ship with doublecross."""
