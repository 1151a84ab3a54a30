"""The targets and the loss of the value and margin heads, which PPO and AlphaZero share."""

import numpy as np
from torch import Tensor
from torch.nn.functional import mse_loss

from doublecross.core.errors import InputError
from doublecross.core.jit import kernel
from doublecross.core.types import Array
from doublecross.train.algorithms.base import Algorithm, Metrics
from doublecross.train.data.minibatch import Decisions
from doublecross.train.selfplay.endings import Ending
from doublecross.train.selfplay.trajectory import Trajectory


@kernel
def gae(
    rewards: Array,
    values: Array,
    discounts: Array,
    lam: float,
    exact: Array,
    own: Array,
    weights: Array,
) -> Array:
    """[T, N] generalised advantages, each for the player who decided.

    `values` and `own` [T + 1, N] end with the positions at which the games then stood.

    `discounts` [T, N] are gamma times `Trajectory.next_signs`, so a value changes sign only when
    the mover changes. Earlier decisions get a later one's advantage times its weight, as in
    V-trace. They get none of it where its value is `exact`, since the rest is then only noise.

    The critic knows what a position is worth with the learner to move, and not with an opponent.
    So only `own` values count: a decision looks past the opponent's replies, and has no advantage
    if those are still to come.
    """
    advantages = np.zeros(rewards.shape, np.float32)
    for game in range(rewards.shape[1]):
        later, waiting = np.float32(0), not own[-1, game]
        for t in range(len(rewards) - 1, -1, -1):
            discount = discounts[t, game]
            waiting = waiting and discount != 0
            if not waiting:
                td_error = rewards[t, game] + discount * values[t + 1, game] - values[t, game]
                decay = np.float32(lam if own[t + 1, game] else 1)
                advantages[t, game] = td_error + decay * discount * later
            later = np.float32(0 if exact[t, game] else weights[t, game] * advantages[t, game])
            waiting = waiting and not (own[t, game] or exact[t, game])
    return advantages


def returns_and_advantages(
    trajectory: Trajectory, values: Array, gamma: float, lam: float, weights: Array | float = 1
) -> tuple[Array, Array, Array, Array]:
    """Return the targets of the two heads, and the advantages in result and in boxes. All [T, N].

    Whatever the solver has proven replaces the estimates first. The margin's target is a share of
    the boxes left. `weights` say how far each decision's line stands for the policy.
    """
    solved, results, least, most, *_ = trajectory.labels
    last = trajectory.last
    discounts = gamma * trajectory.next_signs
    own = np.vstack([trajectory.own, trajectory.last_own])
    weights = np.where(trajectory.own, weights, 1).astype(np.float32)

    def advantages(rewards: Array, estimates: Array, final: Array, exact: Array) -> Array:
        estimates = np.vstack([estimates, final], dtype=float)
        if not estimates[1:].shape == rewards.shape == discounts.shape == weights.shape:
            raise InputError("The values and the margins need one number for each decision.")
        return gae(rewards, estimates, discounts, float(lam), exact, own, weights)

    # A resigned game is worth what the network said, which is short of a sure win or loss.
    said = trajectory.recorded["values"].clip(-1, 1)
    rewards = np.where(trajectory.endings == Ending.RESIGNED, said, trajectory.rewards)
    values = np.where(solved, results, values)
    for_result = advantages(rewards, values, last.values, solved)
    returns = np.where(solved, values, values + weights * for_result)

    margins = trajectory.recorded["margins"].clip(least, most)
    for_boxes = advantages(trajectory.boxes, margins, last.margins, least == most)
    margin_returns = (margins + weights * for_boxes).clip(least, most) / trajectory.boxes_left
    return returns, margin_returns, for_result, for_boxes


def critic_loss(algorithm: Algorithm, batch: Decisions) -> tuple[Tensor, Metrics]:
    """The two heads' squared errors from the targets `returns` and `margin_returns`."""
    value_loss = mse_loss(batch.outputs.values, batch.returns)
    margin_loss = mse_loss(batch.outputs.margins, batch.margin_returns)
    loss = algorithm.value_weight * value_loss + algorithm.margin_weight * margin_loss
    # Rescale to a mean over the whole minibatch, which may have solved positions too.
    return batch.share * loss, {"value_loss": value_loss, "margin_loss": margin_loss}
