"""The update: gradient descent on an algorithm's loss, and on the solver's supervision."""

import copy
import math
from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from doublecross.agents.network import Outputs
from doublecross.core.errors import DivergedError, InputError
from doublecross.core.ranks import Ranks
from doublecross.envs.board import Board
from doublecross.train.algorithms.base import Algorithm, Metrics
from doublecross.train.algorithms.muon import Muon
from doublecross.train.config.keys import TrainConfig
from doublecross.train.config.sections import OptimConfig
from doublecross.train.data.batch import Batch
from doublecross.train.data.minibatch import Decisions, minibatches

Supervision = Callable[[Algorithm, Outputs[Tensor], Decisions], tuple[Tensor, Metrics]]
_NARROW = 8  # a matrix no wider than this is a head, not a hidden layer
# The momentum of a unit that has stopped firing would decay to denormal numbers, which make an
# update several times slower on Intel's processors. This much gradient keeps it clear of them.
_TRICKLE = 1e-14
_SETTLING = 8  # updates
_PER_ROUND = 0.75  # each round against the best response starts at this share of the last's rates


def rate_factor(progress: float, config: TrainConfig, updates: int = 0) -> float:
    """What multiplies the learning rates, by `optim.schedule`.

    With rounds against a best response it falls to zero in each, so that the next best response
    meets settled weights, and finds no errors that are only the last steps' noise.
    """
    if not (rounds := config.best_response.rounds):
        by_root = math.sqrt(_SETTLING / (_SETTLING + updates))
        factors = {"sqrt": by_root, "constant": 1, "decay": min(1, 2 * (1 - progress))}
        return factors[config.optim.schedule]
    done, within = divmod(progress * rounds, 1)
    return float(_PER_ROUND**done * (1 - within))


def make_optimisers(network: nn.Module, optim: OptimConfig) -> list[torch.optim.Optimizer]:
    """Return Muon for the hidden matrices, and Adam for the rest."""
    linear = {id(m.weight) for m in network.modules() if isinstance(m, nn.Linear)}

    def for_muon(parameter: Tensor) -> bool:
        return optim.muon_rate > 0 and id(parameter) in linear and min(parameter.shape) > _NARROW

    parameters = [p for p in network.parameters() if p.requires_grad]
    optimisers: list[torch.optim.Optimizer] = []
    if others := [p for p in parameters if not for_muon(p)]:
        optimisers.append(torch.optim.Adam(others, optim.learning_rate, eps=1e-6, fused=True))
    if matrices := [p for p in parameters if for_muon(p)]:
        optimisers.append(Muon(matrices, optim.muon_rate, optim.weight_decay))
    return optimisers


@torch.no_grad()
def blend(target: nn.Module, source: nn.Module, share: float) -> None:
    """Move a copy of a network so far toward it. Counters are copied whole."""
    pairs = ([*each.parameters(), *each.buffers()] for each in (target, source))
    for old, new in zip(*pairs, strict=True):
        old.lerp_(new, share) if share < 1 and old.is_floating_point() else old.copy_(new)


def _listed(given: Any) -> list[torch.optim.Optimizer]:
    listed = list(given) if isinstance(given, list | tuple) else [] if given is None else [given]
    if not all(isinstance(each, torch.optim.Optimizer) for each in listed):
        raise InputError("An algorithm's optimisers must return a list of torch's optimisers.")
    return listed


