# Self-play alone: no solver, no pruning and no scripted opponent.
# Games start from random safe lines. The small boards teach the end of a game cheaply.
boards: {5x5: 2, 4x4: 2, 3x3: 1}
algorithm: alphazero
seed: 0
minutes: 15
network: {rounds: 6, cycles: true}
rollout: {games: 160, length: 6, prune: false}
starts: {share: 0.97, earliest: 0.25, latest: 0.46, warmup: 0.7, safe_only: true}
solver: {cutoff_share: 0}
supervision: {weight: 0}
optim: {learning_rate: 0.006}
alphazero: {leaf_strings: 0, visits: 8, candidates: 8, reuse: 2, value_scale: 0.2}
