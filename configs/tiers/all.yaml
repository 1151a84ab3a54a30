# The run behind the shipped classic tiers: one network for every board.
version: 1
boards:
  5x5: 120
  2x2: 1
  3x3: 5
  4x4: 16
  6x6: 8
  7x7: 4
  9x9: 5
  12x12: 3
  3x6: 3
  tri6: 3
seed: 0
minutes: 66
threads: 1
network: {width: 48, rounds: 6, cycles: true}
rollout: {games: 768, overlap: false}
starts: {share: 0.88, earliest: 0.2, latest: 0.5, warmup: 0.05}
solver: {cutoff_share: 0.85, cutoff_strings: 10, megabytes: 768}
supervision: {strings: 14, margin: 7}
scripted_positions: {games: 448, smallest: 7}
hard_examples: {count: 256, largest: 20, reuse: 6, replay: 100_000}
optim: {minibatch: 384, muon_rate: 0.009, learning_rate: 0.007}
report: {seconds: 180, games: 100}
checkpoints: {seconds: 120}
