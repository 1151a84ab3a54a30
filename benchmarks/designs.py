"""Our network with another layer after some of its rounds. Each suits counting in its own way."""

import torch
from torch import nn
from torch.nn.functional import layer_norm

from doublecross.agents.network import Network

AFTER = 1, 3  # the rounds, from 0, that such a layer follows


def summed(rows, games):
    """[N, W] the sum of each position's rows."""
    return rows.new_zeros(games[-1] + 1, rows.shape[1]).index_add(0, games, rows)


class Attention(nn.Module):
    """Every string of a position attends to all the others."""

    def __init__(self, width):
        super().__init__()
        self.read = nn.Linear(width, 3 * width)
        self.write = nn.Linear(width, width, bias=False)

    def forward(self, strings, games):
        counts = games.bincount()
        present = torch.arange(counts.max()) < counts[:, None]
        places = present.flatten().nonzero()[:, 0]
        read = self.read(strings)
        padded = read.new_zeros(present.numel(), read.shape[1]).index_copy_(0, places, read)
        queries, keys, values = padded.unflatten(0, present.shape).chunk(3, 2)
        scores = torch.baddbmm(
            -1e4 * ~present[:, None], queries, keys.mT, alpha=keys.shape[2] ** -0.5
        )
        return self.write((scores.softmax(2) @ values).flatten(0, 1).index_select(0, places))


class Parity(nn.Module):
    """Every string hears products of signs, one from each string. Such a product is a parity."""

    def __init__(self, width):
        super().__init__()
        self.read = nn.Linear(width, width)
        self.write = nn.Linear(width, width, bias=False)
        nn.init.constant_(self.read.bias, 2)  # a product of signs near 0 would have no gradient

    def forward(self, strings, games):
        signs = self.read(strings).tanh()
        odd = summed((signs < 0).float(), games) % 2
        products = (1 - 2 * odd) * summed((signs.abs() + 1e-6).log(), games).exp()
        return self.write(products).index_select(0, games)


class Sums(nn.Module):
    """Every string hears a function of the sum of all the strings, as it does in the last round."""

    def __init__(self, width):
        super().__init__()
        self.read = nn.Linear(width, 128)
        self.write = nn.Linear(128, width, bias=False)

    def forward(self, strings, games):
        return self.write(self.read(summed(strings, games) / 8).relu()).index_select(0, games)


class Extended(Network):
    """`layer` maps the strings [S, W], and the position [S] of each, to what is added to them."""

    def __init__(self, layer, width, rounds):
        super().__init__(width, rounds, cycles=True)
        self.layers = nn.ModuleList(layer(width) for _ in AFTER)
        for each in self.layers:
            nn.init.zeros_(each.write.weight)

    def forward(self, x):
        return self.heads(x, compiled=True)  # as fast as the plain network, so that times compare

    def pass_messages(self, step, strings, x, compiled):
        strings = super().pass_messages(step, strings, x, compiled)
        for number, layer in zip(AFTER, self.layers, strict=True):
            if step is self.rounds[number]:
                strings = strings + layer(layer_norm(strings, strings.shape[1:]), x.games)
        return strings
