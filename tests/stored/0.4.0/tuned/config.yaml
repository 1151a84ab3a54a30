version: 2
board: 2x2
misere: false
extra_turn: true
start: empty
seed: 0
teacher: solver
boards: {}
algorithm: ppo
algorithm_arguments: {}
data: []
plays:
steps: 900
minutes:
device: auto
threads: 1
init_from:
observation: graph
network:
  width: 8
  rounds: 1
  hidden: 8
  cycles: false
network_class:
network_arguments: {}
rollout:
  games: 8
  length: 4
  prune: true
  overlap: true
  resign_share: 0.0
  box_reward: 0.03
starts:
  share: 0.5
  earliest: 0.0
  latest: 0.4
  warmup: 0.3
  safe_only: false
  border_share: 0.0
pool:
  share: 0.0
  sampling: prioritised
  games: 200
  size: 8
  every: 50
  players: []
  weights: []
  opening_only: false
  main_board: true
  given: []
  matchmaker:
  allow_held_out: false
solver:
  cutoff_share: 0.7
  cutoff_strings: 5
  megabytes: 1
supervision:
  weight: 5.0
  strings: 5
  margin: 1
  small_boards:
scripted_positions:
  games: 0
  smallest: 8
hard_examples:
  count: 4
  largest: 12
  reuse: 2.0
  replay: 30000
best_response:
  rounds: 0
  rows: 3900
  error_share: 0.4
optim:
  minibatch: 32
  epochs: 1
  learning_rate: 0.005
  muon_rate: 0.01
  weight_decay: 0.03
  max_gradient: 1.0
  schedule: decay
ppo:
  clip: 0.2
  gamma: 1.0
  gae_lambda: 0.8
  entropy: 0.01
  final_entropy: 0.003
  value_weight: 1.5
  margin_weight: 1.5
alphazero:
  visits: 8
  candidates: 8
  leaf_strings: 0
  value_scale: 0.2
  gae_lambda: 0.8
  policy_weight: 1.0
  value_weight: 1.5
  margin_weight: 1.5
  reuse: 2.0
  replay: 50000
imitation:
  players: []
  winners_only: false
  rows: 2048
  value_weight: 0.5
  margin_weight: 0.5
report:
  seconds: 30.0
  steps:
  games: 0
  opponents: []
  measures: []
checkpoints:
  seconds: 30.0
  keep: 3
