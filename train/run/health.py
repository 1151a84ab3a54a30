"""What a run's metrics say has gone wrong. Each sign was found by running a bad setting."""

import statistics
import warnings
from collections import defaultdict, deque
from collections.abc import Callable, Mapping
from typing import NamedTuple

from doublecross.core.errors import DivergedError
from doublecross.train.config.keys import TrainConfig

HEALTHY = "Nothing in its curves looks wrong."
_WINDOW = 40  # updates, whose median a sign goes by
_FIRST_STEPS = 100_000  # a run may look any way until then
_DIVERGED = 1000  # a value loss this high, with results from -1 to 1, never comes back
_TAUGHT_KL = 5  # a teacher moves the policy too, by up to so many times as much


class Sign(NamedTuple):
    tag: str
    is_wrong: Callable[[float], bool]
    words: str


def signs_for(config: TrainConfig) -> list[Sign]:
    most_kl = 0.15 * (_TAUGHT_KL if config.supervision.weight else 1)
    rates = "optim.learning_rate and optim.muon_rate"
    return [
        Sign("approx_kl", lambda x: x > most_kl, f"the policy jumped about. Lower {rates}"),
        Sign("value_loss", lambda x: x > 2, f"the values were worse than a guess. Lower {rates}"),
        Sign(
            "explained_variance",
            lambda x: x < 0.1,
            f"the values learnt nothing. Check whether {rates} are far too low or high",
        ),
    ]


class Health:
    """It watches the losses of our own algorithms and their subclasses, and warns once of each."""

    def __init__(self, config: TrainConfig, built_in: str | None) -> None:
        self.signs = signs_for(config) if built_in else []
        self.recent = defaultdict[str, deque[float]](lambda: deque(maxlen=_WINDOW))
        self.first_loss: float | None = None
        self.found: dict[Sign, str] = {}

    def check(self, metrics: Mapping[str, float]) -> None:
        """Raise if the run has diverged. An untrained network on a large board starts high."""
        if self.signs and (loss := metrics.get("losses/value_loss")) is not None:
            self.first_loss = loss if self.first_loss is None else self.first_loss
            if loss > _DIVERGED * max(1, self.first_loss):
                raise DivergedError(f"The value loss is {loss:.1e}")

    def verdict(self, metrics: Mapping[str, float], steps: int) -> str:
        """Take in an update, and return a sentence on the run so far."""
        for tag in {sign.tag for sign in self.signs}:
            if (value := metrics.get(f"losses/{tag}")) is not None:
                self.recent[tag].append(value)
        for sign in self.signs:
            values = self.recent[sign.tag]
            ready = steps >= _FIRST_STEPS and len(values) == _WINDOW and sign not in self.found
            if ready and sign.is_wrong(usual := statistics.median(values)):
                seen = f"At step {steps:,}, losses/{sign.tag} was {usual:.2g}"
                self.found[sign] = f"{seen}, so {sign.words}."
                warnings.warn(self.found[sign], stacklevel=1)
        if self.found:
            return " ".join(["This run was not healthy.", *self.found.values()])
        return HEALTHY