class Learner:
    """A network, its optimisers, and the average of its weights."""

    def __init__(
        self,
        config: TrainConfig,
        algorithm: Algorithm,
        network: nn.Module,
        ranks: Ranks,
        supervision: Supervision | None,
    ) -> None:
        self.config = config
        self.algorithm = algorithm
        self.network = network
        self.ranks = ranks
        self.supervision = supervision
        self.averaged = copy.deepcopy(network) if config.optim.average else network
        self.optimisers = _listed(algorithm.optimisers(network)) or make_optimisers(
            network, config.optim
        )
        groups = [group for optimiser in self.optimisers for group in optimiser.param_groups]
        self._rates = [group["lr"] for group in groups]
        moved = (p for group in groups for p in group["params"])
        self.parameters = [
            p for p in dict.fromkeys([*network.parameters(), *moved]) if p.requires_grad
        ]
        sizes = [parameter.numel() for parameter in self.parameters]
        self._flat_gradient = self.parameters[0].new_zeros(sum(sizes))
        self._gradients = [*map(Tensor.view_as, self._flat_gradient.split(sizes), self.parameters)]

    def update(
        self, batches: Mapping[Board, Batch], progress: float, rng: np.random.Generator
    ) -> dict[str, float]:
        """Learn from each board's batch, `progress` of the way through. Return the metrics."""
        optim = self.config.optim
        decay = rate_factor(progress, self.config, self.algorithm.updates)
        groups = (group for optimiser in self.optimisers for group in optimiser.param_groups)
        for group, rate in zip(groups, self._rates, strict=True):
            group["lr"] = decay * rate
        # Every rank takes the same number of steps, however many rows it has.
        count = max(self.ranks.gather(sum(map(len, batches.values())))) // optim.minibatch
        dealt = minibatches(batches, max(1, count), rng, self.network)

        # Nothing in this loop reads a number back, which would make a GPU wait.
        self.network.train()
        history = defaultdict(list)
        for _ in range(optim.epochs):
            for which in rng.permutation(len(dealt)):
                for name, value in self._step(dealt[which], progress).items():
                    history[name].append(value)
        self.network.eval().zero_grad()
        for buffer in self.network.buffers():  # such as BatchNorm's, which no gradient moves
            if buffer.is_floating_point():
                self.ranks.average(buffer)

        means = {f"losses/{name}": torch.stack(x).mean().item() for name, x in history.items()}
        if not np.isfinite(means["losses/gradient_norm"]):
            raise DivergedError("The loss is NaN or infinite")
        if not nn.utils.parameters_to_vector(self.parameters).isfinite().all():
            raise DivergedError("A weight is NaN or infinite")
        return means | {"charts/learning_rate": decay * self._rates[0]}

    def average(self, updates: int) -> None:
        """Take in the weights after so many earlier updates. The older ones fade as a power of age.

        So the average at any time does not depend on how long the run is going to be.
        """
        if self.averaged is not self.network:
            blend(self.averaged, self.network, 1 / (1 + self.config.optim.average * updates))

    def loss(self, rows: Decisions, progress: float) -> tuple[Tensor, Metrics]:
        """Return the loss on a minibatch, and its metrics. One pass of the network serves all."""
        outputs = rows.evaluate(self.network)
        if len(own := rows.chosen(outputs)):
            loss, metrics = self.algorithm.loss(self.network, own, progress)
        else:
            loss, metrics = 0 * outputs.values.sum(), {}
        if self.supervision:
            supervised, more = self.supervision(self.algorithm, outputs, rows)
            return loss + supervised, metrics | more
        return loss, metrics

    def _step(self, rows: Decisions, progress: float) -> dict[str, Tensor]:
        loss, metrics = self.loss(rows, progress)
        metrics = metrics | {"gradient_norm": self._descend(loss)}
        return {name: torch.as_tensor(value).detach().float() for name, value in metrics.items()}

    def _descend(self, loss: Tensor) -> Tensor:
        """Take one step down the gradient averaged over the ranks, and return its norm."""
        gradients = torch.autograd.grad(loss, self.parameters, materialize_grads=True)
        torch._foreach_copy_(self._gradients, gradients)
        flat = self._flat_gradient
        # `0 * loss` carries a NaN through the all-reduce, so that every rank stops.
        flat += 0 * loss.detach() + _TRICKLE
        self.ranks.average(flat)
        norm: Tensor = flat.norm()
        flat *= (self.config.optim.max_gradient / (norm + 1e-9)).clamp(max=1)
        for parameter, gradient in zip(self.parameters, self._gradients, strict=True):
            parameter.grad = gradient
        for optimiser in self.optimisers:
            optimiser.step()
        return norm

    def state(self) -> list[Any]:
        return [optimiser.state_dict()["state"] for optimiser in self.optimisers]

    def restore(self, states: list[Any]) -> None:
        for optimiser, state in zip(self.optimisers, states, strict=True):
            optimiser.load_state_dict(optimiser.state_dict() | {"state": state})
