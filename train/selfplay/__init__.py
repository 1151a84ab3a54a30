"""Games, their starts and their opponents, recorded as plain trajectories."""

from doublecross.train.selfplay.games import SelfPlay
from doublecross.train.selfplay.trajectory import Labels, Trajectory, estimate

__all__ = ["Labels", "SelfPlay", "Trajectory", "estimate"]
