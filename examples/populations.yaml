# Naive self-play beside three ways to sample past selves. docs/populations.md has the sweep.
# Games run from the empty board to the end, and the policy stays mixed, since that is what is judged.
version: 2  # with whose defaults it was tuned
board: 2x3
steps: 300_000
plays: sampling
network: {rounds: 3}
starts: {share: 0}
rollout: {resign_share: 0, box_reward: 0.5}
ppo: {entropy: 0.25, final_entropy: 0.25}
pool: {share: 0.8, size: 16, every: 8}
report: {steps: 37_500, games: 20, measures: [exploitability, exploitability_boxes]}
