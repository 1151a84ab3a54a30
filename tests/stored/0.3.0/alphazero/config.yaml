version: 1
board: 3x3
misere: false
extra_turn: true
start: empty
seed: 0
boards: {}
algorithm: alphazero
algorithm_arguments: {}
steps: 1500
minutes: null
device: auto
threads: 1
init_from: null
observation: graph
network:
  width: 12
  rounds: 1
  hidden: 12
  cycles: false
network_class: null
network_arguments: {}
rollout:
  games: 8
  length: 4
  prune: false
  overlap: true
  box_reward: 0.03
starts:
  share: 0.5
  earliest: 0.0
  latest: 0.4
  warmup: 0.3
  safe_only: false
pool:
  share: 0.0
  size: 8
  every: 50
  players: []
  allow_held_out: false
solver:
  cutoff_share: 0.0
  cutoff_strings: 7
  megabytes: 1
supervision:
  weight: 0.0
  strings: 24
  margin: 1
scripted_positions:
  games: 0
  smallest: 6
hard_examples:
  count: 0
  largest: 20
  reuse: 4.0
  replay: 100000
best_response:
  rounds: 0
  rows: 3000
  error_share: 0.4
exploiter:
  games: 0
  strings: 22
  reuse: 4.0
  replay: 100000
optim:
  minibatch: 32
  epochs: 1
  learning_rate: 0.005
  muon_rate: 0.01
  weight_decay: 0.03
  max_gradient: 1.0
ppo:
  clip: 0.2
  gamma: 1.0
  gae_lambda: 0.8
  entropy: 0.01
  final_entropy: 0.003
  value_weight: 1.5
  margin_weight: 1.5
alphazero:
  visits: 4
  candidates: 8
  leaf_strings: 0
  value_scale: 0.1
  gae_lambda: 0.8
  policy_weight: 1.0
  value_weight: 1.5
  margin_weight: 1.5
  reuse: 2.0
  replay: 50
report:
  seconds: 30.0
  steps: null
  games: 0
  opponents: []
  measures: []
checkpoints:
  seconds: 30.0
  keep: 3
