# The scripted players that need no solver, in a few seconds.
players: [random, careless, greedy, doublecross, chainrule]
board: 5x5
games: 1000
