# Fine-tunes the classic network, with a short search as the teacher where solving costs too much.
init_from: hard
algorithm: alphazero
boards:
  5x5: 108
  4x4: 5
  6x6: 4
  7x7: 3
  9x9: 3
  12x12: 3
  3x6: 1
  tri6: 1
seed: 3
minutes: 42
threads: 1
rollout: {games: 384, overlap: false}
starts: {share: 0.95, earliest: 0.2, latest: 0.44, safe_only: true}
solver: {cutoff_share: 0.95, cutoff_strings: 14, megabytes: 1024}
supervision: {strings: 16, margin: 7, weight: 2}
scripted_positions: {games: 48, smallest: 9}
alphazero: {visits: 24, leaf_strings: 14, value_scale: 0.15, reuse: 3, replay: 150_000}
optim: {minibatch: 320, learning_rate: 0.0005, muon_rate: 0.001}
report: {games: 0}
checkpoints: {seconds: 240}
