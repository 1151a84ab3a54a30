# Under five minutes on two cores, start-up and the last evaluation included.
board: 5x5
seed: 0
minutes: 4.6
network: {rounds: 6, cycles: true}
rollout: {games: 256}
starts: {share: 0.8, earliest: 0.2, warmup: 0.2}
solver: {cutoff_share: 0.8, cutoff_strings: 12}
supervision: {strings: 14, margin: 7}
scripted_positions: {games: 160, smallest: 8}
hard_examples: {count: 224, largest: 19, reuse: 2, replay: 30_000}
optim: {minibatch: 512, learning_rate: 0.01}
