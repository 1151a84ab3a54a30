version: 1
board: 3x3
misere: false
extra_turn: true
start: empty
seed: 0
steps: 1500
minutes: null
device: auto
threads: 2
init_from: null
network:
  width: 12
  rounds: 2
  hidden: 12
rollout:
  games: 16
  length: 8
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
  teacher_margin: 3
  megabytes: 1
drills:
  games: 4
  smallest: 6
pool:
  share: 0.3
  size: 1
  every: 2
  bots:
  - careless
ppo:
  minibatch: 64
  epochs: 1
  clip: 0.2
  gae_lambda: 0.8
  entropy: 0.01
  final_entropy: 0.003
  value_weight: 1.5
  learning_rate: 0.005
  muon_rate: 0.01
  weight_decay: 0.03
  max_gradient: 1.0
report:
  seconds: 30.0
  games: 0
checkpoints:
  seconds: 30.0
  keep: 40
