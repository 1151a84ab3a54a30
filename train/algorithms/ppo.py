"""The update: masked PPO, plus the solver's best lines as a target where it knows them."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from doublecross.agents.network import MASKED, evaluate
from doublecross.core.ranks import Ranks
from doublecross.core.types import Array
from doublecross.envs.features import encode
from doublecross.envs.rules import Positions
from doublecross.train.algorithms.muon import Muon
from doublecross.train.config import TrainConfig
from doublecross.train.data import Batch
from doublecross.train.errors import DivergedError

_NARROW = 8  # a matrix no wider than this is a head, not a hidden layer


class Learner:
    """A network and its optimisers: Muon for the hidden matrices, Adam for the rest."""

    def __init__(self, config: TrainConfig, network: nn.Module, ranks: Ranks) -> None:
        self.config = config
        self.network = network
        self.ranks = ranks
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

    def update(self, batch: Batch, progress: float, rng: np.random.Generator) -> dict[str, float]:
        """Learn from a batch, `progress` of the way through the run. Return the diagnostics."""
        ppo = self.config.ppo
        played = batch.decisions
        decay = min(1, 2 * (1 - progress))  # level for half the run, then down to zero
        for optimiser in self.optimisers:
            optimiser.param_groups[0]["lr"] = decay * optimiser.defaults["lr"]
        bonus = ppo.entropy + progress * (ppo.final_entropy - ppo.entropy)

        self.network.train()
        drills = np.arange(len(batch.lines)) >= played
        history = []
        useful = np.flatnonzero(batch.own | batch.best.any(1) | drills)
        # Every rank takes the same number of steps, however many rows it has.
        steps = max(1, max(self.ranks.gather(len(batch.lines))) // ppo.minibatch)
        for _ in range(ppo.epochs):
            for rows in np.array_split(rng.permutation(useful), steps):
                loss, figures = self.loss(batch, rows if len(rows) else np.array([0]), bonus)
                history.append(figures | {"gradient_norm": self._descend(loss)})
        self.network.eval()
        weights = (parameter.detach().cpu().numpy() for parameter in self.parameters)
        DivergedError.unless_finite("A weight", *weights)

        report = {f"losses/{k}": float(np.mean([row[k] for row in history])) for k in history[0]}
        returns = batch.returns[:played]
        unexplained = (returns - batch.values[:played]).var() / (returns.var() + 1e-8)
        report["losses/explained_variance"] = float(1 - unexplained)
        report["charts/learning_rate"] = decay * ppo.learning_rate
        return report

    def loss(self, batch: Batch, rows: Array, entropy: float) -> tuple[Tensor, dict[str, float]]:
        """Return the loss on some rows of a batch, and its parts."""
        config = self.config
        clip = config.ppo.clip
        positions = Positions(batch.drawn[rows], batch.lead[rows])
        features = encode(config.variant, positions, batch.mask[rows])
        logits, values = evaluate(self.network, features, self.device)

        def take(*columns: Array) -> list[Tensor]:
            return [torch.from_numpy(column[rows]).to(self.device) for column in columns]

        lines, old, own = take(batch.lines, batch.log_probs, batch.own)
        gains, returns = take(batch.advantages, batch.returns)
        best, sound = take(batch.best, batch.best if batch.sound is None else batch.sound)
        drills = torch.from_numpy(rows >= batch.decisions).to(self.device)

        def mean(x: Tensor, where: Tensor = own) -> Tensor:
            return (x * where).sum() / where.sum().clamp(min=1)

        log_probs = logits.log_softmax(1)
        log_ratio = (log_probs.gather(1, lines[:, None])[:, 0] - old) * own
        ratio = log_ratio.exp()
        gains = gains - mean(gains)
        gains = gains / (mean(gains**2).sqrt() + 1e-6) * ~best.any(1)  # the teacher knows better
        # Any sound line will do, but asking for each of the best teaches more from one position.
        on_any = log_probs.masked_fill(~sound, MASKED).logsumexp(1) * best.any(1)
        on_each = (log_probs * best).sum(1) / best.sum(1).clamp(min=1)
        parts = {
            "policy_loss": -mean(torch.min(ratio * gains, ratio.clamp(1 - clip, 1 + clip) * gains)),
            "value_loss": mean((values - returns) ** 2, own | drills),
            "entropy": -mean((log_probs.exp() * log_probs).sum(1)),
            "teacher_loss": -(on_any + on_each / 2).mean(),
            "approx_kl": mean(ratio - 1 - log_ratio),
            "clipfrac": mean(((ratio - 1).abs() > clip).float()),
        }
        loss = (
            parts["policy_loss"]
            + config.ppo.value_weight * parts["value_loss"]
            - entropy * parts["entropy"]
            + config.solver.teacher_weight * parts["teacher_loss"]
        )
        return loss, {name: part.item() for name, part in parts.items()}

    def _descend(self, loss: Tensor) -> float:
        """Take one step down the gradient averaged over the ranks, and return its norm."""
        gradients = torch.autograd.grad(loss, self.parameters, materialize_grads=True)
        flat = torch.cat([gradient.flatten() for gradient in gradients])
        flat += 0 * loss.detach()  # so that one rank's NaN loss stops them all
        self.ranks.average(flat)
        norm = float(flat.norm())
        DivergedError.unless_finite("The loss", norm)
        flat *= min(1, self.config.ppo.max_gradient / (norm + 1e-9))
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
