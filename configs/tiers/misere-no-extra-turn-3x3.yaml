# The small boards under misère, without the extra turn.
version: 2  # whose defaults made the network that ships
boards: {3x3: 34, 2x3: 7, 3x2: 7, 2x2: 1}
misere: true
extra_turn: false
teacher: solver
steps: 360_000
threads: 1
starts: {border_share: 0.1}
solver: {megabytes: 1024}
# The solver's labels know nothing of tied lines, so openings are left to the best response's.
supervision: {strings: 11}
scripted_positions: {games: 160}
# `greedy` hardly errs here, so it would not teach the network to play on when it is lost.
pool: {players: [random, careless]}
best_response: {rounds: 18}
report: {games: 0}
checkpoints: {seconds: 120, keep: 8}
