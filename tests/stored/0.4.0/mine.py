"""A user's classes, as they were when release 0.4.0 trained with them."""

from doublecross.agents.network import Network
from doublecross.train import AlphaZero


class Search(AlphaZero):
    pass


class Net(Network):
    def __init__(self):
        super().__init__(width=8, hidden=8)
