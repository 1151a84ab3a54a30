"""Training by self-play, and the export of its checkpoints as tiers."""

from doublecross.train.algorithms.alphazero import AlphaZero
from doublecross.train.algorithms.base import Algorithm
from doublecross.train.algorithms.ppo import PPO
from doublecross.train.config.keys import TrainConfig
from doublecross.train.config.loading import load_config
from doublecross.train.data.minibatch import Decisions
from doublecross.train.data.replay import Replay
from doublecross.train.exploiter import train_exploiter
from doublecross.train.loop import train
from doublecross.train.run.evaluation import periodic_figures
from doublecross.train.run.status import Status, Update
from doublecross.train.selfplay.endings import Ending
from doublecross.train.selfplay.trajectory import Trajectory
from doublecross.train.tiers.write import export

__all__ = [
    "PPO",
    "Algorithm",
    "AlphaZero",
    "Decisions",
    "Ending",
    "Replay",
    "Status",
    "TrainConfig",
    "Trajectory",
    "Update",
    "export",
    "load_config",
    "periodic_figures",
    "train",
    "train_exploiter",
]
