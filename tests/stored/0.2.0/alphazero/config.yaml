version: 1
board: 3x3
misere: false
extra_turn: true
start: empty
seed: 0
boards:
  3x3: 1.0
  tri3: 1.0
algorithm: alphazero
steps: 1500
minutes: null
device: auto
threads: 1
init_from: null
network:
  width: 12
  rounds: 2
  hidden: 12
  cycles: false
network_class: null
network_arguments: {}
rollout:
  games: 8
  length: 4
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
  teacher_size: 8
  teacher_margin: 3
  megabytes: 1
drills:
  games: 2
  smallest: 6
puzzles:
  count: 4
  largest: 12
  reuse: 4.0
  replay: 20
pool:
  share: 0.0
  size: 8
  every: 50
  bots: []
ppo:
  minibatch: 32
  epochs: 1
  clip: 0.2
  gae_lambda: 0.6
  entropy: 0.01
  final_entropy: 0.003
  value_weight: 2.0
  margin_weight: 0.5
  learning_rate: 0.005
  muon_rate: 0.01
  weight_decay: 0.03
  max_gradient: 1.0
alphazero:
  visits: 4
  candidates: 8
  leaf_size: 4
  trust: 0.2
  policy_weight: 1.0
  reuse: 2.0
  replay: 60
report:
  seconds: 30.0
  steps: null
  games: 0
checkpoints:
  seconds: 0.0
  keep: 40
