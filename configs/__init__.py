"""The training and tournament files that ship with doublecross, and what all configs share."""
