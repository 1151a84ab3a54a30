"""The sections of the training config. `docs/training.md` explains each key."""

from typing import Annotated, Any, Self

from pydantic import Field, field_validator, model_validator

from doublecross.core.errors import InputError, one_of
from doublecross.core.settings import Count, Section

Share = Annotated[float, Field(ge=0, le=1)]
Weight = Annotated[float, Field(ge=0, le=1000)]
SPARRING_BOTS = ("random", "careless", "greedy")
EXAM_BOTS = ("doublecross", "chainrule", "solver", "perfect")


class RolloutConfig(Section):
    games: Count = Field(384, ge=1)
    length: Count = Field(8, ge=1)
    narrow: bool = True
    overlap: bool = True
    box_reward: Weight = 0.03


class StartsConfig(Section):
    share: Share = 0.92
    earliest: Share = 0.3
    latest: Share = 0.6
    warmup: Share = 0.3

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.earliest > self.latest:
            raise InputError("earliest must not be above latest.")
        return self


class SolverConfig(Section):
    cutoff_share: Share = 0.9
    cutoff_size: int = Field(10, ge=0, le=30)
    teacher_weight: Weight = 5.0
    teacher_size: int = Field(15, ge=0, le=30)
    teacher_margin: int = Field(1, ge=1, le=1024)
    megabytes: Count = Field(256, ge=1, le=65_536)


class DrillsConfig(Section):
    games: Count = Field(0, ge=0)
    smallest: int = Field(6, ge=0, le=30)


class PuzzlesConfig(Section):
    count: Count = Field(0, ge=0)
    largest: int = Field(20, ge=0, le=30)
    reuse: float = Field(4, ge=1, le=1000)
    replay: Count = Field(100_000, ge=0)


class AlphaZeroConfig(Section):
    visits: Count = Field(16, ge=2, le=100_000)
    candidates: int = Field(8, ge=2, le=10_000)
    leaf_size: int = Field(12, ge=0, le=30)
    trust: float = Field(0.1, gt=0, le=1000)
    policy_weight: Weight = 1.0
    reuse: float = Field(4, ge=1, le=1000)
    replay: Count = Field(50_000, ge=0)


class PoolConfig(Section):
    share: Share = 0.0
    size: int = Field(8, ge=0, le=64)
    every: Count = Field(50, ge=1)
    bots: tuple[str, ...] = ()

    @field_validator("bots", mode="before")
    @classmethod
    def _sparring_only(cls, names: Any) -> Any:
        names = [names] if isinstance(names, str) else names or []
        if not isinstance(names, list | tuple):
            return names
        if exam := [name for name in names if str(name).lower() in EXAM_BOTS]:
            raise InputError(f"{exam[0]} is the exam. Train against {', '.join(SPARRING_BOTS)}.")
        return [one_of("bot", name, SPARRING_BOTS) for name in names]

    @model_validator(mode="after")
    def _used(self) -> Self:
        if self.bots and not self.share:
            raise InputError("bots are named, but share is 0. Set pool.share, for example to 0.2.")
        return self


class PPOConfig(Section):
    minibatch: Count = Field(256, ge=2)
    epochs: int = Field(1, ge=1, le=100)
    clip: float = Field(0.2, gt=0, le=1)
    gae_lambda: Share = 0.8
    entropy: Weight = 0.01
    final_entropy: Weight = 0.003
    value_weight: Weight = 1.5
    margin_weight: Weight = 1.5
    learning_rate: float = Field(5e-3, gt=0, le=1)
    muon_rate: Share = 0.01
    weight_decay: Share = 0.03
    max_gradient: float = Field(1.0, gt=0)


class ReportConfig(Section):
    seconds: float = Field(30, gt=0)
    steps: Annotated[Count, Field(ge=1)] | None = None
    games: Count = Field(100, ge=0, le=100_000)


class CheckpointsConfig(Section):
    seconds: float = Field(30, ge=0)
    keep: int = Field(40, ge=3, le=10_000)
