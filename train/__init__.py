"""PPO self-play, and the export of its checkpoints as tiers."""

from doublecross.train.config import TrainConfig, load_config
from doublecross.train.loop import Status, train
from doublecross.train.tiers import export

__all__ = ["Status", "TrainConfig", "export", "load_config", "train"]
