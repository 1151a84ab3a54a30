"""The policy and value network: message passing between strings and their junctions."""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn.functional import layer_norm, relu

from doublecross.core.types import Array
from doublecross.envs.features import ROLES, SUMMARY, TOKENS, Features

# Finite, unlike minus infinity, so that entropy and gradients are too.
MASKED = -1e9


def _add_rows(total: Tensor, where: Tensor, rows: Tensor) -> Tensor:
    # `index_add` would export as ScatterND, whose repeated indices ONNX runtimes may race on.
    return total.scatter_add_(0, where[:, None].expand_as(rows), rows)


class Round(nn.Module):
    """Each junction hears from its strings, and each string from its junctions."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.sides = nn.Embedding(5, width)
        self.junction = nn.Linear(width, 2 * width)
        self.reply = nn.Linear(width, width, bias=False)
        self.string = nn.Linear(width, width)
        self.update = nn.Linear(width, width, bias=False)
        nn.init.normal_(self.sides.weight, std=0.3)
        self.update.weight.data *= 0.5

    def forward(self, strings: Tensor, a: Tensor, b: Tensor, junctions: Tensor) -> Tensor:
        heard = self.sides.weight.index_select(0, junctions)
        heard = _add_rows(_add_rows(heard, a, strings), b, strings)
        # A product of two readings expresses "one or the other" directly, and parity is made of it.
        gate, signal = self.junction(layer_norm(heard, heard.shape[1:])).chunk(2, 1)
        reply = self.reply(gate * signal) * (junctions > 0)[:, None]
        mixed = self.string(strings).add_(reply.index_select(0, a)).add_(reply.index_select(0, b))
        return torch.addmm(strings, mixed.relu_(), self.update.weight.T)


class Network(nn.Module):
    """Maps `Features` to a logit for each line [N, L] and the mover's value [N].

    No weight depends on the board, and mirror images get mirrored answers by construction.
    """

    def __init__(self, width: int = 32, rounds: int = 4, hidden: int = 128) -> None:
        super().__init__()
        self.shape = {"width": width, "rounds": rounds, "hidden": hidden}
        self.token = nn.Embedding(TOKENS, width)
        self.length = nn.Parameter(torch.zeros(width))
        self.rounds = nn.ModuleList(Round(width) for _ in range(rounds))
        self.context = nn.Linear(width + SUMMARY, hidden)
        self.broadcast = nn.Linear(hidden, width)
        self.trunk = nn.Sequential(
            nn.Linear(width + hidden, hidden), nn.ReLU(), nn.Linear(hidden, hidden), nn.ReLU()
        )
        self.question = nn.Linear(hidden, width)
        self.answer = nn.Linear(width, width)
        self.policy = nn.Linear(width, ROLES)
        self.value = nn.Linear(hidden, 1)
        nn.init.normal_(self.token.weight, std=0.5)
        self.policy.weight.data *= 0.1

    def forward(self, x: Features[Tensor]) -> tuple[Tensor, Tensor]:
        def pool(strings: Tensor) -> Tensor:
            total = strings.new_zeros(x.summary.shape[0], strings.shape[1])
            return _add_rows(total, x.games, strings) / 8

        a, b = x.ends[:, 0].contiguous(), x.ends[:, 1].contiguous()
        strings = self.token.weight.index_select(0, x.tokens) + x.lengths[:, None] / 8 * self.length
        *early, last = self.rounds
        for step in early:
            strings = step(strings, a, b, x.junctions)
        # The last round knows the whole position, so it can ask what each string does for it.
        context = relu(self.context(torch.cat([pool(strings), x.summary], 1)))
        strings = strings + self.broadcast(context).index_select(0, x.games)
        strings = last(strings, a, b, x.junctions)

        whole = context + self.trunk(torch.cat([pool(strings), context], 1))
        asked = self.answer(strings).add_(self.question(whole).index_select(0, x.games))
        logits = self.policy(asked.relu_()).flatten().gather(0, x.slots.flatten())
        return logits.view_as(x.slots), self.value(whole)[:, 0]


def evaluate(
    network: Callable[[Features[Tensor]], tuple[Tensor, Tensor]],
    features: Features[Array],
    device: torch.device | str = "cpu",
) -> tuple[Tensor, Tensor]:
    """Run any network on a batch, and mask its logits."""
    tensors = Features(*(torch.from_numpy(array).to(device) for array in features))
    logits, value = network(tensors)
    return logits.masked_fill(~tensors.mask, MASKED), value
