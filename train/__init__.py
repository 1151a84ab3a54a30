"""Training by self-play, and the export of its checkpoints as tiers."""

from doublecross.train.algorithms import PPO, Algorithm, AlphaZero
from doublecross.train.config import TrainConfig, load_config
from doublecross.train.exploiter import train_exploiter
from doublecross.train.loop import train
from doublecross.train.minibatch import Decisions
from doublecross.train.replay import Replay
from doublecross.train.run import Status, Update
from doublecross.train.selfplay import Trajectory
from doublecross.train.tiers import export

__all__ = [
    "PPO",
    "Algorithm",
    "AlphaZero",
    "Decisions",
    "Replay",
    "Status",
    "TrainConfig",
    "Trajectory",
    "Update",
    "export",
    "load_config",
    "train",
    "train_exploiter",
]
