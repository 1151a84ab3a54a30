# Chain theory does not hold here, so each open line counts as a string, and no move is pruned.
version: 1
boards: {4x4: 12, 3x3: 7, 5x5: 1}
misere: true
seed: 0
minutes: 11
threads: 1
network: {rounds: 6, cycles: true}
rollout: {games: 384, overlap: false}
starts: {share: 0.5, earliest: 0.1, latest: 0.6, warmup: 0.1}
solver: {cutoff_share: 0.7, cutoff_strings: 8, megabytes: 768}
supervision: {strings: 10, margin: 3}
optim: {learning_rate: 0.01}
report: {seconds: 120, games: 50}
