"""A replay buffer: costly rows are learnt from more than once."""

from typing import Any

import numpy as np

from doublecross.train.data.batch import Batch


class Replay:
    """Keeps the latest `size` rows, and sees that each is used `reuse` times on average."""

    def __init__(self, size: int = 0, reuse: float = 1) -> None:
        self.size = size
        self.reuse = reuse
        self.kept: Batch | None = None

    def mix(self, new: Batch, rng: np.random.Generator) -> Batch:
        """Take in the new rows, and return them with a draw from the old ones."""
        if not self.size or self.reuse == 1:
            return new
        old = new.select([]) if self.kept is None else self.kept
        self.kept = Batch.join([old, new]).select(slice(-self.size, None))
        count = min(round((self.reuse - 1) * len(new)), len(old))
        return Batch.join([new, old.select(rng.choice(len(old), count, replace=False))])

    def state(self) -> dict[str, Any] | None:
        return None if self.kept is None else vars(self.kept)

    def restore(self, state: dict[str, Any] | None) -> None:
        self.kept = None if state is None else Batch(**state)
