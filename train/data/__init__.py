"""What a run learns from: self-play, and the solver's lessons."""

from doublecross.train.data.batch import Batch
from doublecross.train.data.minibatch import Minibatch, minibatches
from doublecross.train.data.replay import Replay
from doublecross.train.data.rollout import Look
from doublecross.train.data.selfplay import SelfPlay

__all__ = ["Batch", "Look", "Minibatch", "Replay", "SelfPlay", "minibatches"]
