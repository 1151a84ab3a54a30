# The first part of the run behind the small boards' misère tiers. The solver labels every position.
version: 1
boards: {3x3: 46, 2x3: 3, 2x2: 1}
misere: true
seed: 0
minutes: 10
threads: 1
network: {width: 48, rounds: 6, cycles: true}
rollout: {games: 96, length: 4, overlap: false}
starts: {share: 0.7, earliest: 0, latest: 0.5}
solver: {cutoff_share: 0.9, cutoff_strings: 8, megabytes: 1024}
supervision: {strings: 24}
scripted_positions: {games: 300}
optim: {minibatch: 256, learning_rate: 0.008}
ppo: {entropy: 0, final_entropy: 0, value_weight: 0.5, margin_weight: 0.5}
report: {games: 0}
