"""Returns that follow the mover through extra turns."""

import numpy as np

from doublecross.core.types import Array


def advantages(
    rewards: Array, values: Array, movers: Array, ended: Array, exact: Array, lam: float
) -> Array:
    """[T, N] generalised advantages, each for the player who moved. There is no discount.

    `rewards` [T, N] are seat 0's. `values` [T + 1, N] are the movers', and `movers` their seats.
    Working in seat 0's terms throughout means that a sign flips only when the mover changes.
    Where a value is `exact`, what happened afterwards is only noise, and earlier moves get none.
    """
    signs = 1 - 2 * movers.astype(np.float32)
    values = values * signs
    goes_on = ~ended
    result = np.zeros(values.shape, np.float32)
    for t in reversed(range(len(rewards))):
        surprise = rewards[t] + goes_on[t] * values[t + 1] - values[t]
        result[t] = surprise + lam * goes_on[t] * ~exact[t + 1] * result[t + 1]
    return np.asarray((result * signs)[:-1])
