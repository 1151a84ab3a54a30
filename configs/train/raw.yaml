# As `selfplay`, but the network sees only the environment's planes, and nothing about chains.
board: 3x3
minutes: 2
observation: planes
boards: []
network: {rounds: 6}  # a chain is as many rounds long as it has boxes
