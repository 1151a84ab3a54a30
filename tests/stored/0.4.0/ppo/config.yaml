version: 2
board: 4x4
misere: false
extra_turn: true
start: empty
seed: 0
teacher: none
boards:
  4x4: 3.0
  3x3: 1.0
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
  cycles: true
network_class:
network_arguments: {}
rollout:
  games: 8
  length: 4
  prune: false
  overlap: false
  resign_share: 0.8
  box_reward: 0.1
starts:
  share: 0.97
  earliest: 0.25
  latest: 0.55
  warmup: 0.3
  safe_only: true
  border_share: 0.0
pool:
  share: 0.5
  sampling: nash
  games: 4
  size: 1
  every: 2
  players: []
  weights: []
  opening_only: false
  main_board: true
  given: []
  matchmaker:
  allow_held_out: false
solver:
  cutoff_share: 0.0
  cutoff_strings: 12
  megabytes: 256
supervision:
  weight: 0.0
  strings: 14
  margin: 7
  small_boards:
scripted_positions:
  games: 0
  smallest: 8
hard_examples:
  count: 0
  largest: 19
  reuse: 2.0
  replay: 30000
best_response:
  rounds: 0
  rows: 3900
  error_share: 0.4
optim:
  minibatch: 32
  epochs: 1
  learning_rate: 0.006
  muon_rate: 0.01
  weight_decay: 0.03
  max_gradient: 1.0
  schedule: decay
ppo:
  clip: 0.2
  gamma: 1.0
  gae_lambda: 0.8
  entropy: 0.12
  final_entropy: 0.005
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
