"""What stops a run from within."""

from typing import Any

import numpy as np

from doublecross.core.errors import DoublecrossError


class DivergedError(DoublecrossError):
    """Training has produced something that is not a number."""

    @classmethod
    def unless_finite(cls, what: str, *values: Any) -> None:
        if not all(np.isfinite(value).all() for value in values):
            raise cls(f"{what} is NaN or infinite. Lower optim.learning_rate and optim.muon_rate.")
