# No extra turn. Without chain theory nothing is pruned, and the solver reaches only endings.
version: 2  # whose defaults made the network that ships
boards:
  4x4: 52
  5x5: 26
  3x3: 10
  7x7: 3
  tri5: 3
  shapes: {count: 3, boxes: [10, 25], weight: 6, seed: 1}
extra_turn: false
teacher: solver
steps: 8_000_000
threads: 1
rollout: {games: 384, overlap: false}
starts: {share: 0.7, earliest: 0.1, latest: 0.6, warmup: 0.1, safe_only: false, border_share: 0.06}
solver: {megabytes: 512}
supervision: {weight: 3}
ppo: {entropy: 0.03}
optim: {minibatch: 384}
report: {games: 0}
checkpoints: {seconds: 120, keep: 8}
