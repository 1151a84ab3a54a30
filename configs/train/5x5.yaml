# Under five minutes on two cores, start-up and the last exam included.
board: 5x5
seed: 0
minutes: 4.6
network: {rounds: 6, cycles: true}
rollout: {games: 256}
starts: {share: 0.8, earliest: 0.2, warmup: 0.2}
solver: {cutoff_share: 0.8, cutoff_size: 12, teacher_size: 14, teacher_margin: 7}
drills: {games: 160, smallest: 8}
puzzles: {count: 112, largest: 19, reuse: 4, replay: 30_000}
ppo: {learning_rate: 0.01}
