board: 4x4
seed: 0
steps: 1_600_000
starts: {share: 0.85, earliest: 0.12, latest: 0.5}
solver: {cutoff_strings: 9}
pool: {share: 0.2, size: 2, players: [greedy]}
