# The baseline: masked PPO self-play from the empty board, with no solver and no narrowed mask.
board: 5x5
seed: 0
minutes: 4.5
rollout: {narrow: false, overlap: false}
starts: {share: 0}
solver: {cutoff_share: 0, teacher_weight: 0}
pool: {share: 0}
