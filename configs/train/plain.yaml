# The baseline: masked PPO self-play from the empty board, with no solver and no pruning.
board: 5x5
seed: 0
minutes: 4.5
rollout: {prune: false, overlap: false}
starts: {share: 0}
solver: {cutoff_share: 0}
supervision: {weight: 0}
pool: {share: 0}
