board: tri5
seed: 0
steps: 400_000
rollout: {games: 256}
starts: {share: 0.7, earliest: 0, latest: 0.4}
solver: {cutoff_share: 0.7}
supervision: {strings: 14, margin: 7}
scripted_positions: {games: 256}
optim: {learning_rate: 0.01}
