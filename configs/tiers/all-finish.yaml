# The last part of the run behind the shipped classic tiers. Train `all-polish` first.
# It solves more hard examples, and larger ones, from where games are decided.
version: 1
init_from: runs/all-polish
boards:
  5x5: 132
  2x2: 1
  3x3: 3
  4x4: 10
  6x6: 3
  7x7: 2
  9x9: 5
  12x12: 6
  3x6: 1
  tri6: 1
seed: 2
minutes: 85
threads: 1
rollout: {games: 768, overlap: false}
starts: {share: 0.88, earliest: 0.14, latest: 0.48}
solver: {cutoff_share: 0.92, cutoff_strings: 12, megabytes: 768}
supervision: {strings: 14, margin: 7, weight: 3}
scripted_positions: {games: 96, smallest: 9}
hard_examples: {count: 320, largest: 22, reuse: 8, replay: 200_000}
optim: {minibatch: 640, learning_rate: 0.0007, muon_rate: 0.0014}
ppo: {gae_lambda: 0.7, entropy: 0.005, final_entropy: 0.001}
report: {seconds: 600, games: 50}
checkpoints: {seconds: 300}
