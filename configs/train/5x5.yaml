# The defaults are this recipe.
board: 5x5
seed: 0
minutes: 4.5
