"""What a run learns from: self-play, and the solver's lessons."""

from doublecross.train.data.batch import Batch
from doublecross.train.data.selfplay import SelfPlay

__all__ = ["Batch", "SelfPlay"]
