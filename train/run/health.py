"""What a run's metrics say has gone wrong. Each sign was found by running a bad setting."""

import math
import statistics
import warnings
from collections import defaultdict, deque
from collections.abc import Iterator, Mapping

from doublecross.core.errors import DivergedError
from doublecross.train.config.keys import TrainConfig

HEALTHY = "Nothing in its curves looks wrong."
_UNHEALTHY = "This run was not healthy."
_RATES = "optim.learning_rate and optim.muon_rate"
_WINDOW = 40  # updates, whose median a sign goes by
_FIRST_STEPS = 100_000  # those medians may be anything until then
_MOST_KL = 0.4  # a sound run on a small board reaches 0.2 as it finds the double-deal
# Value losses, with results from -1 to 1. A run is weak for good after the first, if only in one
# update. After the second it never comes back.
_OVERSHOT, _DIVERGED = 2, 1000
_SMALL = 25  # boxes. On a larger board, even an untrained network can be far off.


class Health:
    """It watches the losses of our own algorithms and their subclasses, and warns once of each."""

    def __init__(self, config: TrainConfig, built_in: str | None) -> None:
        self.watching = bool(built_in)
        self.most_kl = _MOST_KL * (2 if config.supervision.weight else 1)  # a teacher moves it too
        self.recent = defaultdict[str, deque[float]](lambda: deque(maxlen=_WINDOW))
        self.unit = 1.0 if config.variant.cell_count <= _SMALL else 0.0  # or else the first loss

    def verdict(self, so_far: str, metrics: Mapping[str, float], steps: int) -> str:
        """Take in an update, and return the sentence on the run. Raise if it has diverged."""
        for tag, value, words in self._signs(metrics, steps) if self.watching else ():
            if words not in so_far:
                found = f"At step {steps:,}, losses/{tag} was {value:.2g}, so {words}."
                warnings.warn(found, stacklevel=1)
                so_far = f"{so_far.replace(HEALTHY, '') or _UNHEALTHY} {found}"
        return so_far or HEALTHY

    def _signs(self, metrics: Mapping[str, float], steps: int) -> Iterator[tuple[str, float, str]]:
        def usual(tag: str) -> float:
            if (value := metrics.get(f"losses/{tag}")) is not None:
                self.recent[tag].append(value)
            ready = steps >= _FIRST_STEPS and len(self.recent[tag]) == _WINDOW
            return statistics.median(self.recent[tag]) if ready else math.nan

        loss = metrics.get("losses/value_loss", 0)
        self.unit = self.unit or max(1, loss)
        if loss > _DIVERGED * self.unit:
            raise DivergedError(f"The value loss is {loss:.1e}")
        if loss > _OVERSHOT * self.unit:
            yield "value_loss", loss, f"a step overshot. Lower {_RATES}"
        if (kl := usual("approx_kl")) > self.most_kl:
            yield "approx_kl", kl, f"the policy jumped about. Lower {_RATES}"
        if (explained := usual("explained_variance")) < 0.1:
            advice = f"Check whether {_RATES} are far too low or high"
            yield "explained_variance", explained, f"the values learnt nothing. {advice}"
