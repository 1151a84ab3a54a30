# As `selfplay`, for a machine with many cores or a GPU. Its batches are four times as large.
board: 5x5
minutes: 5
network: {rounds: 4}
rollout: {games: 2048}
optim: {minibatch: 1600}
