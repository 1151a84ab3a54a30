"""Games, their starts and their opponents, recorded as plain trajectories."""
