# PPO self-play alone: no solver, no pruning and no scripted opponent.
board: 5x5
minutes: 5
