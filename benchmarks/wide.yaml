# Fine-tunes the classic network at twice its width. Run `python benchmarks/widen.py` first.
init_from: runs/wide.safetensors
boards:
  5x5: 132
  4x4: 8
  6x6: 4
  7x7: 3
  9x9: 3
  12x12: 3
  3x6: 1
  tri6: 1
seed: 4
minutes: 105
threads: 1
rollout: {games: 384, overlap: false}
starts: {share: 0.9, earliest: 0.16, latest: 0.46}
solver: {cutoff_share: 0.95, cutoff_strings: 14, megabytes: 2048}
supervision: {strings: 16, margin: 7, weight: 3}
scripted_positions: {games: 24, smallest: 9}
hard_examples: {count: 1100, largest: 21, reuse: 3, replay: 200_000}
optim: {minibatch: 640, learning_rate: 0.0007, muon_rate: 0.0014}
ppo: {gae_lambda: 0.7, entropy: 0.005, final_entropy: 0.001}
report: {games: 0}
checkpoints: {seconds: 240}
