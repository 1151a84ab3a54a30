"""What surrounds the loop: the folder, resuming, ranks, signals, evaluation and callbacks."""

from doublecross.train.run.run import Run
from doublecross.train.run.setup import Setup, prepare
from doublecross.train.run.status import Callback, Status, Update

__all__ = ["Callback", "Run", "Setup", "Status", "Update", "prepare"]
