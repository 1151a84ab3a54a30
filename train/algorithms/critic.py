"""The targets and the loss of the value and margin heads, which PPO and AlphaZero share."""

import numpy as np
from torch import Tensor
from torch.nn.functional import mse_loss

from doublecross.core.types import Array
from doublecross.train.algorithms.base import Algorithm, Metrics
from doublecross.train.data.minibatch import Decisions
from doublecross.train.selfplay.endings import Ending
from doublecross.train.selfplay.trajectory import Trajectory


def gae(
    rewards: Array, values: Array, discounts: Array, lam: float, exact: Array, own: Array
) -> Array:
    """[T, N] generalised advantages, each for the player who decided.

    `values` and `own` [T + 1, N] end with the positions at which the games then stood.

    `discounts` [T, N] are gamma times `Trajectory.next_signs`, so a value changes sign only when
    the mover changes. Where a value is `exact`, what happened afterwards is only noise, and the
    earlier decisions get none of it.

    The critic knows what a position is worth with the learner to move, and not with an opponent.
    So only `own` values count: a decision looks past the opponent's replies, and has no advantage
    if those are still to come.
    """
    advantages = np.zeros(rewards.shape, np.float32)
    lambdas = np.where(own, lam, 1).astype(discounts.dtype)
    next_advantages, waiting = np.zeros_like(advantages[0]), ~own[-1]
    for t in reversed(range(len(rewards))):
        waiting &= discounts[t] != 0
        td_errors = rewards[t] + discounts[t] * values[t + 1] - values[t]
        advantages[t] = (td_errors + lambdas[t + 1] * discounts[t] * next_advantages) * ~waiting
        next_advantages = advantages[t] * ~exact[t]
        waiting &= ~(own[t] | exact[t])
    return advantages


def returns_and_advantages(
    trajectory: Trajectory, values: Array, gamma: float, lam: float
) -> tuple[Array, Array, Array, Array]:
    """Return the targets of the two heads, and the advantages in result and in boxes. All [T, N].

    Whatever the solver has proven replaces the estimates first. The margin's target is a share of
    the boxes left.
    """
    solved, results, least, most, *_ = trajectory.labels
    last = trajectory.last
    discounts = gamma * trajectory.next_signs
    own = np.vstack([trajectory.own, trajectory.last_own])

    def advantages(rewards: Array, estimates: Array, final: Array, exact: Array) -> Array:
        return gae(rewards, np.vstack([estimates, final]), discounts, lam, exact, own)

    # A resigned game is worth what the network said, which is short of a sure win or loss.
    said = trajectory.recorded["values"].clip(-1, 1)
    rewards = np.where(trajectory.endings == Ending.RESIGNED, said, trajectory.rewards)
    values = np.where(solved, results, values)
    for_result = advantages(rewards, values, last.values, solved)
    returns = np.where(solved, values, values + for_result)

    margins = trajectory.recorded["margins"].clip(least, most)
    for_boxes = advantages(trajectory.boxes, margins, last.margins, least == most)
    margin_returns = (margins + for_boxes).clip(least, most) / trajectory.boxes_left
    return returns, margin_returns, for_result, for_boxes


def critic_loss(algorithm: Algorithm, batch: Decisions) -> tuple[Tensor, Metrics]:
    """The two heads' squared errors from the targets `returns` and `margin_returns`."""
    value_loss = mse_loss(batch.outputs.values, batch.returns)
    margin_loss = mse_loss(batch.outputs.margins, batch.margin_returns)
    loss = algorithm.value_weight * value_loss + algorithm.margin_weight * margin_loss
    # Rescale to a mean over the whole minibatch, which may have solved positions too.
    return batch.share * loss, {"value_loss": value_loss, "margin_loss": margin_loss}
