# As `selfplay`, but the network sees only the environment's planes, and nothing about chains.
board: 3x3
observation: planes
algorithm: alphazero
seed: 0
minutes: 4
network: {rounds: 6}
rollout: {games: 96, prune: false}
starts: {share: 0.9, earliest: 0.1, latest: 0.6, safe_only: true}
solver: {cutoff_share: 0}
supervision: {weight: 0}
optim: {learning_rate: 0.006}
alphazero: {leaf_strings: 0, visits: 8, candidates: 8, reuse: 2, value_scale: 0.2}
