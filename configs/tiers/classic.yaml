# One network for every board under the classic rules, in one long schedule.
boards:
  5x5: 56
  7x7: 12
  4x4: 6
  12x12: 6
  9x9: 3
  3x3: 1
  tri6: 1
  shapes: {count: 12, weight: 15, seed: 1}
teacher: solver
minutes: 115
threads: 2
network: {width: 48}
rollout: {games: 768}
starts: {share: 0.88, earliest: 0.14, latest: 0.5, warmup: 0.03, border_share: 0.04}
solver: {cutoff_share: 0.9, cutoff_strings: 11, megabytes: 1536}
supervision: {weight: 3}
scripted_positions: {games: 160}
hard_examples: {count: 320, largest: 21, reuse: 6, replay: 200_000}
optim: {minibatch: 512, learning_rate: 0.004, muon_rate: 0.006}
ppo: {gae_lambda: 0.7, final_entropy: 0.001}
report: {games: 0}
checkpoints: {seconds: 300, keep: 16}
