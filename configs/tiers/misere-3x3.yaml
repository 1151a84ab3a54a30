# The small boards under misère, where a best response finds by far the most errors.
version: 2  # whose defaults made the network that ships
boards: {3x3: 43, 2x3: 3, 3x2: 3, 2x2: 1}
misere: true
teacher: solver
steps: 480_000
threads: 1
network: {width: 48}
starts: {border_share: 0.1}
solver: {megabytes: 1024}
scripted_positions: {games: 80}
best_response: {rounds: 22}
report: {games: 0}
checkpoints: {seconds: 120, keep: 8}
