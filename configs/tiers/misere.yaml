# Misère. Without chain theory the solver reaches only endings, so it also labels all of 3x3.
version: 2  # whose defaults made the network that ships
boards:
  4x4: 52
  3x3: 30
  5x5: 14
  7x7: 1
  shapes: {count: 2, boxes: [10, 25], weight: 3, seed: 1}
misere: true
teacher: solver
steps: 6_000_000
threads: 1
rollout: {games: 384, overlap: false}
starts: {share: 0.5, earliest: 0.1, latest: 0.6, warmup: 0.1, safe_only: false, border_share: 0.04}
solver: {cutoff_strings: 8, megabytes: 1536}
supervision: {weight: 5, strings: 10}
optim: {learning_rate: 0.01}
report: {games: 0}
checkpoints: {seconds: 120, keep: 8}
