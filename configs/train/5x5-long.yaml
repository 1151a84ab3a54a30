# The run behind the 5x5 tiers of release 0.1.0. `all` is stronger.
board: 5x5
seed: 0
steps: 7_000_000
network: {width: 40, rounds: 5}
rollout: {overlap: false, games: 576}
starts: {share: 0.88, earliest: 0.25, latest: 0.56, warmup: 0.1}
solver: {cutoff_strings: 11}
supervision: {strings: 16, weight: 4}
pool: {share: 0.15, size: 4, every: 100, players: [greedy]}
optim: {minibatch: 384, muon_rate: 0.008, learning_rate: 4e-3}
report: {seconds: 60, games: 200}
