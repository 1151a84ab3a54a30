# A first run: three tiers for 3x3 in about a minute.
board: 3x3
steps: 400_000
teacher: solver
