# In a run this short, playing every game out teaches faster than cutting it off.
board: 5x5
seed: 0
minutes: 3.5
solver: {cutoff_share: 0}
