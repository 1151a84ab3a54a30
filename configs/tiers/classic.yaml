# One network for every board under the classic rules, in one long schedule. It is for two ranks.
boards: {5x5: 66, 7x7: 9, 4x4: 3, 9x9: 6, 12x12: 8, tri6: 1, shapes: {count: 7, weight: 7, seed: 1}}
teacher: solver
steps: 64_000_000
threads: 1
network: {width: 48}
rollout: {games: 768, overlap: false}
starts: {share: 0.85, earliest: 0.14, latest: 0.48, warmup: 0.3, border_share: 0.03}
pool: {share: 0.3, size: 2, every: 250, players: {greedy: 1}, opening_only: true, main_board: false}
solver: {cutoff_share: 0.92, cutoff_strings: 11, megabytes: 2048}
supervision: {weight: 3}
scripted_positions: {games: 80}
hard_examples: {count: 320, largest: 21, reuse: 5, replay: 200_000}
optim: {minibatch: 320, learning_rate: 0.0025, muon_rate: 0.004, schedule: decay, average: 0.02}
ppo: {gae_lambda: 0.7, exploration: 0.04, advantage_filter: 0.5, entropy: 0.03, final_entropy: 0.002}
report: {games: 0}
checkpoints: {seconds: 300, keep: 24}
