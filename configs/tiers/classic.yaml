# One network for every board under the classic rules, in one long schedule. It is for two ranks.
boards:
  5x5: 70
  7x7: 10
  4x4: 4
  12x12: 4
  9x9: 2
  tri6: 1
  shapes: {count: 8, weight: 9, seed: 1}
teacher: solver
steps: 42_000_000
threads: 1
network: {width: 48}
rollout: {games: 768, overlap: false}
starts: {share: 0.9, earliest: 0.15, latest: 0.5, warmup: 0.7, border_share: 0.04}
solver: {cutoff_share: 0.9, cutoff_strings: 11, megabytes: 1536}
supervision: {weight: 3}
scripted_positions: {games: 128}
hard_examples: {count: 288, largest: 21, reuse: 5, replay: 150_000}
optim: {minibatch: 320, learning_rate: 0.003, muon_rate: 0.005}
ppo: {gae_lambda: 0.7, final_entropy: 0.001}
report: {games: 0}
checkpoints: {seconds: 300, keep: 16}
