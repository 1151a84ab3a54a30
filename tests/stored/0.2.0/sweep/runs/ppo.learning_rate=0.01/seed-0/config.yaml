version: 1
board: 2x2
misere: false
extra_turn: true
start: empty
seed: 0
boards: {}
algorithm: ppo
steps: 1
minutes: null
device: auto
threads: 1
init_from: null
network:
  width: 4
  rounds: 1
  hidden: 4
  cycles: false
network_class: null
network_arguments: {}
rollout:
  games: 2
  length: 2
  narrow: true
  overlap: true
  box_reward: 0.03
starts:
  share: 0.5
  earliest: 0.0
  latest: 0.4
  warmup: 0.3
solver:
  cutoff_share: 0.7
  cutoff_size: 7
  teacher_weight: 5.0
  teacher_size: 24
  teacher_margin: 1
  megabytes: 1
drills:
  games: 0
  smallest: 6
puzzles:
  count: 0
  largest: 20
  reuse: 4.0
  replay: 100000
pool:
  share: 0.0
  size: 8
  every: 50
  bots: []
ppo:
  minibatch: 256
  epochs: 1
  clip: 0.2
  gae_lambda: 0.8
  entropy: 0.01
  final_entropy: 0.003
  value_weight: 1.5
  margin_weight: 1.5
  learning_rate: 0.01
  muon_rate: 0.01
  weight_decay: 0.03
  max_gradient: 1.0
alphazero:
  visits: 16
  candidates: 8
  leaf_size: 12
  trust: 0.1
  policy_weight: 1.0
  reuse: 4.0
  replay: 50000
report:
  seconds: 30.0
  steps: 1
  games: 0
checkpoints:
  seconds: 30.0
  keep: 40
