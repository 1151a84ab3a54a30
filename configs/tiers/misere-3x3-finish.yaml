# The last part of the run behind the small boards' misère tiers. Train `unexploitable-misere` first.
# Its rounds are many and short, so that the last ones change little and find few new errors.
version: 1
init_from: runs/unexploitable-misere
boards: {3x3: 45, 2x3: 2, 3x2: 2, 2x2: 1}
misere: true
seed: 0
steps: 80_000
threads: 1
rollout: {games: 24, length: 4, overlap: false}
starts: {share: 0.5, earliest: 0, latest: 0.4}
pool: {share: 0.5, size: 0, players: [greedy]}
solver: {cutoff_share: 0.8, cutoff_strings: 7, megabytes: 1024}
supervision: {strings: 24}
scripted_positions: {games: 30}
best_response: {rounds: 22, rows: 3900, error_share: 0.4}
optim: {minibatch: 384, learning_rate: 0.0003, muon_rate: 0.0006, weight_decay: 0}
ppo: {entropy: 0, final_entropy: 0, value_weight: 0.3, margin_weight: 0.1}
report: {games: 0}
checkpoints: {seconds: 120, keep: 3}
