# The shipped tiers among the bots.
players: [random, careless, greedy, doublecross, chainrule, easy, medium, hard]
board: 5x5
games: 1000
seed: 2026
