# With the solver's help. It takes under five minutes, start-up included.
board: 5x5
minutes: 4.6
teacher: solver
