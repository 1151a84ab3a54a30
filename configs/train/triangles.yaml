board: tri5
seed: 0
steps: 400_000
rollout: {games: 256}
starts: {share: 0.7, earliest: 0, latest: 0.4}
solver: {cutoff_share: 0.7, teacher_size: 14, teacher_margin: 7}
drills: {games: 256}
ppo: {learning_rate: 0.01}
