# A wider network and larger batches. The games and the solver stay on the CPU.
board: 5x5
seed: 0
minutes: 60
device: auto
network: {width: 96, rounds: 8, hidden: 256}
rollout: {games: 4096}
solver: {cutoff_size: 11, teacher_size: 17, megabytes: 1024}
ppo: {minibatch: 2048, muon_rate: 0.005, learning_rate: 2e-3}
