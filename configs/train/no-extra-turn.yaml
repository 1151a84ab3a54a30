# Chain theory does not hold here, so sizes count open lines and the mask is not narrowed.
board: 4x4
extra_turn: false
seed: 0
steps: 400_000
starts: {share: 0.5, earliest: 0.1, latest: 0.6}
solver: {cutoff_share: 0.5, cutoff_size: 10, teacher_size: 12}
