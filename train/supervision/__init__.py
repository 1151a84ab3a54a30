"""What the solver adds to any algorithm: labels, scripted positions and hard examples."""

from doublecross.train.supervision.loss import supervised_loss
from doublecross.train.supervision.supervisor import Supervisor

__all__ = ["Supervisor", "supervised_loss"]
