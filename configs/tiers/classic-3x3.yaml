# The small boards under the classic rules. It is `unexploitable`, with the other starts too.
version: 2  # whose defaults made the network that ships
boards: {3x3: 34, 2x3: 7, 3x2: 7, 2x2: 1}
teacher: solver
steps: 380_000
threads: 1
starts: {border_share: 0.1}
best_response: {rounds: 20}
report: {games: 0}
checkpoints: {seconds: 120, keep: 8}
