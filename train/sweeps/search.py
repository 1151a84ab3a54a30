"""Choosing the settings to try next, with Optuna."""

import contextlib
import functools
import math
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from doublecross.agents.names import load
from doublecross.arena.match import play_match
from doublecross.core.errors import InputError, argument
from doublecross.core.settings import typed
from doublecross.train.sweeps.axes import Axis
from doublecross.train.sweeps.folder import Run
from doublecross.train.sweeps.plan import Plan, Setting, Values

JUDGES = ("greedy", "level5", "hard")  # weak to strong, and none of them is held out
_LOGARITHMIC = 10  # a range whose ends differ by this factor
_ATTEMPTS = 200  # to find a setting that is new and valid
_GUIDED_ATTEMPTS = 5


def objective(run: Run, games: int) -> float:
    """What a search raises: a run's mean score against the judges."""
    board = run.config.variant
    rng = np.random.default_rng([run.config.seed, 2])
    player = load(run.path, board, rng.integers(1 << 63).item(), network=run.config.network_class)
    judges = (load(name, board, rng.integers(1 << 63).item()) for name in JUDGES)
    return float(np.mean([play_match(player, judge, games, rng).points for judge in judges]))


class Search:
    """Keeps no state, so that it goes on from whatever trials a folder holds."""

    def __init__(self, plan: Plan, trials: int) -> None:
        try:
            import optuna
        except ImportError:
            raise InputError("A search needs Optuna. Install it: pip install optuna") from None
        if not plan.axes:
            raise InputError(
                f"A search needs something to tune, like {argument('vary', 'ppo.clip=0.05..0.4')}"
            )
        optuna.logging.set_verbosity(optuna.logging.ERROR)
        self.optuna: Any = optuna
        self.plan = plan
        self.random_trials = min(10, max(3, trials // 3))
        self.samples = [plan.setting(values) for values in _samples(plan.axes)]
        self.spaces = {axis.label: self._space(axis) for axis in plan.axes}

    def _space(self, axis: Axis) -> Any:
        spaces = self.optuna.distributions
        if not axis.is_range:
            return spaces.CategoricalDistribution(axis.values)
        low, high = map(float, axis.values)
        log = low > 0 and high / low >= _LOGARITHMIC
        fields = self.samples[0].config.model_dump()
        held: Any = functools.reduce(operator.getitem, axis.key.split("."), fields)
        if isinstance(held, int) and high.is_integer():
            return spaces.IntDistribution(math.ceil(low), int(high), log=log)
        return spaces.FloatDistribution(low, high, log=log)

    def propose(self, tried: Sequence[tuple[Values, float]], count: int) -> list[Setting]:
        """Return up to `count` new settings, given the objective of those that were tried."""
        samplers = self.optuna.samplers
        seed = int(np.random.default_rng([self.samples[0].config.seed, len(tried)]).integers(2**31))
        # The liar keeps the trials of one wave apart. Optuna's versions differ in its default.
        guided = samplers.TPESampler(
            seed=seed, n_startup_trials=self.random_trials, constant_liar=True
        )
        blind = samplers.RandomSampler(seed)
        study = self.optuna.create_study(direction="maximize")
        ranges = {axis.label for axis in self.plan.axes if axis.is_range}
        for values, score in tried:
            params = {key: typed(text) if key in ranges else text for key, text in values.items()}
            study.add_trial(
                self.optuna.create_trial(params=params, distributions=self.spaces, value=score)
            )
        seen = [values for values, _ in tried]
        settings: list[Setting] = []
        for attempt in range(_ATTEMPTS * count):
            study.sampler = guided if attempt < _GUIDED_ATTEMPTS * count else blind
            params = study.ask(self.spaces).params
            values = {key: _spelt(params[key], space) for key, space in self.spaces.items()}
            if values not in seen:
                seen.append(values)
                with contextlib.suppress(InputError):  # keys can be at odds with each other
                    settings.append(self.plan.setting(values))
            if len(settings) == count:
                break
        return settings


def _samples(axes: Sequence[Axis]) -> list[Values]:
    """Settings that hold every value and both ends of every range, to be checked beforehand."""
    most = max(len(axis.values) for axis in axes)
    return [{a.label: a.values[min(k, len(a.values) - 1)] for a in axes} for k in range(most)]


def _spelt(value: Any, space: Any) -> str:
    """Three digits are enough, and keep the names short."""
    if isinstance(value, float):
        value = min(max(float(f"{value:.3g}"), space.low), space.high)
    return str(value)
