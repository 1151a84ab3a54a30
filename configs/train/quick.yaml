# A first run: three tiers for 3x3 in about a minute.
board: 3x3
seed: 0
steps: 400_000
rollout: {games: 256}
starts: {share: 0.5, earliest: 0, latest: 0.4}
solver: {cutoff_share: 0.7, cutoff_strings: 7}
supervision: {strings: 24}
