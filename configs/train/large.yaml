# As `selfplay`, for a machine with many cores or a GPU. Its updates have eight times the games.
board: 5x5
minutes: 5
rollout: {games: 4096, collectors: 12, overlap_after: 15}
optim: {minibatch: 2000}
# There are fewer updates, so what is counted in them comes sooner.
starts: {warmup_updates: 1000}
ppo: {half_life: 30}
