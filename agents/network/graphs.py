"""Running `Network.layers` and its gradient on a GPU, each as one CUDA graph.

Otherwise the GPU would spend its time on being handed hundreds of small operations. A graph has
fixed shapes, so a batch is padded with a game that holds all the spare strings.
"""

import copy
from collections.abc import Callable, Sequence
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import torch
from torch import Tensor, nn

from doublecross.envs.features import Features

T = TypeVar("T")
_ROOM = 1.25  # for larger batches, so that a run records few graphs


def record(work: Callable[[], T], stream: Any = None) -> tuple[Callable[[], None], T]:
    """Return what does the work again on the same memory, and the tensors that it will fill."""
    graph = torch.cuda.CUDAGraph()
    # Another thread may be playing games on the GPU meanwhile.
    with torch.cuda.graph(graph, stream=stream, capture_error_mode="thread_local"):
        result = work()
    return graph.replay, result


class _Recorded:
    """The two graphs of one network, for batches that fit within `x`."""

    def __init__(self, network: Any, parameters: Sequence[Tensor], x: Features[Tensor]) -> None:
        self.addresses = [parameter.data_ptr() for parameter in parameters]
        self.x, self.loaded = x, x
        # Autograd ties a weight to the stream that first used it, so a twin shares their memory.
        shared = [nn.Parameter(parameter.detach()) for parameter in parameters]
        twin = copy.deepcopy(network, dict(zip(map(id, parameters), shared, strict=True)))

        def gradient(outputs: Any, pulls: Any) -> Tensor:
            each = torch.autograd.grad(outputs, shared, pulls, retain_graph=True)
            return nn.utils.parameters_to_vector(map(Tensor.contiguous, each))

        (stream := torch.cuda.Stream()).wait_stream(torch.cuda.current_stream())
        with torch.enable_grad():
            with torch.cuda.stream(stream):  # libraries must set themselves up before a recording
                self.pulls = [*map(torch.zeros_like, trial := twin.layers(x))]
                gradient(trial, self.pulls)
            self._forward, self.outputs = record(lambda: twin.layers(x), stream)
            self._backward, self.flat = record(lambda: gradient(self.outputs, self.pulls), stream)

    def fits(self, x: Features[Tensor]) -> bool:
        sizes = (zip(a.shape, b.shape, strict=True) for a, b in zip(x, self.x, strict=True))
        return len(x.mask) < len(self.x.mask) and all(a <= b for pair in sizes for a, b in pair)

    def forward(self, x: Features[Tensor]) -> tuple[Tensor, ...]:
        if self.loaded is not x:
            self.x.games.fill_(len(self.x.mask) - 1)
            self.x.ends.zero_()
            _write(self.x, x)
            self._forward()
            self.loaded = x
        games, strings = len(x.mask), len(x.tokens)
        logits, values, margins, vectors, whole = self.outputs
        logits = _corner(logits, x.mask)
        return logits, values[:games], margins[:games], vectors[:strings], whole[:games]

    def backward(self, x: Features[Tensor], pulls: Sequence[Tensor]) -> Tensor:
        self.forward(x)  # in case a loss has run the network on another batch since
        torch._foreach_zero_(self.pulls)
        _write(self.pulls, pulls)
        self._backward()
        return self.flat.clone()


def _corner(padded: Tensor, like: Tensor) -> Tensor:
    return padded[tuple(map(slice, like.shape))]


def _write(padded: Sequence[Tensor], tensors: Sequence[Tensor]) -> None:
    for room, tensor in zip(padded, tensors, strict=True):
        _corner(room, tensor).copy_(tensor)


_recorded = WeakKeyDictionary[nn.Module, _Recorded]()


def by_graphs(network: nn.Module, x: Features[Tensor], parameters: Sequence[Tensor]) -> Any:
    """Return what `Network.layers` does, and the function for the parameters' flat gradient."""
    graphs = _recorded.get(network)
    if not (graphs and graphs.fits(x) and graphs.addresses == [p.data_ptr() for p in parameters]):
        rooms = []
        for new, old in zip(x, graphs.x if graphs else x, strict=True):
            shape = int(_ROOM * len(new)) + 1, *new.shape[1:]
            rooms.append(new.new_zeros([*map(max, shape, old.shape)]))
        graphs = _recorded[network] = _Recorded(network, parameters, Features(*rooms))
    x = Features(*x)  # a new object, since the weights may have moved since it was last loaded
    outputs = tuple(output.detach().clone() for output in graphs.forward(x))
    return outputs, lambda pulls: graphs.backward(x, pulls)
