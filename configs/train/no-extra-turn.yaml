# Chain theory does not hold here, so sizes count open lines and the mask is not narrowed.
boards: {4x4: 16, 3x3: 2, 5x5: 2}
extra_turn: false
seed: 0
minutes: 9
threads: 1
network: {rounds: 6, cycles: true}
rollout: {games: 384, overlap: false}
starts: {share: 0.7, earliest: 0.15, latest: 0.6, warmup: 0.1}
solver: {cutoff_share: 0.7, cutoff_size: 10, teacher_size: 12, teacher_margin: 3, megabytes: 768}
ppo: {learning_rate: 0.01}
report: {seconds: 120, games: 50}
