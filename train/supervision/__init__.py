"""What the solver adds to any algorithm: labels, and positions of several kinds to label."""

from doublecross.train.supervision.loss import supervised_loss
from doublecross.train.supervision.searching_exploiter import SearchingExploiter
from doublecross.train.supervision.supervisor import Supervisor
from doublecross.train.supervision.weaknesses import Weaknesses

__all__ = ["SearchingExploiter", "Supervisor", "Weaknesses", "supervised_loss"]
