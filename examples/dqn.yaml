# For --algorithm dqn.DQN.
board: 3x3
steps: 60_000
algorithm: dqn.DQN
algorithm_arguments: {final_epsilon: 0.05, tau: 0.5, replay: 50_000, reuse: 4}
rollout: {games: 128}
starts: {share: 0}
optim: {learning_rate: 0.002, muon_rate: 0.004}
