# The second part of the run behind the shipped classic tiers. Train `all` first.
# With the ends of games learnt, it spends more on PPO, on openings and on the largest boards.
version: 1
init_from: runs/all
boards:
  5x5: 120
  2x2: 1
  3x3: 4
  4x4: 12
  6x6: 4
  7x7: 3
  9x9: 7
  12x12: 8
  3x6: 1
  tri6: 1
seed: 1
minutes: 20
threads: 2
rollout: {games: 1024}
starts: {share: 0.85, earliest: 0.12, latest: 0.52}
solver: {cutoff_share: 0.9, cutoff_strings: 11, megabytes: 768}
supervision: {strings: 13, margin: 7, weight: 3}
scripted_positions: {games: 128, smallest: 8}
hard_examples: {count: 200, largest: 20, reuse: 5, replay: 60_000}
optim: {minibatch: 640}
ppo: {gae_lambda: 0.7, entropy: 0.006, final_entropy: 0.001}
report: {seconds: 240, games: 100}
checkpoints: {seconds: 180}
