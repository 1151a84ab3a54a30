# A wider network and larger batches. The games and the solver stay on the CPU.
board: 5x5
seed: 0
minutes: 60
device: auto
network: {width: 96, rounds: 8, hidden: 256, cycles: true}
rollout: {games: 2048}
starts: {share: 0.8, earliest: 0.2, warmup: 0.2}
solver: {cutoff_share: 0.7, megabytes: 1024}
supervision: {strings: 15, margin: 7}
scripted_positions: {games: 2048}
hard_examples: {count: 512, largest: 20, reuse: 6}
optim: {minibatch: 1024, muon_rate: 0.007}
