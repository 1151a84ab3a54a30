# A short run that plays every game out. 5x5-long makes a stronger player.
board: 5x5
seed: 0
minutes: 3.5
solver: {cutoff_share: 0}
