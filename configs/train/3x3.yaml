# 3x3 is small enough for the solver to label every position.
board: 3x3
seed: 0
steps: 1_500_000
starts: {share: 0.75, earliest: 0, latest: 0.4, warmup: 0.1}
solver: {cutoff_share: 0.8, cutoff_strings: 7}
supervision: {strings: 24}
