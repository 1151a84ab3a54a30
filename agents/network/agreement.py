"""Whether the kernels may stand in for `Network.layers`, which anyone may edit, hook or prune."""

import copy
import warnings
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import torch
from torch import Tensor, nn

from doublecross.agents.network.fused import run_fused
from doublecross.agents.network.inputs import to_tensors
from doublecross.agents.network.kernels import parameter_shapes
from doublecross.agents.network.simd import LANES
from doublecross.envs.board import make_board
from doublecross.envs.features import encode
from doublecross.envs.rules import Positions

_HOOKS = ("_forward_hooks", "_forward_pre_hooks", "_backward_hooks", "_backward_pre_hooks")
_TRIAL_POSITIONS = 24
# Rounding can put a ReLU on the other side of zero, which moves a gradient far more than an output.
_OUTPUT_ERROR, _GRADIENT_ERROR = 1e-4, 0.05
# For each network and mode: its signature at the last check, and the verdict.
_checked = WeakKeyDictionary[nn.Module, dict[tuple[bool, bool], tuple[list[Any], list[int]]]]()


def kernel_parameters(network: Any) -> list[Tensor]:
    """Return the parameters in the kernels' order, or none if torch must run the layers."""
    signature, parameters = _signature(network)
    verdicts, mode = _checked.setdefault(network, {}), (network.training, torch.is_grad_enabled())
    if mode not in verdicts or verdicts[mode][0] != signature:
        places = {id(parameter): k for k, parameter in enumerate(parameters)}
        verdicts[mode] = signature, [places[id(parameter)] for parameter in _check(network)]
    return [parameters[k] for k in verdicts[mode][1]]


def _signature(network: Any) -> tuple[list[Any], list[Tensor]]:
    """Return what changes with a hook, pruning, another layer or device; and the parameters."""
    facts: list[Any] = [type(network).layers, vars(network).get("layers")]
    parameters = []
    waiting = [network]
    while waiting:
        inner = vars(layer := waiting.pop())
        facts += type(layer).forward, _is_hooked(inner)
        for name, tensor in inner["_parameters"].items():
            if tensor is not None:
                facts += name, tensor.shape, tensor.dtype, tensor.is_cpu, tensor.is_contiguous()
                parameters.append(tensor)
        waiting += [child for child in inner["_modules"].values() if child is not None]
    return facts, parameters


def _is_hooked(attributes: dict[str, Any]) -> bool:
    return "forward" in attributes or any(map(attributes.get, _HOOKS))


def _is_plain(weights: Tensor) -> bool:
    return (weights.is_cpu or weights.is_cuda) and weights.dtype == torch.float32


def _check(network: Any) -> list[Tensor]:
    named = dict(network.named_parameters())
    aligned = network.shape["width"] % LANES == network.shape["hidden"] % LANES == 0
    if not (aligned and all(map(_is_plain, named.values()))):
        return []
    wanted = parameter_shapes(**network.shape)
    fitting = {name: x.shape for name, x in named.items() if x.is_contiguous()}
    if "layers" in vars(network) or any(_is_hooked(vars(x)) for x in network.modules()):
        reason = "It has hooks"
    elif any(fitting.get(name) != shape for name, shape in wanted.items()):
        reason = "Its weights are not those that the kernels know"
    elif not _agrees(network, list(wanted), learning=torch.is_grad_enabled()):
        reason = "Its layers give other answers than the kernels do"
    else:
        return [named[name] for name in wanted]
    name = type(network).__name__
    warnings.warn(f"{name} runs in torch, which is slower. {reason}.", stacklevel=1)
    return []


def _agrees(network: Any, names: list[str], learning: bool) -> bool:
    """Compare the two on a batch. The weights are random, since a new layer's may be zeros."""
    rng, board = np.random.default_rng(0), make_board("5x5")
    fullness = np.linspace(0, 0.8, _TRIAL_POSITIONS)[:, None]
    drawn = (rng.random((_TRIAL_POSITIONS, board.line_count)) < fullness).astype(np.int8)
    features = encode(board, Positions(drawn, rng.integers(-3, 4, _TRIAL_POSITIONS)))

    def noise(like: Tensor) -> Tensor:
        return torch.from_numpy(rng.standard_normal(like.shape, np.float32))

    def close(ours: Tensor, theirs: Tensor, error: float) -> bool:
        return ours.shape == theirs.shape and bool((ours - theirs).norm() <= error * theirs.norm())

    # In training, a new layer may draw random numbers, and the run's must not depend on this check.
    with torch.inference_mode(False), torch.random.fork_rng([], enabled=network.training):
        x, trial = to_tensors(features, "cpu"), copy.deepcopy(network).cpu().requires_grad_()
        for weights in trial.parameters():
            weights.data = noise(weights) / max(1, weights.shape[-1:].numel()) ** 0.5
        parameters = [trial.get_parameter(name) for name in names]
        with torch.set_grad_enabled(learning):
            both = run_fused(trial, x, parameters), trial.layers(x)
            ours, theirs = ([logits[x.mask], *rest] for logits, *rest in both)
        if not all(close(*pair, _OUTPUT_ERROR) for pair in zip(ours, theirs, strict=True)):
            return False
        if not learning:
            return True
        if not all(y.requires_grad for y in theirs):
            return False
        pulls, everything = list(map(noise, ours)), list(trial.parameters())
        gradients = (
            torch.autograd.grad(side, everything, pulls, materialize_grads=True)
            for side in (ours, theirs)
        )
        return all(close(a, b, _GRADIENT_ERROR) for a, b in zip(*gradients, strict=True))
