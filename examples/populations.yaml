# Naive self-play beside three ways to sample a pool of past selves. docs/populations.md has the sweep.
board: 2x3
steps: 200_000
plays: sampling
pool: {share: 0.8, size: 16, every: 6}
report: {steps: 25_000, games: 20, measures: [exploitability, exploitability_boxes]}
