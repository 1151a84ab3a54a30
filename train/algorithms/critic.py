"""The targets and the loss of the value and margin heads, which PPO and AlphaZero share."""

import numpy as np
from torch import Tensor
from torch.nn.functional import mse_loss

from doublecross.core.types import Array
from doublecross.train.algorithms.base import Algorithm, Metrics
from doublecross.train.data.minibatch import Decisions
from doublecross.train.selfplay.trajectory import Trajectory


def gae(
    rewards: Array, values: Array, last_values: Array, discounts: Array, lam: float, exact: Array
) -> Array:
    """[T, N] generalised advantages, each for the player who decided.

    `discounts` [T, N] are gamma times `Trajectory.next_signs`, so a value changes sign only when
    the mover changes. Where a value is `exact`, what happened afterwards is only noise, and the
    earlier decisions get none of it.
    """
    advantages = np.zeros(values.shape, np.float32)
    next_values, next_advantages = last_values, np.zeros_like(last_values)
    for t in reversed(range(len(rewards))):
        td_errors = rewards[t] + discounts[t] * next_values - values[t]
        advantages[t] = td_errors + lam * discounts[t] * next_advantages
        next_values, next_advantages = values[t], advantages[t] * ~exact[t]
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

    values = np.where(solved, results, values)
    for_result = gae(trajectory.rewards, values, last.values, discounts, lam, solved)
    returns = np.where(solved, values, values + for_result)

    margins = trajectory.recorded["margins"].clip(least, most)
    for_boxes = gae(trajectory.boxes, margins, last.margins, discounts, lam, least == most)
    margin_returns = (margins + for_boxes).clip(least, most) / trajectory.boxes_left
    return returns, margin_returns, for_result, for_boxes


def critic_loss(algorithm: Algorithm, batch: Decisions) -> tuple[Tensor, Metrics]:
    """The two heads' squared errors from the targets `returns` and `margin_returns`."""
    value_loss = mse_loss(batch.outputs.values, batch.returns)
    margin_loss = mse_loss(batch.outputs.margins, batch.margin_returns)
    loss = algorithm.value_weight * value_loss + algorithm.margin_weight * margin_loss
    # By its share, a decision weighs as much as each solved position does.
    return batch.share * loss, {"value_loss": value_loss, "margin_loss": margin_loss}
