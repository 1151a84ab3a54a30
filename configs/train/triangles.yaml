board: tri5
seed: 0
steps: 400_000
starts: {share: 0.7, earliest: 0, latest: 0.4}
