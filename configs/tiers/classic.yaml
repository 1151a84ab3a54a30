# One network for every board under the classic rules, in one long schedule. It is for two ranks.
version: 2  # whose defaults made the network that ships
boards:
  5x5: 66
  7x7: 8
  4x4: 3
  12x12: 8
  9x9: 1
  tri6: 1
  shapes: {count: 14, weight: 13, seed: 1}
teacher: solver
steps: 46_000_000
threads: 1
network: {width: 48}
rollout: {games: 768, overlap: false}
starts: {share: 0.9, earliest: 0.15, latest: 0.5, warmup: 0.7, border_share: 0.04}
# By self-play alone, it would build few long chains on large boards, and so win narrowly or not.
pool: {share: 0.7, size: 0, players: [greedy], opening_only: true, main_board: false}
solver: {cutoff_share: 0.9, cutoff_strings: 11, megabytes: 1536}
supervision: {weight: 3}
scripted_positions: {games: 128}
hard_examples: {count: 288, largest: 21, reuse: 5, replay: 150_000}
optim: {minibatch: 320, learning_rate: 0.002, muon_rate: 0.003}
ppo: {gae_lambda: 0.7, final_entropy: 0.001}
report: {games: 0}
checkpoints: {seconds: 300, keep: 16}
