players: [greedy, random, easy]
board: 2x2
games: 4
seed: 3
mistakes: true
