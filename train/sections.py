"""The sections of the training config. `docs/training.md` explains each key."""

import os
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from doublecross.agents.names import runs_code, split_name
from doublecross.core.errors import InputError
from doublecross.core.settings import Count, Section, plain_key

HELD_OUT = ("doublecross", "chainrule", "solver", "perfect")  # the bots that judge our players
_MAX_PLAYERS = 64

Measure = Literal["blunder_rate", "regret", "elo", "exploitability"]  # as `evaluate` has them


def _listed(given: Any) -> Any:
    names = [given] if isinstance(given, str) else given or []
    return [plain_key(str(name)) for name in names] if isinstance(names, list | tuple) else names


def _player_names(given: Any) -> Any:
    names = [given] if isinstance(given, str | os.PathLike) else given or []
    if not isinstance(names, list | tuple):
        return names
    for name in map(str, names):
        if runs_code(name):
            raise InputError(f"{name!r} would run code, which no config is allowed to do.")
    return [_plain_name(name) if isinstance(name, str | os.PathLike) else name for name in names]


def _plain_name(name: str | os.PathLike[str]) -> str:
    head, options = split_name(name)
    return str(name).strip() if options else head


Share = Annotated[float, Field(ge=0, le=1)]
Weight = Annotated[float, Field(ge=0, le=1000)]
Strings = Annotated[int, Field(ge=0, le=30)]
Players = Annotated[tuple[str, ...], BeforeValidator(_player_names), Field(max_length=_MAX_PLAYERS)]


class ShapesConfig(Section):
    """Generated shapes, as an entry of `boards`. They share its weight."""

    count: int = Field(8, ge=1, le=64)
    boxes: tuple[int, int] = (15, 50)
    seed: int = Field(0, ge=0)
    weight: float = Field(1, gt=0)


class RolloutConfig(Section):
    games: Count = Field(384, ge=1)
    length: Count = Field(8, ge=1)
    prune: bool = True
    overlap: bool = True
    box_reward: Weight = 0.03
    resign_share: Share = 0.0
    resign_value: Share = 0.9


class StartsConfig(Section):
    share: Share = 0.92
    earliest: Share = 0.3
    latest: Share = 0.6
    warmup: Share = 0.3
    safe_only: bool = False

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.earliest > self.latest:
            raise InputError("earliest must not be above latest.")
        return self


class PoolConfig(Section):
    share: Share = 0.0
    size: int = Field(8, ge=0, le=64)
    every: Count = Field(50, ge=1)
    players: Players = ()
    allow_held_out: bool = False

    @property
    def held_out(self) -> list[str]:
        """The held-out bots that the run trains against."""
        return [name for name in self.players if split_name(name)[0] in HELD_OUT]

    @model_validator(mode="after")
    def _fair_and_used(self) -> Self:
        if self.held_out and not self.allow_held_out:
            raise InputError(
                f"{self.held_out[0]} is held out, so that a score against it stays a fair test. "
                "To train against it all the same, set pool.allow_held_out=true."
            )
        if self.players and not self.share:
            raise InputError("players are named, but share is 0. Set pool.share, such as to 0.2.")
        return self


class SolverConfig(Section):
    cutoff_share: Share = 0.9
    cutoff_strings: Strings = 10
    megabytes: Count = Field(256, ge=1, le=65_536)


class SupervisionConfig(Section):
    weight: Weight = 5.0
    strings: Strings = 15
    margin: int = Field(1, ge=1, le=1024)


class ScriptedPositionsConfig(Section):
    games: Count = Field(0, ge=0)
    smallest: Strings = 6


class HardExamplesConfig(Section):
    count: Count = Field(0, ge=0)
    largest: Strings = 20
    reuse: float = Field(4, ge=1, le=1000)
    replay: Count = Field(100_000, ge=0)


class BestResponseConfig(Section):
    rounds: int = Field(0, ge=0, le=1000)
    rows: Count = Field(3000, ge=1, le=1_000_000)
    error_share: Share = 0.4


class OptimConfig(Section):
    minibatch: Count = Field(256, ge=2)
    epochs: int = Field(1, ge=1, le=100)
    learning_rate: float = Field(5e-3, gt=0, le=1)
    muon_rate: Share = 0.01
    weight_decay: Share = 0.03
    max_gradient: float = Field(1.0, gt=0)


class PPOConfig(Section):
    clip: float = Field(0.2, gt=0, le=1)
    gamma: Share = 1.0
    gae_lambda: Share = 0.8
    entropy: Weight = 0.01
    final_entropy: Weight = 0.003
    value_weight: Weight = 1.5
    margin_weight: Weight = 1.5


class AlphaZeroConfig(Section):
    visits: Count = Field(16, ge=2, le=100_000)
    candidates: int = Field(8, ge=2, le=10_000)
    leaf_strings: Strings = 12
    value_scale: float = Field(0.1, gt=0, le=1000)
    gae_lambda: Share = 0.8
    policy_weight: Weight = 1.0
    value_weight: Weight = 1.5
    margin_weight: Weight = 1.5
    reuse: float = Field(4, ge=1, le=1000)
    replay: Count = Field(50_000, ge=0)


class ReportConfig(Section):
    seconds: float = Field(30, gt=0)
    steps: Annotated[Count, Field(ge=1)] | None = None
    games: Count = Field(100, ge=0, le=100_000)
    opponents: Players = ()
    measures: Annotated[tuple[Measure, ...], BeforeValidator(_listed)] = ()

    @model_validator(mode="after")
    def _measures_need_evaluations(self) -> Self:
        if self.measures and not self.games:
            raise InputError("measures are taken at evaluations, so games cannot be 0.")
        return self


class CheckpointsConfig(Section):
    seconds: float = Field(30, ge=0)
    keep: int = Field(40, ge=3, le=10_000)
