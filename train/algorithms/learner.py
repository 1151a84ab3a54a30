"""The update: an algorithm's loss for the policy, the teacher's, and those of the two values."""

import functools
from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from doublecross.agents.network import MASKED, evaluate, inputs_for
from doublecross.core.ranks import Ranks
from doublecross.envs.board import Board
from doublecross.train.algorithms.muon import Muon
from doublecross.train.algorithms.protocol import Algorithm, Figures, mean
from doublecross.train.config import TrainConfig
from doublecross.train.data import Batch, Minibatch, minibatches
from doublecross.train.data.teacher import LEAST, MOST
from doublecross.train.errors import DivergedError

_NARROW = 8  # a matrix no wider than this is a head, not a hidden layer


class Learner:
    """A network and its optimisers: Muon for the hidden matrices, Adam for the rest."""

    def __init__(
        self, config: TrainConfig, algorithm: Algorithm, network: nn.Module, ranks: Ranks
    ) -> None:
        self.config = config
        self.algorithm = algorithm
        self.network = network
        self.ranks = ranks
        self._encoder = functools.partial(inputs_for, network)
        self.parameters = [p for p in network.parameters() if p.requires_grad]
        self.device = self.parameters[0].device
        ppo = config.ppo
        linear = {id(m.weight) for m in network.modules() if isinstance(m, nn.Linear)}

        def for_muon(parameter: Tensor) -> bool:
            return ppo.muon_rate > 0 and id(parameter) in linear and min(parameter.shape) > _NARROW

        matrices = [parameter for parameter in self.parameters if for_muon(parameter)]
        others = [parameter for parameter in self.parameters if not for_muon(parameter)]
        self.optimisers: list[torch.optim.Optimizer] = []
        if others:
            self.optimisers.append(
                torch.optim.Adam(others, ppo.learning_rate, eps=1e-6, fused=True)
            )
        if matrices:
            self.optimisers.append(Muon(matrices, ppo.muon_rate, ppo.weight_decay))

    def update(
        self, batches: Mapping[Board, Batch], progress: float, rng: np.random.Generator
    ) -> dict[str, float]:
        """Learn from each board's batch, `progress` of the way through. Return the diagnostics."""
        ppo = self.config.ppo
        decay = min(1, 2 * (1 - progress))  # level for half the run, then down to zero
        for optimiser in self.optimisers:
            optimiser.param_groups[0]["lr"] = decay * optimiser.defaults["lr"]
        # Every rank takes the same number of steps, however many rows it has.
        count = max(self.ranks.gather(sum(map(len, batches.values())))) // ppo.minibatch
        hands = minibatches(batches, max(1, count), rng, self.device, self._encoder)

        # Nothing in this loop reads a number back, which would make a GPU wait.
        self.network.train()
        history = []
        for _ in range(ppo.epochs):
            for hand in rng.permutation(len(hands)):
                loss, figures = self.loss(hands[hand], progress)
                figures["gradient_norm"] = self._descend(loss)
                history.append(torch.stack(list(figures.values())).detach())
        self.network.eval()

        means = dict(zip(figures, torch.stack(history).mean(0).tolist(), strict=True))
        DivergedError.unless_finite("The loss", means["gradient_norm"])
        weights = nn.utils.parameters_to_vector(self.parameters).detach()
        DivergedError.unless_finite("A weight", weights.cpu().numpy())
        report = {f"losses/{name}": value for name, value in means.items()}
        return report | _fit(batches) | {"charts/learning_rate": decay * ppo.learning_rate}

    def loss(self, rows: Minibatch, progress: float) -> tuple[Tensor, Figures]:
        """Return the loss on a minibatch, and its parts."""
        config = self.config
        logits, values, margins = evaluate(self.network, rows.features)
        log_probs = logits.log_softmax(1)
        loss, figures = self.algorithm.policy_loss(log_probs, rows, progress)

        # Any sound line will do, but asking for each of the best teaches more from one position.
        on_any = log_probs.masked_fill(~rows.sound, MASKED).logsumexp(1) * rows.best.any(1)
        on_each = (log_probs * rows.best).sum(1) / rows.best.sum(1).clamp(min=1)
        in_bounds = margins.detach().clamp(rows.margins[:, LEAST], rows.margins[:, MOST])
        judged = rows.own | rows.solved
        figures["teacher_loss"] = -(on_any + on_each / 2).mean()
        figures["value_loss"] = mean((values - rows.returns) ** 2, judged)
        figures["margin_loss"] = mean((margins - in_bounds) ** 2, judged)
        loss = (
            loss
            + config.solver.teacher_weight * figures["teacher_loss"]
            + config.ppo.value_weight * figures["value_loss"]
            + config.ppo.margin_weight * figures["margin_loss"]
        )
        return loss, figures

    def _descend(self, loss: Tensor) -> Tensor:
        """Take one step down the gradient averaged over the ranks, and return its norm."""
        gradients = torch.autograd.grad(loss, self.parameters, materialize_grads=True)
        flat = torch.cat([gradient.flatten() for gradient in gradients])
        flat += 0 * loss.detach()  # so that one rank's NaN loss stops them all
        self.ranks.average(flat)
        norm: Tensor = flat.norm()
        flat *= (self.config.ppo.max_gradient / (norm + 1e-9)).clamp(max=1)
        parts = flat.split([p.numel() for p in self.parameters])
        for parameter, gradient in zip(self.parameters, parts, strict=True):
            parameter.grad = gradient.view_as(parameter)
        for optimiser in self.optimisers:
            optimiser.step()
        self.network.zero_grad()
        return norm

    def state(self) -> list[Any]:
        return [optimiser.state_dict()["state"] for optimiser in self.optimisers]

    def restore(self, states: list[Any]) -> None:
        for optimiser, state in zip(self.optimisers, states, strict=True):
            numbered = {int(number): slots for number, slots in state.items()}
            optimiser.load_state_dict(optimiser.state_dict() | {"state": numbered})


def _fit(batches: Mapping[Board, Batch]) -> dict[str, float]:
    """How much of the returns' variance the values explained, on the main board and by board."""
    shares = {}
    for board, batch in batches.items():
        if batch.own.any():
            returns = batch.returns[batch.own]
            unexplained = (returns - batch.values[batch.own]).var() / (returns.var() + 1e-8)
            shares[board] = float(1 - unexplained)
    main = next(iter(batches))
    figures = {"losses/explained_variance": shares[main]} if main in shares else {}
    if len(batches) > 1:
        figures |= {f"explained_variance_by_board/{b.name}": share for b, share in shares.items()}
    return figures
