"""The policy and value network: message passing between strings and their junctions."""

from collections.abc import Iterable, Mapping
from typing import Any, Generic, NamedTuple, TypeVar, cast

import torch
from torch import Tensor, nn
from torch.nn.functional import layer_norm, relu

from doublecross.agents.network.cycles import LONGEST, count_cycles
from doublecross.agents.network.fused import MASKED, anatomy, run_fused
from doublecross.agents.network.kernels import SCALE
from doublecross.agents.network.migrations import supply_margin
from doublecross.agents.network.simd import LANES
from doublecross.envs.features import ROLES, SUMMARY, TOKENS, Features

T = TypeVar("T")


class Outputs(NamedTuple, Generic[T]):
    """What a network says of N positions, for their movers."""

    logits: T  # [N, L]
    values: T  # [N] the result, from -1 for a loss to 1 for a win
    margins: T  # [N] the margin still to be made, as a share of the boxes left


def _add_rows(total: Tensor, where: Tensor, rows: Tensor) -> Tensor:
    # `index_add` would export as ScatterND, whose repeated indices ONNX runtimes may race on.
    return total.scatter_add(0, where[:, None].expand_as(rows), rows)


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

    def forward(self, strings: Tensor, ends: Tensor, junctions: Tensor) -> Tensor:
        a, b = ends.T.contiguous()
        heard = self.sides(junctions)
        heard = _add_rows(_add_rows(heard, a, strings), b, strings)
        # A product of two readings expresses "one or the other" directly, and parity is made of it.
        gate, signal = self.junction(layer_norm(heard, heard.shape[1:])).chunk(2, 1)
        reply = self.reply(gate * signal) * (junctions > 0)[:, None]
        mixed = self.string(strings) + reply.index_select(0, a) + reply.index_select(0, b)
        return cast(Tensor, strings + self.update(relu(mixed)))


class Network(nn.Module):
    """Maps `Features` to a logit for each line [N, L] and the mover's value [N].

    No weight depends on the board, and mirror images get mirrored answers by construction.
    """

    def __init__(
        self, width: int = 32, rounds: int = 4, hidden: int = 128, cycles: bool = False
    ) -> None:
        super().__init__()
        self.shape: dict[str, Any] = {"width": width, "rounds": rounds, "hidden": hidden}
        self.shape["cycles"] = cycles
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
        self.cycles = nn.Parameter(torch.randn(LONGEST, width) / 2) if cycles else None
        self.margin = nn.Linear(hidden, 1)  # last, since stored optimisers go by the order
        self.register_load_state_dict_pre_hook(supply_margin)  # type: ignore[no-untyped-call]
        fits = width % LANES == hidden % LANES == 0 and self.length.dtype == torch.float32
        # The kernels stand in for the layers only as long as those stay as they are now.
        self.fusable = anatomy(self)[0] if fits and self.length.is_cpu else None

    def forward(self, x: Features[Tensor]) -> tuple[Tensor, Tensor]:
        return self.heads(x)[:2]

    def heads(self, x: Features[Tensor]) -> Outputs[Tensor]:
        """Return the margins too."""

        def pool(strings: Tensor) -> Tensor:
            total = strings.new_zeros(x.summary.shape[0], strings.shape[1])
            return _add_rows(total, x.games, strings) * SCALE

        *early, last = self.rounds
        strings = self.token(x.tokens) + x.lengths[:, None] * SCALE * self.length
        if self.cycles is not None:
            cycles = count_cycles(x.ends, x.junctions.shape[0])
            strings = torch.addmm(strings, cycles, self.cycles)
        for step in early:
            strings = step(strings, x.ends, x.junctions)
        # The last round knows the whole position, so it can ask what each string does for it.
        context = relu(self.context(torch.cat([pool(strings), x.summary], 1)))
        strings = strings + self.broadcast(context).index_select(0, x.games)
        strings = last(strings, x.ends, x.junctions)

        whole = context + self.trunk(torch.cat([pool(strings), context], 1))
        asked = self.answer(strings) + self.question(whole).index_select(0, x.games)
        logits = self.policy(relu(asked)).flatten().gather(0, x.slots.flatten())
        return Outputs(logits.view_as(x.slots), self.value(whole)[:, 0], self.margin(whole)[:, 0])


def evaluate(network: nn.Module, x: Any) -> Outputs[Tensor]:
    """Run any network on its inputs, and mask its logits. Missing margins are 0."""
    if type(network) is not Network:
        return _masked(network(x), x.mask)

    def in_torch() -> Outputs[Tensor]:
        return _masked(network.heads(x), x.mask)

    facts, parameters = ([], []) if torch.compiler.is_exporting() else anatomy(network)
    return Outputs(*run_fused(x, parameters, in_torch)) if facts == network.fusable else in_torch()


class NamedOutputs(Outputs[Tensor]):
    """It unpacks as `Outputs` do, and has a network's further outputs as attributes."""


def named_outputs(returned: Any) -> tuple[list[Tensor], dict[str, Tensor]]:
    """Split a network's answer into its logits, values and any margins, and the rest by name."""
    if isinstance(returned, Mapping):
        named = dict(returned)
        return [named.pop(name) for name in Outputs._fields if name in named], named
    if not hasattr(returned, "_asdict"):
        *first, last = returned
        return (first, dict(last)) if isinstance(last, Mapping) else ([*first, last], {})
    logits, values, *more = returned
    named = {name: x for name, x in [*returned._asdict().items()][2:] if name != "margins"}
    third = more[0] if more and more[0].ndim == 1 else None
    margins = getattr(returned, "margins", third)
    return [logits, values, *([] if margins is None else [margins])], named


def with_names(outputs: Iterable[Tensor], named: Mapping[str, Tensor]) -> Outputs[Tensor]:
    found = NamedOutputs(*outputs)
    vars(found).update(named)
    return found


def _masked(returned: Any, mask: Tensor) -> Outputs[Tensor]:
    (logits, values, *more), named = named_outputs(returned)
    margins = more[0] if more else torch.zeros_like(values)
    outputs = Outputs(logits.masked_fill(~mask, MASKED), values, margins)
    return with_names(outputs, named) if named else outputs
