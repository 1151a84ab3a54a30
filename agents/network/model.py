"""The policy and value network: message passing between strings and their junctions."""

import contextlib
from collections.abc import Iterator, Mapping
from contextvars import ContextVar
from typing import Any, cast

import torch
from pydantic import Field
from torch import Tensor, nn
from torch.nn.functional import layer_norm, relu

from doublecross.agents.network.agreement import kernel_parameters
from doublecross.agents.network.cycles import LONGEST, count_cycles
from doublecross.agents.network.fused import run_fused
from doublecross.agents.network.kernels import SCALE
from doublecross.agents.network.migrations import supply_margin
from doublecross.agents.network.outputs import MASKED, Outputs, Prediction, as_outputs
from doublecross.core.settings import Section
from doublecross.envs.features import ROLES, SUMMARY, TOKENS, Features


class Shape(Section):
    """The size of the built-in network, and of a subclass that does not choose its own."""

    width: int = Field(32, ge=4, le=1024)
    """The size of the vector for each string. Multiples of 16, here and for `hidden`, run in faster
    kernels on a CPU.
    """
    rounds: int = Field(3, ge=1, le=32)
    """How many times messages are passed between strings and junctions."""
    hidden: int = Field(128, ge=4, le=4096)
    """The size of the vector for the whole position."""
    cycles: bool = True
    """Whether the network is told of the cycles of up to four strings that each string lies on.
    Message passing cannot find these by itself.
    """


_default_shape = ContextVar("shape", default=Shape())  # noqa: B039 (it is frozen)


@contextlib.contextmanager
def default_shape(shape: Shape) -> Iterator[None]:
    """Within this, a new `Network` takes from `shape` whatever its constructor is not given."""
    token = _default_shape.set(shape)
    try:
        yield
    finally:
        _default_shape.reset(token)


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
    An argument that is left out comes from the run's `network` keys, or else from their defaults.
    """

    def __init__(
        self,
        width: int | None = None,
        rounds: int | None = None,
        hidden: int | None = None,
        cycles: bool | None = None,
    ) -> None:
        super().__init__()
        usual = _default_shape.get()
        width, rounds, hidden = width or usual.width, rounds or usual.rounds, hidden or usual.hidden
        cycles = usual.cycles if cycles is None else cycles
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

    def forward(self, x: Features[Tensor]) -> Prediction[Tensor]:
        return Prediction.of(self.heads(x))

    def heads(self, x: Features[Tensor]) -> Outputs[Tensor]:
        """Return the margins too, and any further outputs."""
        parameters = kernel_parameters(self) if isinstance(x, _Encoded) else None
        logits, values, margins, strings, whole = (
            run_fused(self, x, parameters) if parameters else self.layers(x)
        )
        further = self.further_outputs(x, strings, whole)
        return Outputs(logits, values, margins).with_further(further)

    def further_outputs(
        self, x: Features[Tensor], strings: Tensor, whole: Tensor
    ) -> Mapping[str, Tensor]:
        """Override this to add heads. Return their outputs [N, ...] by name.

        Args:
            x: The inputs. `x.games` has each string's position, and `x.slots` each line's string.
            strings: [S, width] the last vector of each string.
            whole: [N, hidden] the vector of each position.
        """
        return {}

    def layers(self, x: Features[Tensor]) -> tuple[Tensor, ...]:
        """Return the masked logits, the values, the margins, and the vectors that they come from.

        Kernels or CUDA graphs stand in for this method, but only if the kernels agree with it.
        """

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
        logits = logits.view_as(x.slots).masked_fill(~x.mask, MASKED)
        return logits, self.value(whole)[:, 0], self.margin(whole)[:, 0], strings, whole


class _Encoded(Features[Tensor]):
    """Features as we made them. The kernels check nothing, so they are given no others."""

    def _replace(self, **changes: Any) -> Any:
        return Features(*self)._replace(**changes)


def evaluate(network: nn.Module, x: Any) -> Outputs[Tensor]:
    """Run any network on its inputs, and mask its logits."""
    encoded = isinstance(x, Features) and not torch.compiler.is_compiling()
    outputs = as_outputs(network(_Encoded(*x) if encoded else x))
    logits = outputs.logits.masked_fill(~x.mask, MASKED)
    return Outputs(logits, *outputs[1:]).with_further(vars(outputs))


def shape_of(network: nn.Module) -> Shape | None:
    """Return the shape of a `Network`, or of the first one within a module."""
    ours = (each for each in network.modules() if isinstance(each, Network))
    return next((Shape(**each.shape) for each in ours), None)
